package files

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestReplacingARecordIsOneChange(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a", "--state", "pending")
	r.Run("task", "add", "later", "--id", "b", "--state", "pending")
	for _, script := range []string{
		`sed s/old/new/ a.json > ~/t; mv ~/t a.json`,
		`sed s/old/new/ a.json > ~/t; install ~/t a.json`,
		`sed s/old/new/ a.json > ~/t; cp --remove-destination ~/t a.json`,
		`sed s/old/new/ a.json > tmp.json; test ! -e ../../ready/tmp.json; mv tmp.json a.json`,
		`cp a.json a.tmp.json; sed -i s/old/new/ a.tmp.json; mv a.tmp.json a.json`,
	} {
		if result := bash(r, `cd tasks/pending; `+script); result.Code != 0 || record(t, r, "tasks/pending/a.json")["title"] != "new" {
			t.Fatalf("%s: %+v", script, result)
		}
		if oldest := r.Run("fs", "wait", "ready"); oldest != "ready/a.json" {
			t.Fatalf("%s: it lost its place to %s", script, oldest)
		}
		r.Run("undo")
		if got := bash(r, `ls tasks/pending`).Stdout; got != "a.json\nb.json\n" || record(t, r, "tasks/pending/a.json")["title"] != "old" {
			t.Fatalf("%s, and one undo, left %q", script, got)
		}
	}
	if log := r.Run("log"); strings.Contains(log, "delete") || strings.Contains(log, "tmp.json") {
		t.Fatalf("the rules saw more than writes to the record:\n%s", log)
	}

	if result := bash(r, `echo {} > ~/t; mv ~/t ready/a.json`); result.Code == 0 || record(t, r, "tasks/pending/a.json")["title"] != "old" {
		t.Fatalf("replacing it where nothing can be written: %+v", result)
	}
	if result := bash(r, `mv tasks/pending/*.json ~; ls tasks/pending`); result.Code != 0 || result.Stdout != "" {
		t.Fatalf("moving records out of the tree: %+v", result)
	}
}

func TestAScriptWithTheNameOfAToolStillDeletes(t *testing.T) {
	t.Parallel()
	need.Programs(t, "perl")
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	result := bash(r, `printf '#!%s\nunlink shift or die' "$(command -v perl)" > ~/install; chmod +x ~/install; ~/install tasks/inbox/a.json; ls tasks/inbox`)
	if result.Code != 0 || result.Stdout != "" {
		t.Fatalf("%+v", result)
	}
}

func TestARemovalThatNoSaveFollowsIsADelete(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	// cp removes the record, and then waits for ever to open the pipe.
	r.Sh(`mkfifo ~/pipe`)
	cp := r.Command("sh", "-c", `exec cp --remove-destination ~/pipe "$FS/tasks/inbox/a.json"`)
	rig.Check(t, cp.Start())
	defer func() { _, _ = cp.Process.Kill(), cp.Wait() }()
	rig.Matches(t, `human +delete +tasks/inbox/a.json`, func() string { return r.Run("log") })
}
