package git

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// copyMark is in the name of a file that stands for a conflict, as markers do within a text.
const copyMark = ".rt-conflict"

// copyName keeps the extension, by which filters and viewers go.
func copyName(file string) string {
	extension := path.Ext(file)
	return strings.TrimSuffix(file, extension) + copyMark + extension
}

// IsConflictCopy reports whether a file is named as MarkAll names those that it adds.
func IsConflictCopy(file string) bool { return strings.Contains(path.Base(file), copyMark) }

// MarkAll marks the conflicts that git settles for one side without a sign: in a binary file, a link, a file
// in LFS, or one that the other side has removed. The file is left as it is on that side, and the work's
// version is put beside it, where it takes the file's place in Conflicts.
func (r Repo) MarkAll(ctx context.Context, m Merged) (Merged, error) {
	if len(m.works) == 0 {
		return m, nil
	}
	filters, err := r.attribute(ctx, "filter", slices.Collect(maps.Keys(m.works)))
	if err != nil {
		return m, err
	}
	changes, err := r.PathChanges(ctx, m.onto, m.Tree)
	if err != nil {
		return m, err
	}
	before := map[string]Entry{} // for each file that the merge changes, what the other side has
	for _, change := range changes {
		before[change.Path] = change.Old
	}
	entries := map[string]Entry{}
	m.Conflicts = slices.Clone(m.Conflicts)
	for i, file := range m.Conflicts {
		work, inWork := m.works[file]
		other, changed := before[file]
		hasMarkers := other.Exists() && filters[file] != "lfs"
		if !inWork || work.IsSubmodule() || hasMarkers {
			continue
		}
		if changed {
			entries[file] = other
		}
		m.Conflicts[i] = copyName(file)
		entries[m.Conflicts[i]] = work
	}
	if len(entries) > 0 {
		m.Tree, err = r.TreeWith(ctx, m.Tree, entries)
	}
	return m, err
}

// NewMarkers returns the files to which a change adds conflict markers. `diff --check` would take the underline of
// a heading for one, and skip a file with the attribute -diff, as lock files often have.
func (r Repo) NewMarkers(ctx context.Context, from, to string) (files []string, err error) {
	out, err := r.run(ctx, "diff-tree", "-r", "-z", "--text", "--name-only", "--find-renames", "-G", "^(<{7,}|>{7,})( |$)", from, to, "--")
	if out == "" {
		return nil, err
	}
	sizes, err := r.attribute(ctx, "conflict-marker-size", Fields(out))
	for _, file := range Fields(out) {
		size, _ := strconv.Atoi(sizes[file]) // or it says "unspecified"
		if size <= 0 {
			size = 7
		}
		marker := regexp.MustCompile(`(?m)^\+(` + strings.Repeat("<", size) + `|` + strings.Repeat(">", size) + `)\s`)
		patch, _ := r.run(ctx, "diff-tree", "-r", "--text", "--unified=0", from, to, "--", file) // what is too large for a diff is no text
		if marker.MatchString(patch+"\n") && !strings.Contains(patch, "\x00") {
			files = append(files, file)
		}
	}
	return files, err
}

// attribute returns the value that .gitattributes gives each file.
func (r Repo) attribute(ctx context.Context, name string, files []string) (map[string]string, error) {
	out, err := r.do(ctx, command{Args: []string{"check-attr", "-z", "--stdin", name}, Stdin: strings.Join(files, "\x00") + "\x00"})
	values := map[string]string{}
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		values[answer[0]] = answer[len(answer)-1]
	}
	return values, err
}
