package work_test

import (
	"testing"

	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
)

func TestWorkOutsideATaskIsTakenAsShownAndNoFileChanges(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann := w.worker("ann")
	takes := func(script, changed string) {
		t.Helper()
		ann.sh(script)
		before := ann.sh("git branch --show-current; ls")
		w.shows("ann", changed)
		id, err := w.landing.Land(t.Context(), work.Caller{Actor: ann.actor, Cwd: ann.tree.Top}, work.LandRequest{Name: "ann"})
		w.must(err)
		w.settles(id, task.Review)
		w.shows(id, changed)
		if after := ann.sh("git branch --show-current; ls"); after != before {
			t.Errorf("the worktree went from %q to %q", before, after)
		}
	}
	takes("touch own", "own")
	takes("git switch -qc feature; touch more", "more own")
	ann.does("a", "echo 1 >a")
	w.settles("a", task.Done)
	takes("true", "more own")
	takes("echo 2 >a", "a")
	takes("touch late", "late more own")
}

func TestAStepThatWasCutOffCanBeTakenAgain(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann := w.worker("ann")
	old := w.Sh("shop", "git rev-parse main")
	ann.does("a", "touch a b")
	landed := w.settles("a", task.Done).Landed

	// The target had moved, and the user has committed since.
	w.Sh("shop", "git commit -q --allow-empty -m later")
	w.must(w.project.Git.Advance(t.Context(), "main", old, landed))
	w.is("git log --format=%s", "later Do a one")

	// A switch back to the first commit had removed one file of two.
	ann.sh(`rm a; printf '{"saved": "%s", "next": "` + old + `"}' $(git rev-parse HEAD) >"$(git rev-parse --git-dir)/ragtime-task.json"`)
	ann.does("c", "test -e a; touch c")
	w.settles("c", task.Done)
	w.has("main", "a b c file")
	w.has("rt/ann", "file")
}
