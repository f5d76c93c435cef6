package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
)

// Outside says where a task came from that `rt land NAME` made of work outside any.
type Outside struct {
	Worktree    string `json:"worktree"`
	Commit      string `json:"commit,omitempty"` // the tip of rt/NAME, if that is what lands
	StartedFrom string `json:"started_from,omitempty"`
}

// Gathered is a worktree's work outside any task, as one commit.
type Gathered struct {
	Outside
	Work  string `json:"work"`
	Base  string `json:"base"`
	Title string `json:"title"` // the subject of the agent's first commit, if it made one
}

type worktreeRequest struct {
	place
	Worktree string `json:"worktree"`
}

// Gather commits the work that an agent has done outside any task. It changes none of its files.
func (s *Service) Gather(ctx context.Context, p *worktree.Project, tree *worktree.Tree, target string) (g Gathered, err error) {
	err = s.inTurn(ctx, "gather", "worktree"+tree.Top, worktreeRequest{placeOf(p, target), tree.Top}, &g)
	return g, err
}

func gather(st *step, req worktreeRequest) (g Gathered, err error) {
	w, err := st.workplace(req.Worktree)
	if err != nil {
		return g, err
	}
	if slices.ContainsFunc(halfDone, w.Git.Has) {
		return g, fmt.Errorf("a rebase, cherry-pick or bisect is half done in %s", w.Shown())
	}
	work, err := w.outsideWork()
	if err != nil {
		return g, err
	}
	if len(work.stranded) > 0 {
		return g, fmt.Errorf("%s has %s, which no commit can carry", w.Shown(), some(work.stranded))
	}
	g = Gathered{Outside: Outside{Worktree: w.Top, StartedFrom: w.From}, Work: work.files, Base: work.base}
	if work.base == w.Base {
		g.Commit = g.Work
	}
	tip, err := st.targetTip()
	if err != nil {
		return g, err
	}
	if g.Base, err = w.Git.MergeBase(st.ctx, g.Work, g.Base, tip); err != nil {
		return g, err
	}
	subjects, err := w.Git.Run(st.ctx, "log", "--reverse", "--no-merges", "--format=%s", g.Base+".."+g.Work, "--")
	if first, _, _ := strings.Cut(subjects, "\n"); first != keptOutside {
		g.Title = first
	}
	return g, err
}

// Changes returns the work that Gather would take, and moves no branch. Between two tasks the worktree's
// files are the last one's, and its own work is on rt/NAME.
func Changes(ctx context.Context, tree *worktree.Tree) (c worktree.Changes, err error) {
	w := (&step{ctx: ctx}).read(tree)
	if w.Saved == "" || w.Held {
		return tree.Changes(ctx)
	}
	if current, _ := w.Git.Branch(ctx); current != "" {
		return tree.Changes(ctx)
	}
	s, err := w.Git.Snapshot(ctx, w.notWork())
	if err != nil {
		return c, err
	}
	files, err := w.commit(s, w.Saved, keptOutside)
	if err != nil {
		return c, err
	}
	own := w.onOwnBranch(w.Saved, files)
	c, err = tree.ChangesUpTo(ctx, cmp.Or(own, files))
	if c.Stranded = s.Stranded; own == "" {
		c.Base = w.Saved
	}
	return c, err
}

// outsideWork returns a commit with the work that `rt land` takes, as files, and what that is counted from.
func (w *workplace) outsideWork() (outsideWork, error) {
	current, err := w.Git.Branch(w.ctx)
	if err != nil {
		return outsideWork{}, err
	}
	if current != "" && current != w.Branch && !w.Held { // a branch of the agent's own, which stays as it is
		s, err := w.Snapshot(w.ctx)
		work := outsideWork{base: w.Base, stranded: s.Stranded}
		if err == nil {
			work.files, err = w.commit(s, w.Base, keptOutside)
		}
		return work, err
	}
	work, err := w.empty()
	if err != nil || work.branch != "" && work.branch != w.Branch { // it builds on a task's work
		return work, err
	}
	work.base = w.Base
	work.files, err = w.Git.Run(w.ctx, "rev-parse", "--verify", git.Heads+w.Branch)
	return work, err
}

// Park saves what a worktree still has of tasks, and puts it back on rt/NAME. It returns what the human should hear.
func (s *Service) Park(ctx context.Context, p *worktree.Project, tree *worktree.Tree) (notes []string, err error) {
	if !tree.Git.Has(contentsFile) { // it has never had a task
		return nil, nil
	}
	err = s.inTurn(ctx, "park", "worktree"+tree.Top, worktreeRequest{placeOf(p, ""), tree.Top}, &notes)
	return notes, err
}

func park(st *step, req worktreeRequest) ([]string, error) {
	w, err := st.workplace(req.Worktree)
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

// ClearQueue removes the worktree of a queue that is empty. It returns a folder that could not be deleted, if any.
func (s *Service) ClearQueue(ctx context.Context, p *worktree.Project) (left string, err error) {
	if p.QueueIfMade(ctx) == nil {
		return "", nil
	}
	err = s.inTurn(ctx, "clear", "landing"+p.Root, placeOf(p, ""), &left)
	return left, err
}

func placeOf(p *worktree.Project, target string) place {
	return place{Project: p.Root, Target: target}
}
