package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/term"
)

// mostLeft bounds the stashes and the commits that are looked into.
const mostLeft = 10

// leftBehind names what the author made in the worktree, and is not in the work: a stash, a commit on another branch,
// or the changes in a worktree within it, such as an agent CLI makes for a subagent.
func (d *draft) leftBehind(ctx context.Context, r Revision, h *history) (found []string, err error) {
	stashes, err := d.stashes(ctx, h)
	commits, nested := h.abandoned(), d.in.nested()
	if err != nil || len(stashes)+len(commits)+len(nested) == 0 {
		return nil, err
	}
	r.Tree = d.withProvided // what was left may have those files too
	work, err := r.Repo.Commit(ctx, git.Commit{Tree: r.Tree, Parents: []string{d.head}, Message: "Stand for the work"})
	if err != nil {
		return nil, err
	}
	for _, stash := range stashes {
		if applied, err := hasStash(ctx, r, work, stash.Commit); err != nil {
			return nil, err
		} else if !applied {
			found = append(found, fmt.Sprintf("its author left changes in the stash %.7s %q, which are not part of it", stash.Commit, term.Shortened(stash.Reason, longestSubject)))
		}
	}
	for _, c := range commits {
		where, err := h.whereIs(ctx, r.Repo, c.ID)
		if err != nil {
			return nil, err
		}
		if where != "" && !d.repo.Merged(ctx, c.ID, work, cmp.Or(d.target.Tip, work)) {
			found = append(found, fmt.Sprintf("its author left the commit %s on %s, which is not part of it", named([]git.Logged{c}), where))
		}
	}
	for _, inner := range nested {
		s, err := inner.Snapshot(ctx, nil)
		if err == nil && s.Dirty {
			s.Head, err = r.Repo.Commit(ctx, git.Commit{Tree: s.Tree, Parents: []string{cmp.Or(s.Head, r.Base)}, Message: "Stand for a nested worktree"})
		}
		if err != nil {
			return nil, err
		}
		if !d.repo.Merged(ctx, s.Head, work, cmp.Or(d.target.Tip, work)) {
			found = append(found, fmt.Sprintf("its author left changes in the nested worktree %s, which are not part of it", term.SafeLine(strings.TrimPrefix(inner.Dir, d.in.Top+"/"))))
		}
	}
	return found, nil
}

// nested returns the worktrees that have been made within this one since its latest task began. Git may well ignore them.
func (w *agentTree) nested() []git.Repo {
	const lag = 10 * time.Millisecond // of the clock that dates files, at most
	since := w.Began.Add(-lag)
	if all, err := os.Stat(filepath.Dir(w.Git.GitDir)); err == nil && all.ModTime().Before(since.Add(-time.Second)) {
		return nil // none has been made anywhere
	}
	return slices.DeleteFunc(w.Git.Worktrees(), func(inner git.Repo) bool {
		if !strings.HasPrefix(inner.Dir, w.Top+"/") || git.Pointed(inner.Dir) != inner.GitDir {
			return true
		}
		made, err := os.Stat(filepath.Join(inner.GitDir, "commondir"))
		return err != nil || made.ModTime().Before(since)
	})
}

// stashes returns those that were made in the worktree for this work. All worktrees share one list,
// so they are known by the branch and the commit that they were made on.
func (d *draft) stashes(ctx context.Context, h *history) (own []git.ReflogEntry, err error) {
	all, err := d.repo.Git.Reflog(ctx, "refs/stash")
	if len(all) == 0 || err != nil {
		return nil, err
	}
	branches, visited := map[string]bool{cmp.Or(d.branch, d.in.Branch): true}, map[string]bool{}
	for _, move := range h.moves {
		if _, to, ok := checkedOut(move); ok {
			branches[to], branches["(no branch)"] = true, true
		}
		visited[move.Commit] = true
	}
	for _, stash := range all {
		on, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(stash.Reason, "WIP on "), "On "), ": ")
		if !branches[on] || len(own) == mostLeft {
			continue
		}
		parent, err := d.repo.Git.Resolve(ctx, stash.Commit+"^")
		if err != nil {
			return nil, err
		}
		landedSince := false
		if d.branch == "" && slices.Contains(d.in.Stashes, stash.Commit) && parent != d.began {
			if landedSince, err = d.repo.Git.IsAncestor(ctx, parent, d.began); err != nil {
				return nil, err
			}
		}
		if (visited[parent] || on == d.branch) && !landedSince {
			own = append(own, stash)
		}
	}
	return own, nil
}

// hasStash reports whether applying a stash would add nothing to the work.
func hasStash(ctx context.Context, r Revision, work, stash string) (bool, error) {
	parent, err := r.Repo.Resolve(ctx, stash+"^")
	if err != nil {
		return false, err
	}
	both, err := r.Repo.Merge(ctx, parent, stash, work)
	if err != nil || both.Conflicts != nil || both.Tree != r.Tree {
		return false, err
	}
	untracked, err := r.Repo.Resolve(ctx, stash+"^3")
	if untracked == "" {
		return err == nil, err
	}
	changes, err := r.Repo.PathChanges(ctx, untracked, r.Tree)
	return !slices.ContainsFunc(changes, func(c git.PathChange) bool { return c.Old != git.Entry{} }), err
}

// checkedOut reads a move that git switch or git checkout made. A name is a branch's, or stands for a commit.
func checkedOut(move git.ReflogEntry) (from, to string, ok bool) {
	names, ok := strings.CutPrefix(move.Reason, "checkout: moving from ")
	from, to, _ = strings.Cut(names, " to ")
	return from, to, ok
}

// abandoned returns the last of each line of the author's commits that the work has neither themselves nor a copy of.
func (h *history) abandoned() (tips []git.Logged) {
	copied, covered := map[string]bool{}, map[string]bool{}
	for id := range h.inWork {
		copied[identity(h.byID[id])] = true
	}
	for _, c := range slices.Backward(h.commits) {
		left := (h.isOwn(c.ID) || h.amended[identity(c)]) && !copied[identity(c)] && !h.before[c.ID]
		if left && !covered[c.ID] && len(tips) < mostLeft {
			tips = append(tips, c)
		}
		for _, parent := range c.Parents {
			covered[parent] = covered[parent] || covered[c.ID] || left
		}
	}
	return tips
}

// whereIs says where a commit was left. It is "" for one that was dropped on purpose, by a reset, an amend or the
// deleting of its branch, and for one that Ragtime keeps for a task.
func (h *history) whereIs(ctx context.Context, repo git.Repo, commit string) (string, error) {
	branches, err := repo.BranchesWith(ctx, commit)
	for _, ref := range branches {
		if branch := strings.TrimPrefix(ref.Name, git.Heads); !strings.HasPrefix(branch, taskBranches) && !strings.HasPrefix(branch, keptBranches) {
			return "the branch " + branch, nil
		}
	}
	if len(branches) == 0 && slices.ContainsFunc(h.moves, func(move git.ReflogEntry) bool {
		from, _, ok := checkedOut(move)
		return ok && from == commit
	}) {
		return "no branch", err
	}
	return "", err
}
