package panes

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestRestoreAfterAStopOrAPowerCut(t *testing.T) {
	for name, end := range map[string]func(*rig.Rig){"stop": func(r *rig.Rig) { r.Run("stop") }, "power cut": (*rig.Rig).PowerCut} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			r.Write("deep/job", "#!/bin/sh\necho \"$1 $ASKED ${SECRET-none}\" >>runs\necho started\nexec cat\n")
			r.Run("sh", "new", "--name", "left", "--size", "121x40", "--env", "ASKED=shell", "--", "sh")
			r.Run("pane", "split", "--pane", "left", "--name", "right", "right")
			r.Run("pane", "resize", "--pane", "left", "left", "--cells", "9")
			r.Run("window", "rename", "--pane", "left", "my work")
			r.Run("sh", "send", "left", "cd deep", "--enter")
			// The layout is stored a moment after a change, and with every new pane.
			rig.Eventually(t, "the shell's directory is stored", func() bool {
				return r.TrySh(`cat $RAGTIME_HOME/ragtime.db* | grep -aq "\"cwd\":\"$PWD/deep\""`).Code == 0
			})
			r.Sh("SECRET=hunter2 rt sh new --name job --cwd deep --env ASKED=yes -- sh -c 'exec ./job --flag'")
			waitText(r, "job", "started")
			before := desktop(r)

			end(r)
			r.Run("start")
			if after := desktop(r); after != before {
				t.Fatalf("before: %s\nafter:  %s", before, after)
			}
			r.Run("sh", "send", "left", "echo $ASKED in ${PWD##*/}", "--enter")
			waitText(r, "left", "shell in deep")
			waitText(r, "job", "press Enter to run")
			if list := r.Run("sh", "list"); strings.Count(list, "exited (restored)") != 1 {
				t.Errorf("the list does not tell the waiting pane:\n%s", list)
			}
			if runs := r.Sh("cat deep/runs"); runs != "--flag yes hunter2" {
				t.Fatalf("the command ran by itself: %q", runs)
			}
			r.Run("sh", "send", "job", "--enter")
			waitText(r, "job", "started")
			if runs := r.Sh("cat deep/runs"); !strings.HasSuffix(runs, "\n--flag yes none") {
				t.Errorf("runs: %q", runs)
			}
			if found := r.TrySh("grep -rl --exclude-dir=fs hunter2 $RAGTIME_HOME").Stdout; found != "" {
				t.Errorf("the inherited environment is stored in %s", found)
			}
		})
	}
}

func TestShellIDsAreNotReusedAfterACrash(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	seen := map[string]bool{}
	for range 3 {
		name := r.Run("sh", "new", "--", "true")
		if seen[name] {
			t.Fatalf("%s came twice", name)
		}
		seen[name] = true
		r.Run("sh", "wait", name, "--state", "exited")
		r.Run("sh", "kill", "--forget", name)
		r.Crash()
	}
}
