package work

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
)

// These start the names of each task's branch, and of those that keep what fits on no other.
const (
	taskBranches = "rt/task/"
	keptBranches = "rt/kept/"
)

// BranchOf names a task's branch.
func BranchOf(id string) string { return taskBranches + git.Escape(id) }

// taskRequest asks for a step on a task's branch.
type taskRequest struct {
	ID       string
	Worktree string // its top; a save without one only looks at the branch
	Route

	// These are as the last step left them.
	Base, Began string // "" if it has had no work
	Commit      string
	Others      []string
	Found       []string
	Pushed      string // the head of its pull request, where others' commits are welcome

	Returned, Finished, Proposed bool
	Unclaimed                    bool // an agent has finished it without having held it
	Pinned                       bool // the work is Commit, whatever its branch has gained
	Replace                      bool // and the branch is to have it in place of what it has
}

func requestOf(t task.Task) taskRequest {
	l := t.Landing
	return taskRequest{ID: t.ID, Base: l.Base, Began: l.Began, Commit: t.Commit, Others: l.Others, Pushed: l.Pushed}
}

func (req taskRequest) draft(repo *worktree.Project) *draft {
	return &draft{
		repo: repo, base: req.Base, began: cmp.Or(req.Began, req.Base), branch: BranchOf(req.ID),
		known: []string{req.Commit, req.Pushed}, others: req.Others,
	}
}

// head returns the commit that has the task's work: its branch's or, if someone has deleted that, what is left. It may be "".
func (req taskRequest) head(ctx context.Context, repo git.Repo) (commit string, err error) {
	revisions := []string{git.Heads + BranchOf(req.ID), req.Commit, req.Base}
	if req.Pinned || req.Replace {
		revisions[0], revisions[1] = revisions[1], revisions[0]
	}
	for _, revision := range revisions {
		if revision != "" && commit == "" && err == nil {
			commit, err = repo.Resolve(ctx, revision)
		}
	}
	return commit, err
}

// movedOn says so if the branch of a task that has been handed in is no longer at the work, which stays as it was.
func (req taskRequest) movedOn(ctx context.Context, repo git.Repo) ([]string, error) {
	tip, err := repo.Resolve(ctx, git.Heads+BranchOf(req.ID))
	if tip == "" || req.Commit == "" || tip == req.Commit {
		return nil, err
	}
	return []string{fmt.Sprintf("its branch %s has moved to %.7s since it was handed in, and that change is not part of it: `rt task return` has its author go on from there", BranchOf(req.ID), tip)}, nil
}

type started struct {
	Branch    string   `json:"branch,omitempty"`
	Base      string   `json:"base,omitempty"`
	Began     string   `json:"began,omitempty"`
	Target    string   `json:"target,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"` // files that are marked
	// Refused says why the task has not started. With AnyWorktree, it could start in no other either.
	Refused     string   `json:"refused,omitempty"`
	AnyWorktree bool     `json:"any_worktree,omitempty"`
	Notes       []string `json:"notes,omitempty"`
	KeptOn      string   `json:"kept_on,omitempty"` // the branch that got what was in the worktree outside any task
}

// start puts a worktree on a task's branch.
func start(st *step, req taskRequest) (result started, err error) {
	defer func() { result.Notes = st.notes }()
	branch := BranchOf(req.ID)
	w, err := st.agentTree(req.Worktree)
	if err != nil {
		return result, err
	}
	goesOn := w.TaskBranch == branch && req.Base != ""
	if _, err := w.saveIfItHas(branch, goesOn); err != nil {
		return result, err
	}
	kept, err := w.empty()
	if err != nil {
		return result, err
	}
	if len(kept.stranded) > 0 && !goesOn {
		return started{Refused: fmt.Sprintf("%s has %s, which no commit can carry", w.Shown(), some(kept.stranded))}, nil
	}
	ref, err := st.Git.Ref(st.ctx, branch)
	if err != nil {
		return result, err
	}
	if ref.Checkout != "" && ref.Checkout != w.Top {
		return started{Refused: fmt.Sprintf("its branch %s is checked out in %s", branch, ref.Checkout), AnyWorktree: true}, nil
	}
	if err := st.checkOwn(ref); err != nil {
		return started{Refused: err.Error(), AnyWorktree: true}, nil
	}
	if twin, err := st.Git.CaseTwin(st.ctx, branch); err != nil {
		return result, err
	} else if twin != "" {
		return started{Refused: fmt.Sprintf("this disk takes its branch %s for %s: land that task first, or give this one another id", branch, twin), AnyWorktree: true}, nil
	}
	target, err := st.project.Target(st.ctx, st.Project, req.Route, true)
	if err != nil {
		return result, err
	}
	if req.Base == "" {
		if target.Tip, result.Refused, err = st.withNeeds(req.ID, target); result.Refused != "" || err != nil {
			return started{Refused: result.Refused, AnyWorktree: true}, err
		}
	}
	commit := target.Tip
	result = started{Branch: branch, Target: target.Name(), Base: commit, Began: commit, KeptOn: kept.branch}
	if req.Base == "" {
		err = st.keepEarlier(ref, commit)
	} else {
		commit, err = st.catchUp(req, target, &result)
	}
	if err == nil {
		err = w.switchTo(kept.files, branch, commit)
	}
	if !goesOn {
		w.Began = time.Now()
	}
	if err == nil {
		err = w.record(branch, true, commit, "")
	}
	return result, err
}

// checkOwn refuses the branch of a task that another home has, with the same id and in the same repository.
func (st *step) checkOwn(ref git.Ref) error {
	if ref.Commit == "" {
		return nil
	} else if other := st.OtherHomeOf(st.ctx, ref.Branch); other != "" {
		return fmt.Errorf("its branch %s is that of a task in the home %s: give this one another id, or delete that branch", ref.Branch, other)
	}
	return nil
}

// keepEarlier keeps the work of an earlier task with the same id out of this one's.
func (st *step) keepEarlier(ref git.Ref, tip string) error {
	if ref.Commit == "" || st.Merged(st.ctx, ref.Commit, tip) {
		return nil
	}
	kept, err := st.keepOnBranch(path.Base(ref.Branch), ref.Commit)
	st.notes = append(st.notes, fmt.Sprintf("%s had the work of an earlier task with that id. That is now on %s", ref.Branch, kept))
	return err
}

// catchUp merges the target into earlier work. Conflicts are left for later, unless the task has come back to be mended.
func (st *step) catchUp(req taskRequest, target Target, result *started) (string, error) {
	d, tip := req.draft(st.Project), target.Tip
	head, err := req.head(st.ctx, st.Git)
	if d.head, d.target = cmp.Or(head, tip), target; err == nil {
		err = d.findFork(st.ctx)
	}
	if err != nil || d.head == d.fork {
		return tip, err
	}
	if result.Began = d.began; d.fork == tip {
		return d.head, nil
	}
	if err := st.Git.SetBranch(st.ctx, result.Branch, d.head); err != nil { // its name labels the conflicts
		return "", err
	}
	both, err := st.Git.Merge(st.ctx, d.fork, git.Heads+result.Branch, tip)
	if err != nil || both.Conflicts != nil && !req.Returned {
		result.Base = req.Base
		return d.head, err
	}
	if both, err = st.Git.MarkAll(st.ctx, both); err != nil {
		return "", err
	}
	result.Conflicts = forRecord(both.Conflicts)
	return st.Git.Commit(st.ctx, git.Commit{Tree: both.Tree, Parents: []string{d.head, tip}, Message: "Merge " + target.Name()})
}

// forRecord bounds a list of files.
func forRecord(files []string) []string { return files[:min(len(files), 200)] }
