// Package rules_test drives rule files through the real binary.
package rules_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { rig.Scripts(t, "testdata") }

// manual returns the rule files on the page about rules, by name.
func manual(t *testing.T) map[string]string {
	page, err := os.ReadFile("../../../../docs/rules.md")
	rig.Check(t, err)
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(name: (\\S+).*?)```").FindAllStringSubmatch(string(page), -1) {
		files[block[2]] = block[1]
	}
	if blocks := strings.Count(string(page), "```yaml"); len(files) != blocks || blocks < 4 {
		t.Fatalf("found %d rules in %d blocks", len(files), blocks)
	}
	return files
}

func TestTheManualsRulesPassTheirExamples(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for name, text := range manual(t) {
		r.Write(name+".yaml", text)
		if out := r.Run("rules", "test", name+".yaml"); !strings.HasPrefix(out, "ok    "+name+": ") {
			t.Errorf("%s printed %q", name, out)
		}
	}
}

func TestTheManualsRulesWorkTogetherOnTheMount(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	for name, text := range manual(t) {
		r.Write(r.Home+"/rules/"+name+".yaml", text)
	}
	r.Run("rules", "list")
	if got := r.Sh(`echo Cache the build > $FS/ideas/new/cache.json; cat $FS/ideas/new/cache.json`); !strings.Contains(got, `"title": "Cache the build"`) {
		t.Errorf("the idea is %s", got)
	}

	r.Run("task", "add", "Log in", "--id", "login", "--state", "pending")
	r.Run("sh", "new", "--name", "ann", "--", "sh", "-c",
		`cd $RAGTIME_FS/tasks && mv pending/login.json active/ && mv active/login.json done/ && exec cat`)
	r.Run("fs", "wait", "review/login.json")
	if got := r.Sh(`ls $FS/tasks/done; mv $FS/review/login.json $FS/tasks/done/; cat $FS/tasks/done/login.json`); !regexp.MustCompile(`(?s)^\{.*"owner": "ann"`).MatchString(got) {
		t.Errorf("after the review: %s", got)
	}

	need.Programs(t, "make")
	r.Write(r.Sh("echo $HOME")+"/Makefile", "test:\n\t@echo 1 test failed; exit 1\n")
	r.Sh(`echo {} > $FS/builds/wanted/first.json`)
	r.Run("fs", "wait", "builds/failed/first.json")
	if got := r.Run("fs", "cat", "builds/failed/first.json"); !strings.Contains(got, "1 test failed") {
		t.Errorf("the build is %s", got)
	}

	hook := r.Exec(`{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "git push -f"}}`,
		"rt", "hook", "--agent", "claude")
	if !strings.Contains(hook.Stdout, `"deny"`) || !strings.Contains(hook.Stdout, "Do not force-push") {
		t.Errorf("the hook gave %+v", hook)
	}
}

func TestARuleSavedInVimTakesEffectAndItsMistakeShowsInTheUI(t *testing.T) {
	t.Parallel()
	need.Programs(t, "vim")
	r := rig.New(t)
	r.Write(r.Home+"/rules/notes.yaml", "vfs: [{root: notes, table: notes}]\n")
	screen := r.Terminal(200, 30, "rt")
	screen.Wait(`help`)
	edit := func(command string) {
		r.Sh(`vim -u NONE -es -c 'set nocompatible writebackup backupcopy=no' -c '` + command + `' -c wq $RAGTIME_HOME/rules/notes.yaml`)
	}
	edit("s/table/tabel/")
	screen.Wait(`notes\.yaml:1: unknown key "tabel"`)
	r.Run("fs", "ls", "notes")
	edit("s/tabel/table/ | s/root: notes/root: memos/")
	screen.WaitGone(`unknown key`)
	r.Run("fs", "ls", "memos")
}
