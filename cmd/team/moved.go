package team

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/score"
)

// MovedFrom tells Ragtime that the caller's project was at another path.
func MovedFrom(call *command.Call, former string) error {
	s, err := siteAt(call, call.Caller.Cwd)
	switch {
	case err != nil:
		return err
	case call.Actor.Name != score.Human:
		return fmt.Errorf("only the human moves a project's trust, and this is the session %s", call.Actor.Name)
	case project.Of(s.Home, former) == former:
		return fmt.Errorf("%s is still a project: name the path that this one had", former)
	}
	if parent := project.Resolve(s.Home, filepath.Dir(former)); parent != "" { // as roots are known
		former = filepath.Join(parent, filepath.Base(former))
	}
	moved, err := s.App.Work.Move(call.Actor, former, s.root)
	s.say("what was %s is now %s; tasks moved: %d", former, s.root, moved)
	if repo, bad := s.worktrees(); bad == nil {
		for _, tree := range repo.Trees(s.Context) { // to look at them is to mend them
			s.say("it has the worktree %s", tree.Shown())
		}
	}
	return err
}

// mentionMoved points to tasks that nobody will be handed, since their project's folder is gone.
func (s *site) mentionMoved() {
	waiting := map[string]int{}
	tasks, _ := s.App.Score.List("tasks/pending", score.Query{}) // rules may have done away with it
	for _, task := range tasks {
		waiting[task.Data.Text("project")]++
	}
	for _, root := range slices.Sorted(maps.Keys(waiting)) {
		if filepath.IsAbs(root) && project.Resolve(s.Home, root) == "" {
			s.say("%s is gone, and has tasks that wait (%d). If it has become this project, run: rt moved-from %s", root, waiting[root], shellquote.Join(root))
		}
	}
}
