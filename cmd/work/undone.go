package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
)

// undone says so if the work reverses what has happened to its base since it began. `git reset --soft main` does just
// that on a main that has moved. On one that lacks what the work started from, it makes those changes look like the work's.
func (d *draft) undone(ctx context.Context, r Revision, h *history) ([]string, error) {
	if d.began == "" || r.Empty {
		return nil, nil
	}
	if earlier := d.sinceReset(ctx, h); earlier.began != d.began {
		if found, err := earlier.undoneSince(ctx, r, h); found != nil || err != nil {
			return found, err
		}
	}
	return d.undoneSince(ctx, r, h)
}

func (d *draft) undoneSince(ctx context.Context, r Revision, h *history) ([]string, error) {
	if d.began == d.fork {
		return nil, nil
	}
	if began, err := r.Repo.Resolve(ctx, d.began); began == "" { // it has been pruned
		return nil, err
	}
	files, err := d.reversed(ctx, r, h)
	if len(files) == 0 || err != nil {
		return nil, err
	}
	for _, c := range h.commits {
		if h.inWork[c.ID] && len(c.Parents) == 1 && strings.Contains(c.Body, "This reverts commit ") {
			meant, err := r.Repo.ChangedPaths(ctx, c.Parents[0], c.ID)
			if err != nil {
				return nil, err
			}
			files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(meant, file) })
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	slices.Sort(files)
	paths := files[:min(len(files), 100)]
	undone, err := r.Repo.Log(ctx, git.Range{Tips: []string{d.fork}, Not: []string{d.began}, NoMerges: true, Paths: paths, Limit: 100})
	target := cmp.Or(d.target.Name(), "the target")
	if len(undone) > 0 || err != nil {
		return []string{fmt.Sprintf("it undoes, in %s, what has come to %s since it began, with no git revert: %s", some(files), target, named(undone))}, err
	}
	taken, err := r.Repo.Log(ctx, git.Range{Tips: []string{d.began}, Not: []string{d.fork}, NoMerges: true, Paths: paths, Limit: 100})
	if len(taken) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("it has, in %s, the changes of commits that it started from, and that %s lacks: %s", some(files), target, named(taken))}, err
}

// sinceReset returns the draft as if it began earlier, if HEAD lacked its beginning when it was last reset to others' commits.
// The files may then lack it still, as when the agent has stashed work of its own that had landed uncommitted.
func (d *draft) sinceReset(ctx context.Context, h *history) *draft {
	for i, move := range slices.Backward(h.moves) {
		if i == 0 || !strings.HasPrefix(move.Reason, "reset: moving") || move.Commit == h.moves[i-1].Commit || h.isOwn(move.Commit) {
			continue
		}
		older, _ := d.repo.Git.IsAncestor(ctx, move.Commit, d.began) // if that has been pruned, there is nothing in common below
		common, err := d.repo.Git.MergeBase(ctx, d.began, h.moves[i-1].Commit)
		if err != nil || older && move.Commit != d.began {
			return d
		}
		earlier := *d
		earlier.began = common
		return &earlier
	}
	return d
}

// reversed returns the files in which the work takes back a change from where it began to its base.
func (d *draft) reversed(ctx context.Context, r Revision, h *history) (files []string, err error) {
	since, err := r.Repo.PathChanges(ctx, d.began, r.Base)
	if err != nil {
		return nil, err
	}
	changes, err := r.Repo.PathChanges(ctx, r.Base, r.Tree)
	theirs, shared, wasReset := byPath(since), map[string]bool{}, h.wasReset()
	for _, c := range changes {
		their, ok := theirs[c.Path]
		modeIsBack := their.Old.Mode != their.New.Mode && their.Old.Mode == c.New.Mode // or a deleted file is, which a conflict may have asked about
		if ok && (their.Old == c.New || modeIsBack && (their.New.Mode != "" || wasReset)) {
			files = append(files, c.Path)
		} else if ok {
			shared[c.Path] = true
		}
	}
	if len(shared) == 0 || err != nil {
		return files, err
	}
	// Both lead to the base, so a hunk that is in both is one that the work takes back.
	gained, err := hunksOf(ctx, r.Repo, d.began, r.Base, shared)
	if err != nil {
		return nil, err
	}
	lacked, err := hunksOf(ctx, r.Repo, r.Tree, r.Base, shared)
	for file := range shared {
		if slices.ContainsFunc(gained[file], func(theirs hunk) bool {
			return slices.ContainsFunc(lacked[file], func(own hunk) bool { return own.equals(theirs) || wasReset && own.meets(theirs) })
		}) {
			files = append(files, file)
		}
	}
	return files, err
}

// wasReset reports whether HEAD was reset to a commit that it had not been at. Its files may then never have had that commit's changes.
func (h *history) wasReset() bool {
	seen := map[string]bool{}
	for i, move := range h.moves {
		if i > 0 && strings.HasPrefix(move.Reason, "reset: moving") && !seen[move.Commit] && !h.isOwn(move.Commit) {
			return true
		}
		seen[move.Commit] = true
	}
	return false
}

// A hunk replaces some lines with others, which start at a line of the new file.
type hunk struct {
	removed, added []string
	at             int
}

func (h hunk) equals(other hunk) bool {
	return slices.Equal(h.removed, other.removed) && slices.Equal(h.added, other.added)
}

// meets reports whether two hunks that lead to one file bring the same line there, or take the same away at one place.
func (h hunk) meets(other hunk) bool {
	from, to := max(h.at, other.at), min(h.at+len(h.added), other.at+len(other.added))
	return from < to || from == to && slices.ContainsFunc(h.removed, func(line string) bool { return slices.Contains(other.removed, line) })
}

func hunksOf(ctx context.Context, repo git.Repo, from, to string, wanted map[string]bool) (map[string][]hunk, error) {
	files, err := diff.Read(ctx, repo, diff.Options{From: from, To: to})
	hunks := map[string][]hunk{}
	for _, f := range files {
		if !wanted[f.Path] {
			continue
		}
		var all []hunk
		for _, line := range f.Lines {
			if line.Kind == diff.Hunk || all == nil {
				all = append(all, hunk{})
			}
			switch h := &all[len(all)-1]; line.Kind {
			case diff.Removed:
				h.removed, h.at = append(h.removed, line.Text), cmp.Or(h.at, line.New)
			case diff.Added:
				h.added, h.at = append(h.added, line.Text), cmp.Or(h.at, line.New)
			}
		}
		hunks[f.Path] = slices.DeleteFunc(all, func(h hunk) bool { return h.removed == nil && h.added == nil })
	}
	return hunks, err
}
