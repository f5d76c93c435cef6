package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	tasks "ragtime/cmd/work/task"
	"ragtime/term"
)

// submitted is one task of a batch.
type submitted struct{ ID, Commit, Base, Message string }

type mergeRequest struct {
	Tasks []submitted
	Check bool // the result is to be checked out
	Setup string
}

type merged struct {
	Tip   string    `json:"tip"`
	Head  string    `json:"head"` // the tip with the tasks on it
	Tree  string    `json:"tree"`
	Tasks []outcome `json:"tasks"`
	Dir   string    `json:"dir,omitempty"` // where to run the check
	Env   []string  `json:"env,omitempty"`
}

// outcome is how one task merged. It is zero if that depends on whether the tasks before it land.
type outcome struct {
	Landed    string   `json:"landed,omitempty"` // the commit that it would be on the target
	Conflicts []string `json:"conflicts,omitempty"`
	Empty     bool     `json:"empty,omitempty"`
	Missing   bool     `json:"missing,omitempty"`
}

// merge makes a commit of each task's changes, one on another, on the target's tip. The target stays where it is.
func merge(st *step, req mergeRequest) (m merged, err error) {
	if _, err := st.project.Refresh(); err != nil {
		return m, err
	}
	target, err := st.project.Target(st.ctx, st.Project, Route{From: st.target}, true)
	if m.Tip = target.Tip; err != nil {
		return m, err
	}
	if m.Tree, err = st.Git.TreeOf(st.ctx, m.Tip); err != nil {
		return m, err
	}
	m.Head = m.Tip
	for _, task := range req.Tasks {
		if t, ok, _ := tasks.Get(st.project.service.Score, task.ID); ok {
			task.Message = Message(t)
		}
		o, err := m.add(st, task)
		if err != nil {
			return m, err
		}
		if o.Empty {
			st.dropBranches(map[string]string{BranchOf(task.ID): task.Commit})
		}
		m.Tasks = append(m.Tasks, o)
	}
	if !req.Check || m.Head == m.Tip && len(req.Tasks) > 0 {
		return m, nil
	}
	tree, err := st.Queue(st.ctx, worktree.Setup{Script: req.Setup, Run: st.exec})
	if err != nil {
		return m, fmt.Errorf("its worktree could not be set up: %w", err)
	}
	m.Dir, m.Env = tree.Dir, append(tree.Env(), "RAGTIME_PROJECT="+st.Folder())
	return m, st.reset(tree, m.Head)
}

func (m *merged) add(st *step, task submitted) (o outcome, err error) {
	with, err := st.Git.Merge(st.ctx, task.Base, task.Commit, m.Head)
	switch {
	case err != nil:
		if st.isGone(task.Commit) {
			return outcome{Missing: true}, nil
		}
		return o, err
	case with.Conflicts == nil && with.Tree != m.Tree:
		o.Landed, err = st.Git.Commit(st.ctx, git.Commit{Tree: with.Tree, Parents: []string{m.Head}, Message: term.SafeText(task.Message), Sign: true})
		m.Head, m.Tree = o.Landed, with.Tree
	case m.Head == m.Tip:
		o = outcome{Conflicts: forRecord(with.Conflicts), Empty: with.Conflicts == nil}
	}
	return o, err
}

// isGone reports whether git has pruned a commit.
func (st *step) isGone(commit string) bool {
	found, unread := st.Git.Resolve(st.ctx, commit)
	return found == "" && unread == nil
}

// reset leaves in the queue's worktree only a commit's files, ignored ones, and those that setup made.
func (st *step) reset(tree *worktree.Tree, commit string) error {
	if err := tree.Git.AwaitIndex(st.ctx); err != nil {
		return err
	}
	for _, args := range [][]string{{"read-tree", "--reset", "-u", commit}, {"update-ref", "--no-deref", "HEAD", commit}} {
		if _, err := tree.Git.Run(st.ctx, args...); err != nil {
			return err
		}
	}
	if err := tree.SyncSubmodules(st.ctx); err != nil {
		fmt.Fprintln(st.job, err) // the check shows whether it matters
	}
	loose, err := tree.Git.Loose(st.ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(tree.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	provided := tree.Provided()
	for _, file := range loose {
		if provided(file) {
			continue
		}
		if err := root.RemoveAll(file); err != nil {
			return err
		}
		for dir := path.Dir(path.Clean(file)); dir != "." && root.Remove(dir) == nil; { // only while it is empty
			dir = path.Dir(dir)
		}
	}
	return nil
}

type checkRequest struct {
	Script, Dir string
	Env         []string
}

func check(st *step, req checkRequest) (struct{}, error) {
	return struct{}{}, st.exec(st.ctx, []string{"/bin/sh", "-ec", req.Script}, req.Dir, req.Env)
}

type moveRequest struct {
	Tip, Head string
	Tasks     []submitted
	Outside   []outside
}

type moved struct {
	Landed   bool   `json:"landed,omitempty"`
	Stale    bool   `json:"stale,omitempty"` // someone else has moved the target, or the batch is gone
	InTheWay string `json:"in_the_way,omitempty"`
	// Fingerprint is that of the checkout while it was in the way.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// move lands a batch, if the target is still at the tip that it was merged onto.
func move(st *step, req moveRequest) (m moved, _ error) {
	err := st.Git.Advance(st.ctx, st.target, req.Tip, req.Head)
	if err != nil && !errors.Is(err, git.ErrMoved) {
		// Taken before a try that fails, the fingerprint cannot miss the change that clears the way.
		m.Fingerprint = st.Git.Fingerprint(st.ctx, st.target)
		err = st.Git.Advance(st.ctx, st.target, req.Tip, req.Head)
	}
	if errors.Is(err, git.ErrMoved) || err != nil && st.isGone(req.Head) {
		return moved{Stale: true}, nil
	} else if err != nil {
		m.InTheWay = err.Error()
		return m, nil
	}
	spent := map[string]string{}
	for _, task := range req.Tasks {
		spent[BranchOf(task.ID)] = task.Commit
	}
	st.dropBranches(spent)
	for _, work := range req.Outside {
		if tree := st.TreeAt(st.ctx, work.Worktree); tree != nil && work.Commit != "" {
			_ = tree.Landed(work.Commit) // else the same changes merge again, to no effect
		}
	}
	return moved{Landed: true}, nil
}

// dropBranches deletes each branch that is still at its commit, and is not checked out. One that stays does no harm.
func (st *step) dropBranches(commits map[string]string) {
	var names []string
	for name := range commits {
		names = append(names, name)
	}
	refs, _ := st.Git.Refs(st.ctx, names...)
	var orders strings.Builder
	for _, ref := range refs {
		if ref.Commit == commits[ref.Branch] && ref.Checkout == "" {
			fmt.Fprintf(&orders, "delete %s%s %s\n", git.Heads, ref.Branch, ref.Commit)
		}
	}
	if orders.Len() > 0 {
		_, _ = st.Git.Do(st.ctx, git.Cmd{Args: []string{"update-ref", "--stdin"}, Stdin: orders.String()})
	}
}

// clearQueue removes the queue's worktree, which holds nobody's work.
func clearQueue(st *step, _ struct{}) (left string, err error) {
	if tree := st.QueueIfMade(st.ctx); tree != nil {
		return tree.Delete(st.ctx)
	}
	return "", nil
}

// ClearQueue removes the worktree of a queue that is empty. It returns a folder that could not be deleted, if any.
func (s *Service) ClearQueue(ctx context.Context, p *worktree.Project) (left string, err error) {
	if p.QueueIfMade(ctx) == nil {
		return "", nil
	}
	err = s.inTurn(ctx, "clear", "landing"+p.Root, place{Project: p.Root}, &left)
	return left, err
}
