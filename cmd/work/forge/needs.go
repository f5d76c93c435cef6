package forge

import (
	"cmp"
	"context"
	"fmt"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
)

// checkNeeds refuses to propose a task to a branch that lacks what it builds on. A pull request has only the task's
// own changes, and a need that has landed without one may be on a local branch alone.
func (p *project) checkNeeds(ctx context.Context, repo *worktree.Project, t task.Task, target git.RemoteBranch) error {
	var tip string
	for _, id := range t.Needs {
		need, _, err := task.Get(p.service.work.Score, id)
		if err != nil {
			return err
		} else if need.PR != nil || need.Landed == "" || need.Project != p.Root() {
			continue
		}
		if tip == "" {
			if tip, err = repo.Git.Fetch(ctx, target); tip == "" {
				return cmp.Or(err, fmt.Errorf("%s is gone", target))
			}
		}
		if !repo.Merged(ctx, need.Landed, tip) {
			return fmt.Errorf("task %s needs %s, which has landed on %s and is not on %s: get %.7s there first, or the pull request would lack it",
				t.ID, id, need.LandedOn, target, need.Landed)
		}
	}
	return nil
}
