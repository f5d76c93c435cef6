package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// MergeBase returns the latest commit that is in the history of commit and of any of the others. Empty others do not count.
func (r Repo) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	others = slices.DeleteFunc(others, func(other string) bool { return other == "" })
	if slices.Contains(others, commit) {
		return commit, nil
	}
	return r.Run(ctx, slices.Concat([]string{"merge-base", "--end-of-options", commit}, others)...)
}

// TreeOf returns the id of a commit's tree.
func (r Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// Merge applies the changes from base to work, which descends from it, onto another commit. It touches no
// checkout. If there are conflicts, the tree has their markers, labelled with the names that were given.
func (r Repo) Merge(ctx context.Context, base, work, onto string) (tree string, conflicts []string, err error) {
	if base == onto {
		tree, err = r.TreeOf(ctx, work)
		return tree, nil, err
	}
	// merge-tree picks the base by itself before git 2.40, so it gets a commit that leaves it no choice.
	if found, _ := r.MergeBase(ctx, work, onto); found != base {
		if onto, err = r.Commit(ctx, Commit{Tree: onto + "^{tree}", Parents: []string{base}, Message: "Stand in for the target"}); err != nil {
			return "", nil, err
		}
	}
	out, err := r.Run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", onto, work)
	fields := Fields(out)
	switch {
	case err == nil:
		return fields[0], nil, nil
	case !Exited(err, 1) || len(fields) == 0:
		return "", nil, err
	case len(fields) == 1: // such as a folder that was renamed in two ways
		return fields[0], []string{"a renamed folder"}, nil
	}
	return fields[0], fields[1:], nil
}

// Diffstat is the size of a change. A binary file has no lines.
type Diffstat struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Diffstat measures the change between two commits or trees.
func (r Repo) Diffstat(ctx context.Context, from, to string) (Diffstat, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "--numstat", "--find-renames", from, to, "--")
	return sumNumstat(out), err
}

func sumNumstat(out string) (d Diffstat) {
	for line := range strings.Lines(out) { // without -z, a name takes one line whatever is in it
		counts := strings.SplitN(line, "\t", 3)
		added, _ := strconv.Atoi(counts[0])
		removed, _ := strconv.Atoi(counts[1])
		d = Diffstat{d.Files + 1, d.Added + added, d.Removed + removed}
	}
	return d
}

// NewMarkers returns the files to which a change adds conflict markers. It heeds the conflict-marker-size attribute.
func (r Repo) NewMarkers(ctx context.Context, from, to string) (files []string, err error) {
	// --check alone takes the underline of a heading for one.
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--find-renames", "-G", "^(<{7,}|>{7,})( |$)", from, to, "--")
	for _, file := range Fields(out) {
		if found, _ := r.Run(ctx, "diff-tree", "-r", "--check", from, to, "--", file); strings.Contains(found, ": leftover conflict marker") {
			files = append(files, file)
		}
	}
	return files, err
}
