package team

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/score"
)

// MovedFrom tells Ragtime that the caller's project was at another path.
func MovedFrom(ctx context.Context, a *app.App, by work.Caller, former string) (Report, error) {
	t, err := teamAt(ctx, a, by, by.Cwd)
	switch {
	case err != nil:
		return nil, err
	case !by.IsHuman():
		return nil, fmt.Errorf("only the human can move a project's trust, and this is the session %s", by.Actor.Name)
	case project.Of(t.Home, former) == former:
		return nil, fmt.Errorf("%s is still a project: name the path that this one had", former)
	}
	if parent := project.Resolve(t.Home, filepath.Dir(former)); parent != "" { // as roots are known
		former = filepath.Join(parent, filepath.Base(former))
	}
	moved, err := t.Work.Move(by.Actor, former, t.place.Root)
	t.note("what was %s is now %s; tasks moved: %d", former, t.place.Root, moved)
	if c, bad := t.checkout(); bad == nil {
		for _, tree := range c.Repo.Trees(t.ctx) { // to look at them is to mend them
			t.note("it has the worktree %s", tree.Shown())
		}
	}
	return t.report, err
}

// mentionMoved points to tasks that nobody will be handed, since their project's folder is gone.
func (t *team) mentionMoved() {
	waiting := map[string]int{}
	tasks, _ := t.Score.List("tasks/pending", score.Query{}) // rules may have done away with it
	for _, task := range tasks {
		waiting[task.Data.Text("project")]++
	}
	for _, root := range slices.Sorted(maps.Keys(waiting)) {
		if filepath.IsAbs(root) && project.Resolve(t.Home, root) == "" {
			t.note("%s is gone, and has tasks that wait (%d). If it has become this project, run: rt moved-from %s", root, waiting[root], shellquote.Join(root))
		}
	}
}
