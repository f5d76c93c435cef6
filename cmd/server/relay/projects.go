package relay

import (
	"sync"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// FollowProjects loads the rules of each project that has a pane, now and from now on. Loading
// takes the Score's write lock, so it cannot be done in the mux's callback.
func (r Relay) FollowProjects() (stop func()) {
	r.useProjectsWithPanes()
	r.useProjectsWithWork()
	changed, done := watch.NewSignal(), make(chan struct{})
	var running sync.WaitGroup
	running.Go(rescue.Func("following projects", func() {
		for {
			select {
			case <-done:
				return
			case <-changed:
			}
			rescue.Do("loading rules", r.useProjectsWithPanes)
		}
	}))
	cancel := r.Mux.Watch(func(e mux.Event) {
		if e.Kind == mux.Started || e.Kind == mux.JobChanged { // an agent's own events load its project
			changed.Raise()
		}
	})
	return func() {
		cancel()
		close(done)
		running.Wait()
	}
}

func (r Relay) useProjectsWithPanes() {
	for _, s := range r.Agents.List() {
		if s.Live() || r.Mux.Pane(s.ShellID) != nil {
			r.Rules.Use(s.Project)
		}
	}
}

// useProjectsWithWork has a project's guards watch over its unfinished tasks even before any pane is in it.
func (r Relay) useProjectsWithWork() {
	roots, err := r.Rules.EverTrusted()
	if err != nil {
		r.Log.Error("cannot list the trusted projects", "error", err)
	}
	for _, root := range roots {
		all, _ := r.Score.Count(task.Table, score.Filter{"project": root})
		done, _ := r.Score.Count(task.Table, score.Filter{"project": root, "state": "done"})
		if _, gone := project.Locate(r.Home.Mount(), root); all > done && gone == nil {
			r.Rules.Use(root)
		}
	}
}
