package work

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
)

// This file is about the work that an agent does outside any task: all of it after `rt new`, and else before a claim or after a finish.

// outside says where the work came from, in a task that was made of it.
type outside struct {
	Worktree string `json:"worktree"`
	Commit   string `json:"commit,omitempty"` // what the worktree's own work counts from once this has landed
	Tree     string `json:"tree"`             // the work's, as it was taken
	From     string `json:"started_from,omitempty"`
}

// gathered is a worktree's work outside any task, as one commit.
type gathered struct {
	outside
	judgement
	Work  string `json:"work"`
	Base  string `json:"base"`
	Empty bool   `json:"empty"`
}

type worktreeRequest struct {
	place
	Worktree string `json:"worktree"`
	Via      Via    `json:"via,omitempty"`
}

// gather commits the work that an agent has done outside any task. It changes none of its files.
func (s *Service) gather(ctx context.Context, w *Work, via Via) (g gathered, err error) {
	top := w.Worktree.Top
	err = s.inTurn(ctx, "gather", "worktree"+top, worktreeRequest{place{Project: w.Repo.Root}, top, via}, &g)
	return g, err
}

func gather(st *step, req worktreeRequest) (g gathered, err error) {
	w, err := st.agentTree(req.Worktree)
	if err != nil {
		return g, err
	}
	if underWay, err := w.Git.UnderWay(st.ctx); err != nil || underWay.HasSteps() {
		return g, cmp.Or(err, fmt.Errorf("a rebase, cherry-pick or bisect is half done in %s", w.Shown()))
	}
	d, err := w.commitOwn()
	if err != nil {
		return g, err
	}
	if len(d.stranded) > 0 {
		return g, fmt.Errorf("%s has %s, which no commit can carry", w.Shown(), some(d.stranded))
	}
	if d.target, err = st.project.Target(st.ctx, st.Project, Route{From: w.From, Via: req.Via}, true); err != nil {
		return g, err
	}
	r, err := d.measure(st.ctx)
	if err == nil {
		err = d.seal(st.ctx, &r)
	}
	if err != nil {
		return g, err
	}
	g = gathered{outside: outside{Worktree: w.Top, Tree: r.Tree, From: w.From}, Work: r.Commit, Base: r.Base, Empty: r.Empty}
	if settings, _ := st.project.Settings(); settings.Branch == "" && w.From != "" && d.target.Remote == "" {
		g.From = d.target.Branch // the one that it started from may be gone
	}
	if d.base == w.Base {
		g.Commit = d.head
	}
	g.judgement, err = d.judge(st.ctx, r)
	return g, err
}

func (w *agentTree) newDraft(base string) *draft {
	return &draft{repo: w.Project, in: w, base: base, began: base, known: []string{w.Earlier}}
}

// hasOwnFiles reports whether the files are the agent's own work, and not a task's or what one left.
func (w *agentTree) hasOwnFiles(branch string) bool {
	return !w.Held && (branch != "" || w.Saved == "")
}

// ownDraft returns the work that commitOwn would, and moves no branch.
func (w *agentTree) ownDraft() (d *draft, err error) {
	var current string
	if w.Saved != "" {
		if current, err = w.Git.Branch(w.ctx); err != nil {
			return nil, err
		}
	}
	if d = w.newDraft(w.Base); w.hasOwnFiles(current) {
		return d, w.fill(d)
	}
	files := w.Saved
	if !w.Held {
		s, err := w.Git.Snapshot(w.ctx, w.notWork())
		if err == nil {
			files, err = w.commit(s, w.Saved, keptOutside)
		}
		if d.stranded = s.Stranded; err != nil {
			return nil, err
		}
	}
	if d.head = w.onOwnBranch(w.Saved, files); d.head == "" { // it builds on a task's work
		d.head, d.base, d.began = files, w.Saved, w.Saved
	}
	return d, nil
}

// commitOwn puts the agent's own work in a commit, and on a branch unless it is on one of the agent's choosing.
func (w *agentTree) commitOwn() (d *draft, err error) {
	current, err := w.Git.Branch(w.ctx)
	if err != nil {
		return nil, err
	}
	if d = w.newDraft(w.Base); w.hasOwnFiles(current) && current != w.Branch {
		s, err := w.Git.Snapshot(w.ctx, w.notWork())
		if d.stranded = s.Stranded; err == nil {
			d.head, err = w.commit(s, w.Base, keptOutside)
		}
		return d, err
	}
	kept, err := w.empty()
	if d.stranded = kept.stranded; err != nil || kept.branch != "" && kept.branch != w.Branch { // it builds on a task's work
		d.head, d.base, d.began = kept.files, kept.base, kept.base
		return d, err
	}
	tip, err := w.Git.Resolve(w.ctx, git.Heads+w.Branch)
	d.head = cmp.Or(tip, w.Base)
	return d, err
}

// outsideWork is what keepOutsideWork found.
type outsideWork struct {
	files    string // a commit that has the worktree's files
	branch   string // where new work went, or "" if there was none
	base     string // what it is counted from, if that branch is not rt/NAME
	stranded []string
}

// keepOutsideWork puts what is in a worktree that holds no task on rt/NAME or, if it does not fit there, on a branch of its own.
func (w *agentTree) keepOutsideWork() (kept outsideWork, err error) {
	s, err := w.stage()
	if err != nil {
		return kept, err
	}
	current, err := w.Git.Branch(w.ctx)
	if err != nil {
		return kept, err
	}
	kept = outsideWork{files: s.Head, base: s.Head, stranded: s.Stranded}
	if current == "" || s.Head == "" {
		kept.base = cmp.Or(w.Saved, w.Base)
	}
	if !s.Dirty && s.Head == kept.base {
		return kept, nil
	}
	if kept.files, err = w.commit(s, kept.base, keptOutside); err != nil {
		return kept, err
	}
	if current == w.Branch {
		kept.branch = w.Branch
		if err := w.Git.SetBranch(w.ctx, w.Branch, kept.files); err != nil {
			return kept, err
		}
		return kept, w.Git.EndOperation(w.ctx)
	}
	for _, known := range []string{kept.base, w.Next} {
		if tree, _ := w.Git.TreeOf(w.ctx, known); tree == s.Tree {
			return kept, nil
		}
	}
	if kept.branch, err = w.carryOver(kept.base, kept.files); err == nil {
		err = w.letGo(kept.files)
	}
	if err == nil {
		err = w.record("", false, kept.files, "")
	}
	return kept, err
}

// carryOver adds the changes from base to commit to rt/NAME, if they fit. It returns the branch that has them.
func (w *agentTree) carryOver(base, commit string) (string, error) {
	if carried := w.onOwnBranch(base, commit); carried != "" {
		return w.Branch, w.Git.SetBranch(w.ctx, w.Branch, carried)
	}
	return w.keepOnBranch(w.Name, commit)
}

// onOwnBranch returns a commit that has rt/NAME with the changes from base to commit, or "" if they do not fit there.
func (w *agentTree) onOwnBranch(base, commit string) string {
	own, err := w.Git.Ref(w.ctx, w.Branch)
	if commit == base {
		return own.Commit
	}
	descends, _ := w.Git.IsAncestor(w.ctx, base, commit)
	if err != nil || !descends || own.Commit == "" || own.Checkout != "" || w.Next != "" {
		return ""
	}
	both, err := w.Git.Merge(w.ctx, base, commit, own.Commit)
	if err != nil || both.Conflicts != nil {
		return ""
	}
	// One commit carries them over, so it must hide no other's commits, and lose no words.
	d := &draft{repo: w.Project, in: w, head: commit, fork: base}
	h, err := d.readHistory(w.ctx)
	if err != nil {
		return ""
	}
	if others, err := d.othersIn(w.ctx, h); len(others) > 0 || err != nil {
		return ""
	}
	subject, words := wordsOf(h.authored())
	message := strings.Join([]string{keptOutside, subject, words}, "\n\n")
	carried, _ := w.Git.Commit(w.ctx, git.Commit{Tree: both.Tree, Parents: []string{own.Commit}, Message: message})
	return carried
}

// Park saves what a worktree still has of tasks, and puts it back on rt/NAME. It returns what the human should hear.
func (s *Service) Park(ctx context.Context, p *worktree.Project, tree *worktree.Tree) (notes []string, err error) {
	if !tree.Git.Has(contentsFile) { // it has never had a task
		return nil, nil
	}
	err = s.inTurn(ctx, "park", "worktree"+tree.Top, worktreeRequest{place: place{Project: p.Root}, Worktree: tree.Top}, &notes)
	return notes, err
}

func park(st *step, req worktreeRequest) ([]string, error) {
	w, err := st.agentTree(req.Worktree)
	if err != nil {
		return nil, err
	}
	if current, err := w.Git.Branch(st.ctx); err != nil || current != "" && !w.Held {
		return nil, err
	}
	kept, err := w.empty()
	if err != nil || len(kept.stranded) > 0 {
		return st.notes, err
	}
	own, err := w.Git.Ref(st.ctx, w.Branch)
	if err != nil || own.Checkout != "" {
		return st.notes, err
	}
	if err := w.switchTo(kept.files, w.Branch, cmp.Or(own.Commit, w.Base)); err != nil {
		return st.notes, err
	}
	return st.notes, w.record("", false, "", "")
}
