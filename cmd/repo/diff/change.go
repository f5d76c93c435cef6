package diff

import (
	"context"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// A Change is a difference without its unchanged lines. It answers without asking git again, unless a file is binary or too long.
type Change struct {
	Repo     git.Repo
	From, To string
	Files    []File
}

// ReadChange compares two commits or trees.
func ReadChange(ctx context.Context, repo git.Repo, from, to string) (Change, error) {
	files, err := Read(ctx, repo, Options{From: from, To: to})
	return Change{repo, from, to, files}, err
}

// plain reports whether the file's Lines are all those that git would count.
func (f File) plain() bool { return !f.Binary && !f.unmasked && !f.TooLong && f.Status != 'T' }

// Diffstat returns its size, as git counts it.
func (c Change) Diffstat(ctx context.Context) (git.Diffstat, error) {
	if slices.ContainsFunc(c.Files, func(f File) bool { return !f.plain() }) {
		return c.Repo.Diffstat(ctx, c.From, c.To)
	}
	size := git.Diffstat{Files: len(c.Files)}
	for _, f := range c.Files {
		size.Added, size.Removed = size.Added+f.Added, size.Removed+f.Removed
	}
	return size, nil
}

// largestSearched is the size of the largest file whose lines EachAdded gives.
const largestSearched = 16 << 20

// EachAdded gives each line that it adds, even to a file that is TooLong or Binary.
// One with NULs is given again without them, so that ASCII can be found in UTF-16.
func (c Change) EachAdded(ctx context.Context, take func(path, text string)) error {
	added := func(path, text string) {
		if take(path, text); strings.Contains(text, "\x00") {
			take(path, strings.ReplaceAll(text, "\x00", ""))
		}
	}
	var unread []File
	var ids []string
	for _, f := range c.Files {
		if (f.Binary || f.TooLong) && f.Status != 'D' {
			unread, ids = append(unread, f), append(ids, f.OldID, f.NewID)
		}
		for _, line := range f.Lines {
			if line.Kind == Added {
				added(f.Path, line.Text)
			}
		}
	}
	sizes, err := c.Repo.BlobSizes(ctx, ids)
	unread = slices.DeleteFunc(unread, func(f File) bool { return max(sizes[f.OldID], sizes[f.NewID]) > largestSearched })
	for some := range slices.Chunk(unread, 250) { // their names go on a command line
		var paths []string
		for _, f := range some {
			paths = append(paths, f.Path, f.OldPath)
		}
		if err == nil {
			_, err = read(ctx, c.Repo, Options{From: c.From, To: c.To, added: added}, paths)
		}
	}
	return err
}

// Marked returns the files to which it adds conflict markers.
func (c Change) Marked(ctx context.Context) ([]string, error) {
	looksMarked := func(line Line) bool {
		return line.Kind == Added && (strings.HasPrefix(line.Text, "<<<<<<<") || strings.HasPrefix(line.Text, ">>>>>>>"))
	}
	if !slices.ContainsFunc(c.Files, func(f File) bool { return !f.plain() || slices.ContainsFunc(f.Lines, looksMarked) }) {
		return nil, nil
	}
	return c.Repo.NewMarkers(ctx, c.From, c.To)
}

// ConflictCopies returns the files that it adds, and that git.MarkAll has put beside one in conflict.
func (c Change) ConflictCopies() (paths []string) {
	for _, f := range c.Files {
		if (f.Status == 'A' || f.Status == 'R') && git.IsConflictCopy(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
