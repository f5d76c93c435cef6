package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ragtime/term"
)

// MergeBase returns the latest commit that is in the history of commit and of any of the others. Empty others do not count.
func (r Repo) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	others = slices.DeleteFunc(others, func(other string) bool { return other == "" })
	if slices.Contains(others, commit) {
		return commit, nil
	}
	return r.run(ctx, slices.Concat([]string{"merge-base", "--end-of-options", commit}, others)...)
}

// Merged is the outcome of a merge.
type Merged struct {
	Tree      string
	Conflicts []string

	onto  string
	works map[string]Entry // the files in conflict, as the work has them
}

// HasChanges reports whether the changes from base to work would add nothing to a commit.
func (r Repo) HasChanges(ctx context.Context, commit, base, work string) (bool, error) {
	with, err := r.Merge(ctx, base, work, commit)
	if err != nil || with.Conflicts != nil {
		return false, err
	}
	tree, err := r.TreeOf(ctx, commit)
	return err == nil && with.Tree == tree, err
}

// Merge applies the changes from base to work, which descends from it, onto another commit. It touches no
// checkout. If there are conflicts, the tree has their markers, labelled with the names that were given.
func (r Repo) Merge(ctx context.Context, base, work, onto string) (m Merged, err error) {
	if base == onto {
		m.Tree, err = r.TreeOf(ctx, work)
		return m, err
	}
	// merge-tree picks the base by itself before git 2.40, so it gets a commit that leaves it no choice.
	if found, _ := r.MergeBase(ctx, work, onto); found != base {
		if onto, err = r.Commit(ctx, Commit{Tree: onto + "^{tree}", Parents: []string{base}, Message: "Stand in for the target"}); err != nil {
			return m, err
		}
	}
	out, err := r.run(ctx, "merge-tree", "--write-tree", "-z", "--no-messages", onto, work)
	fields := Fields(out)
	if len(fields) == 0 || err != nil && !Exited(err, 1) {
		return m, err
	}
	m = Merged{Tree: fields[0], onto: onto, works: map[string]Entry{}}
	for _, entry := range fields[1:] {
		version, file, _ := strings.Cut(entry, "\t")
		if f := strings.Fields(version); len(f) == 3 && f[2] == "3" {
			m.works[file] = Entry{f[0], f[1]}
		}
		m.Conflicts = append(m.Conflicts, file)
	}
	if m.Conflicts = slices.Compact(m.Conflicts); err != nil && m.Conflicts == nil { // such as a folder that was renamed in two ways
		m.Conflicts = []string{"a renamed folder"}
	}
	return m, nil
}

// Diffstat is the size of a change. A binary file has no lines.
type Diffstat struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func (d Diffstat) String() string {
	return fmt.Sprintf("%s +%d -%d", term.Count(d.Files, "file"), d.Added, d.Removed)
}

// Diffstat measures the change between two commits or trees.
func (r Repo) Diffstat(ctx context.Context, from, to string) (d Diffstat, err error) {
	out, err := r.run(ctx, "diff-tree", "-r", "--numstat", "--find-renames", from, to, "--")
	for line := range strings.Lines(out) { // without -z, a name takes one line whatever is in it
		counts := strings.SplitN(line, "\t", 3)
		added, _ := strconv.Atoi(counts[0])
		removed, _ := strconv.Atoi(counts[1])
		d = Diffstat{d.Files + 1, d.Added + added, d.Removed + removed}
	}
	return d, err
}
