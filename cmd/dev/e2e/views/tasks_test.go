package views_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestKeysTypedAtOnceMakeAndMoveATask(t *testing.T) {
	u := attach(t)
	u.Type("\x02tnFix login\r>>")
	u.wantFile("tasks/active/fix-login.json", `"title": "Fix login"`)
	u.Wait(`active 1.*\n▸ +Fix login`)
	u.Keys("5")
	u.wantFile("tasks/done/fix-login.json", `"state": "done"`)
	u.Keys("Escape")
	u.Wait(`1/1 done`)
	u.Type("echo back-$((1+1))\r")
	u.Wait(`back-2`)
}

func TestTheSidebarFollowsTheMount(t *testing.T) {
	t.Parallel()
	u := attachTo(rig.Mounted(t))
	u.Sh(`echo '{"title": "Implement login page"}' > $FS/tasks/inbox/login-page.json`)
	u.Wait(`inbox 1.*\n +Implement login page`)
	u.Sh(`mv $FS/tasks/inbox/login-page.json $FS/tasks/active/`)
	u.Wait(`active 1.*\n +Implement login page`)
	u.Sh(`rm $FS/tasks/active/login-page.json`)
	u.Wait(`TASKS +│.*\n ctrl-b t, n│`)
}

func TestAStuckTaskSaysWhy(t *testing.T) {
	u := attach(t)
	u.Run("task", "add", "Schema", "--id", "db", "--state", "pending")
	u.Run("task", "add", "API", "--state", "pending", "--needs", "db")
	u.Wait(`API.*\n +waiting on db`)
	u.Run("task", "move", "db", "failed")
	u.Wait(`! API.*\n +needs db`)
}

func TestDeleteUndoAndHistory(t *testing.T) {
	u := attach(t)
	u.Run("task", "add", "Keep me", "--id", "keep")
	u.Keys("C-b", "t", "x")
	u.Wait(`deleted Keep me; u undoes`)
	u.Keys("u", "Enter")
	u.Wait(`tasks/inbox/keep.json(?s:.*)\(undo\)(?s:.*)human deleted it(?s:.*)human created it in inbox`)
}

func TestEditingAnAgentsTaskLeavesItTheOwner(t *testing.T) {
	u := attach(t, "EDITOR=perl -pi -e s/Draft/Final/")
	u.startAgent("ann")
	u.Run("task", "add", "Draft plan", "--id", "plan")
	u.Keys("C-b", "t", "a")
	u.Wait(`Give Draft plan to(?s:.*)ann`)
	u.Keys("Enter", "e") // typed ahead: e must find the task where it has just been moved
	u.wantFile("tasks/active/plan.json", `"owner": "ann"(?s:.*)"title": "Final plan"`)
	u.Wait(`▸ +Final plan`)
	u.Keys("u")
	u.wantFile("tasks/active/plan.json", `"title": "Draft plan"`)
}

func TestARefusedEditKeepsTheText(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Env = append(r.Env, "TMPDIR="+r.Dir, `EDITOR=echo '{"title": "An hour of work",' >`)
	u := attachTo(r)
	u.Run("task", "add", "Plan", "--id", "plan")
	u.Keys("C-b", "t", "e")
	u.Wait(`Edit again\?`)
	u.Keys("n", "Enter")
	u.Wait(`▸ +Plan`)
	if kept := u.Sh(`cat rt-edit-*/plan.md`); !strings.Contains(kept, "An hour of work") {
		t.Errorf("the copy holds %q", kept)
	}
}

func TestAStaleEditCannotUndoAnotherChange(t *testing.T) {
	need.Programs(t, "perl")
	t.Parallel()
	r := rig.New(t)
	r.Run("task", "add", "Plan", "--id", "plan")
	r.Write("editor", "#!/bin/sh\nperl -pi -e s/Plan/Mine/ \"$1\"\n"+
		`echo '{"title": "Theirs"}' | rt fs write tasks/inbox/plan.json`+"\n")
	r.Env = append(r.Env, "TMPDIR="+r.Dir, "EDITOR=./editor")
	result := r.Try("fs", "edit", "tasks/inbox/plan.json")
	kept := regexp.MustCompile(`kept in (\S+)`).FindStringSubmatch(result.Stderr)
	if result.Code != 1 || kept == nil {
		t.Fatalf("got %+v", result)
	}
	text, _ := os.ReadFile(kept[1])
	if now := r.Run("fs", "cat", "tasks/inbox/plan.json"); !strings.Contains(now, "Theirs") || !strings.Contains(string(text), "Mine") {
		t.Errorf("the record is %s and the copy %s", now, text)
	}
}

func TestATitleCannotDisturbTheScreen(t *testing.T) {
	u := attach(t)
	u.Run("task", "add", "漢字\x1b[2J\x1b]2;owned\a\r\n漢字漢字漢字漢字漢字漢字漢字")
	screen := u.Wait(`AGENTS(?s:.*)漢字\[2J.*… *│`)
	if rows := strings.Count(screen, "│"); rows < 20 {
		t.Errorf("the sidebar's edge is in %d rows of:\n%s", rows, screen)
	}
	if title := u.Tmux("display", "-p", "#{pane_title}"); strings.Contains(title, "owned") {
		t.Errorf("the terminal's title is %q", title)
	}
}

func TestOneFileMakesABoard(t *testing.T) {
	u := attach(t)
	u.Write(u.Home+"/rules/bugs.yaml", `name: bugs
vfs:
  - root: bugs
    table: bugs
    dirs:
      - {name: open, filter: {status: open}, writable: true}
      - {name: fixed, filter: {status: fixed}, writable: true}
      - {name: shipped, filter: {status: shipped}}
`)
	u.Keys("C-b", "b")
	u.Wait(`BOARD +tasks +bugs(?s:.*)1:inbox.*6:failed`)
	u.Type("\tnCrash\r>")
	u.wantFile("bugs/fixed/crash.json", `"status": "fixed"`)
	u.Keys(">")
	u.Wait(`× .*bugs/shipped`)
}
