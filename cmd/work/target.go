package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/term"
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

// Name is what people call the target, such as main or origin/main.
func (t Target) Name() string { return path.Join(t.Remote, t.Branch) }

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

// Behind says so if a local branch lacks commits that git has already fetched for it, and is else "".
func Behind(ctx context.Context, repo git.Repo, branch string) string {
	refs, err := repo.RefsUnder(ctx, git.Heads+branch)
	if err != nil || len(refs) != 1 || !strings.HasPrefix(refs[0].Upstream, "refs/remotes/") {
		return "" // it is only a remark
	}
	behind, _ := repo.Count(ctx, git.Range{Tips: []string{refs[0].Upstream}, Not: []string{refs[0].Commit}})
	if behind == 0 {
		return ""
	}
	return fmt.Sprintf("%s is %s behind %s: pull first, or see `via` under land: in the team file", branch, term.Count(behind, "commit"), strings.TrimPrefix(refs[0].Upstream, "refs/remotes/"))
}

// RenewDefaultTarget starts the default target afresh from the user's HEAD, if tasks land there and nothing is lost by that.
// Otherwise it says how far apart the two are.
func (p *Project) RenewDefaultTarget(ctx context.Context, repo *worktree.Project) (apart string, err error) {
	if settings, _ := p.Settings(); settings.TargetBranch("") != DefaultTarget {
		return "", nil
	}
	target, err := repo.Git.Ref(ctx, DefaultTarget)
	if err != nil || target.Commit == "" { // the first task makes it
		return "", err
	}
	head, err := repo.Head(ctx)
	if err != nil || target.Commit == head {
		return "", err
	}
	underWay, err := p.Unlanded(task.Active, task.Review, task.Queued, task.Checking)
	if err != nil {
		return "", err
	}
	if len(underWay) == 0 && target.Checkout == "" && repo.Merged(ctx, target.Commit, head) {
		return "", repo.Git.UpdateRefs(ctx, "ragtime: start afresh", git.RefUpdate{Ref: git.Heads + DefaultTarget, To: head, From: target.Commit})
	}
	ahead, behind, err := repo.Git.Apart(ctx, target.Commit, head)
	return fmt.Sprintf("%s is %s ahead of your HEAD and %d behind, and tasks start from it", DefaultTarget, term.Count(ahead, "commit"), behind), err
}
