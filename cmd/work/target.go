package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
)

// DefaultTarget is where tasks land if the team file names no branch.
const DefaultTarget = "rt/landed"

// Target is the branch that some work lands on.
type Target struct {
	Branch string
	Remote string // "" for a local branch
	Ref    string // in full: the branch, or the one that tracks the remote's
	Tip    string
}

// ErrNoTarget is in the error for a target that does not exist.
var ErrNoTarget = errors.New("there is no branch")

// A Route is what a piece of work adds to the settings in choosing its target. That of a new task is zero.
type Route struct {
	From string `json:"from,omitempty"` // the branch that `rt new` work started from
	Via  Via    `json:"via,omitempty"`  // ViaPR if the human has asked for a pull request
}

// RouteOf returns a task's.
func RouteOf(t task.Task) Route {
	if t.Landing == nil {
		return Route{}
	}
	return Route{From: t.Landing.From, Via: Via(t.Landing.Via)}
}

// Target returns where work lands, as git has it now. starting says that work is about to start there:
// a remote is then fetched, and the default target made.
func (p *Project) Target(ctx context.Context, repo *worktree.Project, route Route, starting bool) (t Target, err error) {
	settings, _ := p.Settings() // with a problem nothing lands, but work can be started, saved and shown
	if settings.Via = cmp.Or(route.Via, settings.Via); settings.Upstream() {
		if p.service.Upstream == nil {
			return t, fmt.Errorf("this server cannot land via %s", settings.Via)
		}
		branch := cmp.Or(settings.Branch, route.From)
		if branch == "" { // no remote has the default target
			if branch, err = repo.Git.Branch(ctx); branch == "" {
				return t, cmp.Or(err, errors.New("a pull request needs a branch to go to: check one out, or set land.branch"))
			}
		}
		return p.service.Upstream(ctx, p, repo, branch, starting)
	}
	t.Branch = settings.TargetBranch(route.From)
	t.Ref = git.Heads + t.Branch
	if t.Tip, err = repo.Git.Resolve(ctx, t.Ref); t.Tip != "" || err != nil {
		return t, err
	}
	switch {
	case t.Branch == DefaultTarget:
		if t.Tip, err = repo.Head(ctx); err == nil && starting {
			if err = repo.Git.UpdateRefs(ctx, "ragtime", git.RefUpdate{Ref: t.Ref, To: t.Tip, New: true}); err != nil {
				if tip, _ := repo.Git.Resolve(ctx, t.Ref); tip != "" { // another step was first
					t.Tip, err = tip, nil
				}
			}
		}
		return t, err
	case settings.Branch == "": // it has been renamed, or merged and deleted, and the user has gone on elsewhere
		if current, err := repo.Git.Branch(ctx); err == nil && current != route.From {
			return p.Target(ctx, repo, Route{From: current}, starting)
		}
	}
	return t, fmt.Errorf("%w %s to land on", ErrNoTarget, t.Branch)
}
