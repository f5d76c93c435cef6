package files

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestOfRacingMoversOneWins(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	const rounds = 15
	result := bash(r, `for i in $(seq $1); do
		echo '{}' > tasks/pending/$i.json
		for from in ready tasks/pending ready tasks/pending; do { mv $from/$i.json tasks/active/ && echo $i; } & done
		{ rt fs mv tasks/pending/$i.json tasks/active && echo $i; } &
		{ rt task move $i active && echo $i; } &
		wait
	done`, fmt.Sprint(rounds))
	if want := r.Sh(fmt.Sprint("seq ", rounds)) + "\n"; result.Stdout != want {
		t.Fatalf("the winners of each round: %q\n%s", result.Stdout, result.Stderr)
	}
}

func TestASlowEditorCannotUndoAnotherTerminalsChange(t *testing.T) {
	t.Parallel()
	need.Programs(t, "vim")
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	terminal := r.Terminal(100, 24, `vim -u NONE -N "$FS/tasks/inbox/a.json"`)
	terminal.Wait(`"title": "old"`)
	r.Sh(`mv "$FS/tasks/inbox/a.json" "$FS/tasks/active/"`)
	terminal.Type(":%s/old/new/ | w!\r")
	terminal.Wait(`E51[24]: `)
	if got := record(t, r, "tasks/active/a.json"); got["title"] != "old" || !strings.Contains(errorsFile(r), "has changed since") {
		t.Fatalf("the record is %v, and errors has:\n%s", got, errorsFile(r))
	}
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	t.Parallel()
	need.Programs(t, "jq")
	r := rig.Mounted(t)
	rig.Check(t, os.WriteFile(r.FS("tasks/inbox/n.json"), []byte(`{"n": 0}`), 0o600))
	const editors, edits = 3, 6
	ended := make(chan error)
	for range editors {
		editor := r.Command("sh", "-c", fmt.Sprintf(`cd "$FS/tasks/inbox"; for i in $(seq %d); do
			until jq '.n += 1' n.json > n.$$ && mv n.$$ n.json; do :; done; done`, edits))
		go func() { ended <- editor.Run() }()
	}
	for range editors {
		rig.Check(t, <-ended)
	}
	if got := record(t, r, "tasks/inbox/n.json")["n"]; got != float64(editors*edits) {
		t.Fatalf("the count is %v, want %d", got, editors*edits)
	}
}

func TestOneShellCannotUndoItsOwnChangeWithAnOlderCopy(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	result := bash(r, `read=$(cat "$1"); echo "${read/old/first}" > "$1"; echo "${read/old/second}" > "$1"`, "tasks/inbox/a.json")
	if got := record(t, r, "tasks/inbox/a.json"); !strings.Contains(result.Stderr, "Stale") || got["title"] != "first" {
		t.Fatalf("%+v left %v", result, got)
	}
}
