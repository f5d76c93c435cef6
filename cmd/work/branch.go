package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"ragtime/cmd/repo/git"
)

// taskBranches starts the name of each task's branch.
const taskBranches = "rt/task/"

// BranchOf names a task's branch.
func BranchOf(id string) string { return taskBranches + git.Escape(id) }

// taskRequest asks for a step on a task's branch.
type taskRequest struct {
	ID       string
	Worktree string // its top; a save without one only looks at the branch
	Base     string // what the task's work is counted from, or "" if it has had none
	Commit   string // the work as last saved
	Returned bool
	Finished bool
}

type started struct {
	Branch    string   `json:"branch,omitempty"`
	Base      string   `json:"base,omitempty"`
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
	w, err := st.workplace(req.Worktree)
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
	tip, err := st.targetTip()
	if err != nil {
		return result, err
	}
	commit := tip
	result = started{Branch: branch, Base: tip, KeptOn: kept.branch}
	if req.Base == "" {
		err = st.keepEarlier(ref, tip)
	} else {
		commit, err = st.catchUp(req, tip, &result)
	}
	if err == nil {
		err = w.switchTo(kept.files, branch, commit)
	}
	if err == nil {
		err = w.record(branch, true, commit, "")
	}
	return result, err
}

// targetTip makes the default target if there is none.
func (st *step) targetTip() (string, error) {
	tip, err := st.Git.Resolve(st.ctx, git.Heads+st.target)
	if tip != "" || err != nil {
		return tip, err
	}
	if st.target != DefaultTarget {
		return "", fmt.Errorf("there is no branch %s to land on", st.target)
	}
	if tip, err = st.Head(st.ctx); err == nil {
		_, _ = st.Git.Run(st.ctx, "update-ref", git.Heads+st.target, tip, "") // another step may be first
		tip, err = st.Git.Run(st.ctx, "rev-parse", "--verify", git.Heads+st.target)
	}
	return tip, err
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

// workOf returns the tip of a task's branch, which it makes again if someone has deleted it, and the commit
// that its changes are counted from. That is later than the recorded one if the agent has merged the target,
// and earlier if it has gone back: neither may count as the task's change.
func (st *step) workOf(req taskRequest, tip string) (commit, base string, err error) {
	branch := BranchOf(req.ID)
	for i, revision := range []string{git.Heads + branch, req.Commit, req.Base, tip} {
		if commit, err = st.Git.Resolve(st.ctx, revision); commit != "" && i > 0 {
			err = st.setBranch(branch, commit)
		}
		if commit != "" || err != nil {
			break
		}
	}
	if err != nil {
		return "", "", err
	}
	if base, err = st.Git.MergeBase(st.ctx, commit, req.Base, tip); err != nil { // the recorded one may have been pruned
		base, err = st.Git.MergeBase(st.ctx, commit, tip)
	}
	if git.Exited(err, 1) {
		err = fmt.Errorf("%s has no commit in common with %s", branch, st.target)
	}
	return commit, base, err
}

// catchUp merges the target into earlier work. Conflicts are left for later, unless the task has come back to be mended.
func (st *step) catchUp(req taskRequest, tip string, result *started) (string, error) {
	commit, base, err := st.workOf(req, tip)
	if err != nil || base == tip {
		return commit, err
	}
	if commit == base {
		return tip, nil
	}
	both, err := st.Git.Merge(st.ctx, base, git.Heads+result.Branch, tip)
	if err != nil || both.Conflicts != nil && !req.Returned {
		result.Base = base
		return commit, err
	}
	if both, err = st.Git.MarkAll(st.ctx, both); err != nil {
		return "", err
	}
	result.Conflicts = forRecord(both.Conflicts)
	return st.Git.Commit(st.ctx, git.Commit{Tree: both.Tree, Parents: []string{commit, tip}, Message: "Merge " + st.target})
}

// forRecord bounds a list of files.
func forRecord(files []string) []string { return files[:min(len(files), 200)] }

// saveIfItHas saves the task if the worktree holds it. With late, it also takes in edits since it was let go,
// unless someone else has worked on the branch meanwhile.
func (w *workplace) saveIfItHas(branch string, late bool) (problem string, err error) {
	if w.TaskBranch != branch || !w.Held && !late {
		return "", nil
	}
	if !w.Held {
		tip, err := w.Git.Resolve(w.ctx, git.Heads+branch)
		if current, _ := w.Git.Branch(w.ctx); err != nil || tip != w.Saved || current != "" {
			return "", err
		}
	}
	problem, stranded, err := w.saveTask()
	if problem == "" && len(stranded) > 0 {
		problem = fmt.Sprintf("The worktree has %s, which no commit can carry. It is still in %s.", some(stranded), w.Top)
	}
	return problem, err
}

type saved struct {
	Branch   string       `json:"branch"`
	Commit   string       `json:"commit"`
	Base     string       `json:"base"`
	Diffstat git.Diffstat `json:"diffstat"`
	Problem  string       `json:"problem,omitempty"` // why it cannot land as it is
	Markers  bool         `json:"markers,omitempty"` // that problem is only unfinished work
}

// save commits what is in a worktree to the task's branch, and says what the branch then has.
func save(st *step, req taskRequest) (result saved, err error) {
	result.Branch = BranchOf(req.ID)
	if req.Worktree != "" {
		w, err := st.workplace(req.Worktree)
		if err == nil {
			result.Problem, err = w.saveIfItHas(result.Branch, true)
		} else if errors.Is(err, errNoWorktree) {
			result.Problem, err = "Its worktree was removed before the work was saved, so only what had been committed is left.", nil
		}
		if err != nil {
			return result, err
		}
	}
	tip, err := st.Git.Resolve(st.ctx, git.Heads+st.target) // the queue names a target that is missing
	if err == nil {
		result.Commit, result.Base, err = st.workOf(req, tip)
	}
	if err != nil || result.Commit == result.Base {
		if err == nil && req.Finished && result.Problem == "" {
			st.dropBranches(map[string]string{result.Branch: result.Commit})
		}
		return result, err
	}
	base, commit := result.Base, result.Commit
	size := git.InBackground(st.ctx, func(ctx context.Context) (git.Diffstat, error) { return st.Git.Diffstat(ctx, base, commit) })
	marked, copies, unread := st.Git.Unsettled(st.ctx, base, commit)
	switch {
	case result.Problem != "":
	case marked != nil:
		result.Problem, result.Markers = "There are conflict markers in "+some(marked)+".", true
	case copies != nil:
		result.Problem, result.Markers = "A conflict is not settled: move "+some(copies)+" over the file that it is a version of, or delete it.", true
	}
	result.Diffstat, err = size()
	return result, cmp.Or(err, unread)
}
