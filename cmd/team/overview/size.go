package overview

import (
	"context"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/mux/agent"
	"ragtime/mux/trace"
	"ragtime/term/rescue"
)

const patience = time.Minute

// Changes is what takes git, or the disk, to know of an agent.
type Changes struct {
	git.Diffstat
	// Asked is the start of the prompt that its worktree was made for, or else of its latest.
	Asked string
}

// Measure gives no size where git cannot tell: rt diff says why.
func Measure(ctx context.Context, a *app.App, s agent.Session) (c Changes) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.Team.Member == "" {
		c.Asked = lastPrompt(a, s)
	}
	if s.Project == "" {
		return c
	}
	w, err := a.Work.Resolve(ctx, work.Caller{Actor: app.AtUI, Cwd: s.Cwd, Env: os.Environ()}, work.OfAgent+s.ShellID)
	if err != nil {
		return c
	}
	if w.Task == nil && w.Worktree != nil && w.Worktree.Title != "" {
		c.Asked = w.Worktree.Title
	}
	r, drop, err := w.Glance(ctx)
	if err != nil {
		return c
	}
	defer drop()
	if !r.Empty {
		c.Diffstat, _ = r.Repo.Diffstat(ctx, r.Base, r.Tree)
	}
	return c
}

func lastPrompt(a *app.App, s agent.Session) string {
	const searched = 200
	for _, e := range slices.Backward(a.Agents.Trace(s.ShellID, searched)) {
		if e.Event == trace.Prompt {
			return e.Summary
		}
	}
	return ""
}

// MeasureAll measures several agents at a time.
func MeasureAll(ctx context.Context, a *app.App, agents []Agent) ([]Changes, error) {
	all := make([]Changes, len(agents))
	var measuring errgroup.Group
	measuring.SetLimit(2 * runtime.NumCPU())
	for i := range agents {
		measuring.Go(func() error {
			return rescue.Call("measuring an agent's work", func() error {
				all[i] = Measure(ctx, a, agents[i].Session)
				return ctx.Err()
			})
		})
	}
	return all, measuring.Wait()
}

// Size is that of the task that the agent has handed in, while it has nothing newer, and otherwise what was measured.
func (a Agent) Size(measured Changes) git.Diffstat {
	if d := a.Work.Diffstat; a.Task == "" && d != nil && measured.Files == 0 {
		return *d
	}
	return measured.Diffstat
}
