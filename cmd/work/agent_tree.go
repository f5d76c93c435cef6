package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
)

// An agentTree is an agent's worktree, with whose work its files are. It is in one of three states:
//
//	its own    on rt/NAME; what is in it is work outside any task
//	held       on a task's branch; what is in it is that task's
//	let go     detached, with the files as the last task left them; any change is again outside work
//
// Its files are replaced only when all of them are on a branch.
type agentTree struct {
	*worktree.Tree
	*step
	Git git.Repo
	contents
	justSaved string // the commit that this step has put the task's branch at
}

// contents is kept in the worktree's git directory, since a crash can come between a step and the rules' record of it.
type contents struct {
	TaskBranch string `json:"branch,omitempty"` // that holds it, or last did
	Held       bool   `json:"held,omitempty"`
	Saved      string `json:"saved,omitempty"` // the commit that the files last matched
	Next       string `json:"next,omitempty"`  // the one that they are being switched to
	// Unignored are files that only an earlier task's .gitignore hid. They are no later task's work, unless they change.
	Unignored []string  `json:"unignored,omitempty"`
	Switched  time.Time `json:"switched,omitzero"`
	Began     time.Time `json:"began,omitzero"` // when it took the task
}

const contentsFile = "ragtime-task.json"

var errNoWorktree = errors.New("its worktree is gone")

// agentTree opens a worktree for a step that changes it.
func (st *step) agentTree(top string) (*agentTree, error) {
	tree := st.TreeAt(st.ctx, top)
	if tree == nil {
		return nil, errNoWorktree
	}
	st.ctx = context.WithoutCancel(st.ctx) // half a switch would look like the agent's own edits
	w := readAgentTree(st.ctx, st.Project, tree)
	w.step = st
	return w, nil
}

// readAgentTree opens a worktree to look at it.
func readAgentTree(ctx context.Context, repo *worktree.Project, tree *worktree.Tree) *agentTree {
	w := &agentTree{Tree: tree, step: &step{Project: repo, ctx: ctx}, Git: repo.Git.At(tree.Top, tree.Git.GitDir)}
	if data, err := os.ReadFile(filepath.Join(tree.Git.GitDir, contentsFile)); err == nil {
		_ = json.Unmarshal(data, &w.contents) // without it, all is outside work, and so is kept
	}
	return w
}

// fill gives a draft the worktree's files, and the commit that they go on from.
func (w *agentTree) fill(d *draft) error {
	s, err := w.Git.Snapshot(w.ctx, w.notWork())
	d.head, d.tree, d.stranded = cmp.Or(s.Head, w.Saved, w.Base), s.Tree, s.Stranded
	if err == nil && w.Git.Has("MERGE_HEAD") {
		d.head, err = w.commit(s, d.head, d.savedAs())
	}
	return err
}

func (w *agentTree) record(branch string, held bool, saved, next string) error {
	w.TaskBranch, w.Held, w.Saved, w.Next = branch, held, saved, next
	data, _ := json.Marshal(w.contents) // plain fields cannot fail
	return git.WriteFile(filepath.Join(w.Git.GitDir, contentsFile), data)
}

// stage puts the agent's work into the index, and returns it.
func (w *agentTree) stage() (git.Snapshot, error) {
	if err := w.Git.AwaitIndex(w.ctx); err != nil {
		return git.Snapshot{}, err
	}
	return w.Git.Stage(w.ctx, w.notWork())
}

// notWork returns a test for the files that the agent did not make.
func (w *agentTree) notWork() func(file string) bool {
	provided := w.Provided()
	return func(file string) bool {
		if _, listed := slices.BinarySearch(w.Unignored, file); listed {
			info, err := os.Lstat(filepath.Join(w.Top, file))
			return err == nil && info.ModTime().Before(w.Switched)
		}
		return provided(file)
	}
}

// commit returns a commit with the snapshot's files. head stands in if the branch was deleted from under the worktree.
func (w *agentTree) commit(s git.Snapshot, head, message string) (string, error) {
	parents := []string{cmp.Or(s.Head, head)}
	if w.Git.Has("MERGE_HEAD") {
		parents = append(parents, "MERGE_HEAD")
	} else if !s.Dirty {
		return s.Head, nil
	}
	return w.Git.Commit(w.ctx, git.Commit{Tree: s.Tree, Parents: parents, Message: message})
}

// keepOnBranch gives a commit a branch of its own, and returns its name.
func (st *step) keepOnBranch(name, commit string) (string, error) {
	branch := keptBranch(name, commit)
	return branch, st.Git.SetBranch(st.ctx, branch, commit)
}

func keptBranch(name, commit string) string {
	return fmt.Sprintf("%s%s-%.7s", keptBranches, name, commit)
}

// These are the subjects of the commits that Ragtime makes of an agent's files.
const (
	keptOutside = "Keep what was done outside any task"
	savedPrefix = "Save the work "
)

func savedOn(branch string) string { return savedPrefix + "on " + branch }

// saveTask commits the files to the branch of the task that they belong to, and lets go of it.
// It returns what keeps that branch from having all the work.
func (w *agentTree) saveTask() (problem string, stranded []string, err error) {
	var s git.Snapshot
	if w.Git.Has("index.lock") && !w.GitRuns() { // one that was killed has left it, and the work can be saved without the index
		s, err = w.Git.Snapshot(w.ctx, w.notWork())
	} else {
		s, err = w.stage()
	}
	if err != nil {
		return "", nil, err
	}
	refs := w.Git.NewRefWriter(w.ctx, git.Detached)
	defer refs.Close()
	tip := s.Head
	if s.Branch != w.TaskBranch {
		if tip, err = w.Git.Resolve(w.ctx, git.Heads+w.TaskBranch); err != nil {
			return "", nil, err
		}
		tip = cmp.Or(tip, w.Saved)
	}
	commit, err := w.commit(s, tip, savedOn(w.TaskBranch))
	if err != nil {
		return "", nil, err
	}
	follows := s.Head == tip || s.Head == ""
	if !follows {
		if follows, err = w.Git.IsAncestor(w.ctx, tip, s.Head); err != nil {
			return "", nil, err
		}
	}
	underWay, err := w.Git.UnderWay(w.ctx)
	if err != nil {
		return "", nil, err
	}
	if underWay.HasSteps() {
		problem = "A rebase, cherry-pick or bisect was half done."
	} else if !follows {
		problem = "The worktree had been switched away from the task's branch."
	}
	branch := w.TaskBranch
	if problem != "" {
		branch = keptBranch(w.Name, commit)
		problem += fmt.Sprintf(" %s is as it was before, and what was in the worktree is on %s.", w.TaskBranch, branch)
	}
	if err = refs.DetachAt(branch, commit); err == nil && underWay != "" {
		err = w.Git.EndOperation(w.ctx)
	}
	if err == nil {
		err = w.record(w.TaskBranch, false, commit, "")
	}
	if problem == "" {
		w.justSaved = commit
	}
	return problem, s.Stranded, err
}

// letGo detaches the worktree at a commit that has its files, and changes none of them.
func (w *agentTree) letGo(commit string) error {
	if err := w.Git.Detach(w.ctx, commit); err != nil {
		return err
	}
	return w.Git.EndOperation(w.ctx)
}

// empty makes sure that all the files are on a branch, and returns a commit that has them.
func (w *agentTree) empty() (outsideWork, error) {
	if w.Held { // a crash or a failure kept it from being saved in its turn
		if problem, _, err := w.saveTask(); err != nil {
			return outsideWork{}, err
		} else if problem != "" {
			w.notes = append(w.notes, w.Name+": "+problem)
		}
	}
	kept, err := w.keepOutsideWork()
	if kept.branch != "" && err == nil {
		w.notes = append(w.notes, fmt.Sprintf("%s had edits outside any task. They are kept on %s, and have not landed", w.Name, kept.branch))
	}
	return kept, err
}

// switchTo replaces the files, which are those of the commit from, with those of a branch. Ignored files stay, and what setup made.
func (w *agentTree) switchTo(from, branch, commit string) error {
	if err := w.record("", false, from, commit); err != nil {
		return err
	}
	if err := w.letGo(from); err != nil {
		return err
	}
	changed, err := w.Git.PathChanges(w.ctx, from, commit)
	if err == nil {
		from, err = w.untrackProvided(from, changed)
	}
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		inTheWay := w.Git.SetSubmodulesAside(w.ctx, changed)
		if err := w.Git.SwitchFiles(w.ctx, from, commit); err != nil { // the commit has a file that setup wrote
			if err := w.Git.ResetFiles(w.ctx, commit); err != nil {
				return err
			}
		}
		if err := errors.Join(inTheWay, w.SyncSubmodules(w.ctx)); err != nil {
			w.notes = append(w.notes, fmt.Sprintf("%s: %v", w.Name, err))
		}
	}
	if slices.ContainsFunc(changed, func(c git.PathChange) bool { return path.Base(c.Path) == ".gitignore" }) {
		loose, err := w.Git.Loose(w.ctx)
		if err != nil {
			return err
		}
		provided := w.Provided()
		loose = slices.DeleteFunc(loose, func(file string) bool { return provided(file) || strings.HasSuffix(file, "/") })
		w.Unignored, w.Switched = slices.Sorted(slices.Values(loose)), time.Now()
	}
	if err := w.ClaimBranch(w.ctx, branch, commit); err != nil {
		return err
	}
	return w.Git.Attach(w.ctx, branch)
}

// untrackProvided keeps a switch from deleting what setup made and the agent has committed. It returns the tree that the index then has.
func (w *agentTree) untrackProvided(from string, changes []git.PathChange) (string, error) {
	provided, untracked := w.Provided(), map[string]git.Entry{}
	for _, c := range changes {
		if c.New == (git.Entry{}) && provided(c.Path) {
			untracked[c.Path] = c.New
		}
	}
	if len(untracked) == 0 {
		return from, nil
	}
	tree, err := w.Git.TreeWith(w.ctx, from, untracked)
	if err != nil {
		return "", err
	}
	return tree, w.Git.ResetIndex(w.ctx, tree)
}
