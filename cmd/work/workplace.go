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

// A workplace is an agent's worktree, with whose work its files are. It is in one of three states:
//
//	its own    on rt/NAME; what is in it is work outside any task
//	held       on a task's branch; what is in it is that task's
//	let go     detached, with the files as the last task left them; any change is again outside work
//
// Its files are replaced only when all of them are on a branch.
type workplace struct {
	*worktree.Tree
	*step
	Git git.Repo
	contents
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
}

const contentsFile = "ragtime-task.json"

var errNoWorktree = errors.New("its worktree is gone")

func (st *step) workplace(top string) (*workplace, error) {
	tree := st.TreeAt(st.ctx, top)
	if tree == nil {
		return nil, errNoWorktree
	}
	st.ctx = context.WithoutCancel(st.ctx) // half a switch would look like the agent's own edits
	return st.read(tree), nil
}

func (st *step) read(tree *worktree.Tree) *workplace {
	w := &workplace{Tree: tree, step: st, Git: tree.Git}
	if data, err := os.ReadFile(filepath.Join(tree.Git.GitDir, contentsFile)); err == nil {
		_ = json.Unmarshal(data, &w.contents) // without it, all is outside work, and so is kept
	}
	return w
}

func (w *workplace) record(branch string, held bool, saved, next string) error {
	w.TaskBranch, w.Held, w.Saved, w.Next = branch, held, saved, next
	data, _ := json.Marshal(w.contents) // plain fields cannot fail
	return git.WriteFile(filepath.Join(w.Git.GitDir, contentsFile), data)
}

// stage puts the agent's work into the index, and returns it.
func (w *workplace) stage() (git.Snapshot, error) {
	unlockIndex(w.Git)
	return w.Git.Stage(w.ctx, w.notWork())
}

// notWork returns a test for the files that the agent did not make.
func (w *workplace) notWork() func(file string) bool {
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
func (w *workplace) commit(s git.Snapshot, head, message string) (string, error) {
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
	branch := fmt.Sprintf("rt/kept/%s-%.7s", name, commit)
	return branch, st.setBranch(branch, commit)
}

func (st *step) setBranch(branch, commit string) error {
	_, err := st.Git.Run(st.ctx, "update-ref", "-m", "ragtime", git.Heads+branch, commit)
	return err
}

// halfDone are what git keeps for a command that has stopped on its way through several commits.
var halfDone = []string{"rebase-merge", "rebase-apply", "sequencer", "BISECT_START"}

// saveTask commits the files to the branch of the task that they belong to, and lets go of it.
// It returns what keeps that branch from having all the work.
func (w *workplace) saveTask() (problem string, stranded []string, err error) {
	s, err := w.stage()
	if err != nil {
		return "", nil, err
	}
	ref, err := w.Git.Ref(w.ctx, w.TaskBranch)
	if err != nil {
		return "", nil, err
	}
	tip := cmp.Or(ref.Commit, w.Saved)
	commit, err := w.commit(s, tip, "Save the work of "+w.Name)
	if err != nil {
		return "", nil, err
	}
	follows := s.Head == tip || s.Head == ""
	if !follows {
		if follows, err = w.Git.IsAncestor(w.ctx, tip, s.Head); err != nil {
			return "", nil, err
		}
	}
	if slices.ContainsFunc(halfDone, w.Git.Has) {
		problem = "A rebase, cherry-pick or bisect was half done."
	} else if !follows {
		problem = "The worktree had been switched away from the task's branch."
	}
	if problem == "" {
		err = w.setBranch(w.TaskBranch, commit)
	} else {
		var kept string
		kept, err = w.keepOnBranch(w.Name, commit)
		problem += fmt.Sprintf(" %s is as it was before, and what was in the worktree is on %s.", w.TaskBranch, kept)
	}
	if err == nil {
		err = w.letGo(commit)
	}
	if err == nil {
		err = w.record(w.TaskBranch, false, commit, "")
	}
	return problem, s.Stranded, err
}

// letGo detaches the worktree at a commit that has its files, and changes none of them.
func (w *workplace) letGo(commit string) error {
	if _, err := w.Git.Run(w.ctx, "update-ref", "--no-deref", "-m", "reset: ragtime", "HEAD", commit); err != nil {
		return err
	}
	return w.endOperations()
}

// endOperations has git forget a merge or the like, whose outcome is committed.
func (w *workplace) endOperations() (err error) {
	for _, name := range append([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, halfDone...) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(w.Git.GitDir, name)))
	}
	return err
}

// unlockIndex gives a git that is at work in one of Ragtime's worktrees time to finish, and removes what a dead one left.
func unlockIndex(r git.Repo) {
	const patience = 5 * time.Second
	lock := filepath.Join(r.GitDir, "index.lock")
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		info, err := os.Lstat(lock)
		if err != nil {
			return
		}
		if max(time.Since(info.ModTime()), time.Since(began)) > patience {
			_ = os.Remove(lock) // else git names it
			return
		}
	}
}

const keptOutside = "Keep what was done outside any task"

// outsideWork is what keepOutsideWork found.
type outsideWork struct {
	files    string // a commit that has the worktree's files
	branch   string // where new work went, or "" if there was none
	base     string // what it is counted from, if that branch is not rt/NAME
	stranded []string
}

// keepOutsideWork puts what is in a worktree that holds no task on rt/NAME or, if it does not fit there, on a branch of its own.
func (w *workplace) keepOutsideWork() (kept outsideWork, err error) {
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
		if err := w.setBranch(w.Branch, kept.files); err != nil {
			return kept, err
		}
		return kept, w.endOperations()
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
func (w *workplace) carryOver(base, commit string) (string, error) {
	if carried := w.onOwnBranch(base, commit); carried != "" {
		return w.Branch, w.setBranch(w.Branch, carried)
	}
	return w.keepOnBranch(w.Name, commit)
}

// onOwnBranch returns a commit that has rt/NAME with the changes from base to commit, or "" if they do not fit there.
func (w *workplace) onOwnBranch(base, commit string) string {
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
	carried, _ := w.Git.Commit(w.ctx, git.Commit{Tree: both.Tree, Parents: []string{own.Commit}, Message: keptOutside})
	return carried
}

// empty makes sure that all the files are on a branch, and returns a commit that has them.
func (w *workplace) empty() (outsideWork, error) {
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
func (w *workplace) switchTo(from, branch, commit string) error {
	if err := w.record("", false, from, commit); err != nil {
		return err
	}
	if err := w.letGo(from); err != nil {
		return err
	}
	changed, err := w.Git.Run(w.ctx, "diff-tree", "-r", "-z", "--name-only", from, commit, "--")
	if err != nil {
		return err
	}
	if changed != "" {
		_, _ = w.Git.Run(w.ctx, "update-index", "-q", "--ignore-submodules", "--refresh")  // setup's edits make it fail
		if _, err := w.Git.Run(w.ctx, "read-tree", "-m", "-u", from, commit); err != nil { // the commit has a file that setup wrote
			if _, err := w.Git.Run(w.ctx, "read-tree", "--reset", "-u", commit); err != nil {
				return err
			}
		}
		if err := w.SyncSubmodules(w.ctx); err != nil {
			w.notes = append(w.notes, fmt.Sprintf("%s: %v", w.Name, err))
		}
	}
	if slices.ContainsFunc(git.Fields(changed), func(file string) bool { return path.Base(file) == ".gitignore" }) {
		loose, err := w.Git.Loose(w.ctx)
		if err != nil {
			return err
		}
		provided := w.Provided()
		loose = slices.DeleteFunc(loose, func(file string) bool { return provided(file) || strings.HasSuffix(file, "/") })
		w.Unignored, w.Switched = slices.Sorted(slices.Values(loose)), time.Now()
	}
	if err := w.setBranch(branch, commit); err != nil {
		return err
	}
	_, err = w.Git.Run(w.ctx, "symbolic-ref", "HEAD", git.Heads+branch)
	return err
}
