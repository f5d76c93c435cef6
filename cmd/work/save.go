package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
)

type saved struct {
	Branch   string       `json:"branch"`
	Commit   string       `json:"commit"`
	Base     string       `json:"base"`
	Target   string       `json:"target,omitempty"`
	Tip      string       `json:"tip,omitempty"` // of the target
	Diffstat git.Diffstat `json:"diffstat"`
	Problem  string       `json:"problem,omitempty"` // why it cannot land as it is
	Markers  bool         `json:"markers,omitempty"` // that problem is only unfinished work
	judgement
	Held    []string `json:"held,omitempty"`
	Facts   any      `json:"facts,omitempty"`
	Outside *outside `json:"outside,omitempty"` // for a task that was not claimed
}

// save commits what is in a worktree to the task's branch, and says what the branch then has.
func save(st *step, req taskRequest) (result saved, err error) {
	result.Branch = BranchOf(req.ID)
	target := git.InBackground(st.ctx, func(ctx context.Context) (Target, error) {
		if req.Finished { // the rules are about to decide by the settings, and the queue names a problem with them
			_, _ = st.project.Refresh()
		}
		return st.project.Target(ctx, st.Project, req.Route, false)
	})
	defer func() { _, _ = target() }() // nothing of a step outlasts it
	var in *agentTree
	if req.Worktree != "" {
		if in, err = st.agentTree(req.Worktree); errors.Is(err, errNoWorktree) {
			result.Problem = "Its worktree was removed before the work was saved, so only what had been committed is left."
		} else if result.Problem, err = in.saveIfItHas(result.Branch, true); err != nil {
			return result, err
		}
	}
	finishedIn := in
	if in != nil && in.TaskBranch != result.Branch {
		if in = nil; req.Unclaimed && req.Base == "" {
			return saveUnclaimed(st, req)
		}
	}
	d := req.draft(st.Project)
	d.target, _ = target() // the queue names one that is missing
	if in != nil && in.justSaved != "" && !req.Pinned && !req.Replace {
		d.head = in.justSaved
	} else if d.head, err = req.head(st.ctx, st.Git); err != nil {
		return result, err
	}
	if d.in, d.head = in, cmp.Or(d.head, d.target.Tip); in == nil { // what its branch has gained, the human has put there
		d.known = append(d.known, d.head)
	}
	r, err := d.measure(st.ctx)
	if err == nil {
		err = d.seal(st.ctx, &r)
	}
	if err != nil {
		return result, err
	}
	read := git.InBackground(st.ctx, func(ctx context.Context) (diff.Change, error) { return diff.ReadChange(ctx, st.Git, r.Base, r.Tree) })
	defer func() { _, _ = read() }()
	if result.judgement, err = d.judge(st.ctx, r); err != nil {
		return result, err
	}
	if in == nil && d.head == req.Commit { // only its worktree could tell
		result.Found = req.Found
	}
	if req.Unclaimed && !r.Empty && (req.Base == "" || req.Replace) {
		result.Found = append(result.Found, unclaimed)
	} else if req.Unclaimed && finishedIn != nil {
		left, err := finishedIn.leftOut(d.target)
		if result.Found = append(slices.Clip(result.Found), left...); err != nil {
			return result, err
		}
	}
	result.Commit, result.Base, result.Target, result.Tip, result.Held = r.Commit, r.Base, d.target.Name(), d.target.Tip, result.reasons()
	if req.Pinned {
		moved, err := req.movedOn(st.ctx, st.Git)
		if result.Held = slices.Concat(result.Held, moved); err != nil {
			return result, err
		}
	}
	if r.Empty && req.Finished && result.Problem == "" && result.Held == nil && !req.Proposed {
		_, _ = dropBranches(st.ctx, st.Git, map[string]string{result.Branch: d.head}) // one that stays does no harm
	} else if err := putOnBranch(st, req, d, r.Commit); err != nil {
		return result, err
	}
	change, err := read()
	if err == nil {
		result.Diffstat, err = change.Diffstat(st.ctx)
	}
	if result.Problem == "" && err == nil {
		result.Problem, err = unsettledIn(st.ctx, change)
		result.Markers = result.Problem != ""
	}
	if measure := st.project.service.Facts; measure != nil && req.Finished && !r.Empty && err == nil {
		var t task.Task
		if t, _, err = task.Get(st.project.service.Score, req.ID); err == nil {
			result.Facts, err = measure(st.ctx, st.project, change, result.commits, t)
		}
	}
	return result, err
}

const unclaimed = "it was finished without a claim, so these changes of its author's worktree may be meant for something else"

// leftOut says so if the worktree, whose agent has finished a task with work from elsewhere, has work of its own.
func (w *agentTree) leftOut(target Target) ([]string, error) {
	d, err := w.ownDraft()
	if err != nil {
		return nil, err
	}
	d.target = target
	if r, err := d.measure(w.ctx); r.Empty || err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf("%s finished it without a claim, and has changes that are not part of it: see `rt diff %s%[1]s`", w.Name, OfAgent)}, nil
}

// saveUnclaimed takes the work that an agent has done outside any task for that of one that it has moved straight to done/.
func saveUnclaimed(st *step, req taskRequest) (saved, error) {
	g, err := gather(st, worktreeRequest{Worktree: req.Worktree})
	if err != nil || g.Empty {
		return saved{Branch: BranchOf(req.ID)}, err
	}
	req.Worktree, req.Commit, req.Base, req.Others, req.Found, req.Replace = "", g.Work, g.Base, g.Others, g.Found, true
	ref, err := st.Git.Ref(st.ctx, BranchOf(req.ID))
	if err = cmp.Or(err, st.checkOwn(ref)); err == nil {
		err = st.keepEarlier(ref, g.Work)
	}
	if err != nil {
		return saved{}, err
	}
	result, err := save(st, req)
	g.From = "" // a task lands where tasks do
	result.Outside = &g.outside
	return result, err
}

// putOnBranch has the task's branch, and the worktree that has just let go of it, at the commit that stands for the work.
func putOnBranch(st *step, req taskRequest, d *draft, commit string) error {
	if d.in != nil && d.in.justSaved == commit {
		return nil
	}
	tip, err := st.Git.Resolve(st.ctx, git.Heads+d.branch)
	if err != nil || tip == commit || req.Pinned && tip != "" && tip != d.head {
		return err
	}
	if err := st.Git.SetBranch(st.ctx, d.branch, commit); err != nil || d.in == nil || d.in.Held || d.in.Saved != d.head {
		return err
	}
	if d.in.Git.Has("index.lock") { // the branch has the work, and the worktree's next task sets its index
		return nil
	}
	if err := cmp.Or(d.in.Git.ResetIndex(st.ctx, commit), d.in.Git.Detach(st.ctx, commit)); err != nil {
		return err
	}
	return d.in.record(d.branch, false, commit, "")
}

// unsettledIn says what is left of a conflict, or "".
func unsettledIn(ctx context.Context, change diff.Change) (string, error) {
	marked, err := change.Marked(ctx)
	if marked != nil {
		return "There are conflict markers in " + some(marked) + ".", err
	} else if copies := change.ConflictCopies(); copies != nil {
		return "A conflict is not settled: move " + some(copies) + " over the file that it is a version of, or delete it.", err
	}
	return "", err
}

// saveIfItHas saves the task if the worktree holds it. With late, it also takes in edits since it was let go,
// unless someone else has worked on the branch meanwhile.
func (w *agentTree) saveIfItHas(branch string, late bool) (problem string, err error) {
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
