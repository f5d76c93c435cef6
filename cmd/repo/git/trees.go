package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// An Entry is what a tree has at a path. It is zero where there is nothing.
type Entry struct{ Mode, ID string }

// Exists reports whether there is anything.
func (e Entry) Exists() bool { return e.Mode != "" }

// IsFile reports whether it is a plain file, and no link or submodule.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// IsSubmodule reports whether it names a commit.
func (e Entry) IsSubmodule() bool { return e.Mode+" " == gitlinkMode }

// A PathChange is a path at which two trees differ. A rename is two.
type PathChange struct {
	Path     string
	Old, New Entry
}

// PathChanges compares two commits or trees.
func (r Repo) PathChanges(ctx context.Context, from, to string) ([]PathChange, error) {
	out, err := r.run(ctx, "diff-tree", "-r", "-z", "--raw", "--ignore-submodules=dirty", "--end-of-options", from, to, "--")
	return parseRaw(out), err
}

func entry(mode, id string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{mode, id}
}

func parseRaw(out string) (changes []PathChange) {
	for change := range slices.Chunk(Fields(out), 2) {
		if f := strings.Fields(change[0][1:]); len(change) == 2 && len(f) == 5 {
			changes = append(changes, PathChange{change[1], entry(f[0], f[2]), entry(f[1], f[3])})
		}
	}
	return changes
}

func pathsOf(changes []PathChange) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// ChangedPaths returns the paths of PathChanges.
func (r Repo) ChangedPaths(ctx context.Context, from, to string) ([]string, error) {
	changes, err := r.PathChanges(ctx, from, to)
	return pathsOf(changes), err
}

// Diff writes the difference between two commits or trees, as options of git's such as --patch or --numstat say.
// It runs no external program, whatever they say. The text is not fit for a terminal.
func (r Repo) Diff(ctx context.Context, w io.Writer, from, to string, options ...string) error {
	args := slices.Concat([]string{"diff-tree", "-r", "--find-renames"}, options,
		[]string{"--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--end-of-options", from, to, "--"})
	_, err := r.do(ctx, command{Args: args, Config: []string{"core.quotePath=false"}, Stdout: w})
	return err
}

// PatchOptions say what ListAndPatch compares.
type PatchOptions struct {
	From, To   string
	Context    int      // lines around each change
	MaxFileMiB int      // a larger file counts as binary
	AsText     []string // if not nil, only these paths, and none counts as binary
}

// ListAndPatch writes a difference for a program to read: git's raw list with -z, and then the patch.
func (r Repo) ListAndPatch(ctx context.Context, w io.Writer, o PatchOptions) error {
	args := []string{"diff-tree", "-r", "-z", "--raw", "--patch", "--find-renames", "--ignore-submodules=none", fmt.Sprint("--unified=", o.Context)}
	if o.AsText != nil {
		args = append(args, "--text")
	}
	_, err := r.do(ctx, command{
		Args:   slices.Concat(args, []string{"--end-of-options", o.From, o.To, "--"}, o.AsText),
		Config: []string{fmt.Sprintf("core.bigFileThreshold=%dm", o.MaxFileMiB), "diff.suppressBlankEmpty=false"},
		Stdout: w,
	})
	return err
}

// ReadFile writes a file of a commit or tree, as it is stored.
func (r Repo) ReadFile(ctx context.Context, w io.Writer, tree, path string) error {
	_, err := r.do(ctx, command{Args: []string{"cat-file", "blob", "--end-of-options", tree + ":" + path}, Stdout: w})
	return err
}

// HasPath reports whether a commit or tree has something at a path.
func (r Repo) HasPath(ctx context.Context, tree, path string) (bool, error) {
	_, err := r.run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", tree+":"+path)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// TreeWith returns a tree with other entries at some paths. A zero entry takes its path away.
func (r Repo) TreeWith(ctx context.Context, tree string, entries map[string]Entry) (string, error) {
	index, remove, err := scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	r = r.withIndex(index)
	if _, err := r.run(ctx, "read-tree", "--end-of-options", tree); err != nil {
		return "", err
	}
	if err := r.setEntries(ctx, entries); err != nil {
		return "", err
	}
	return r.run(ctx, "write-tree")
}

// setEntries changes the index, and no file.
func (r Repo) setEntries(ctx context.Context, entries map[string]Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var removed, added strings.Builder
	for path, e := range entries {
		if !e.Exists() {
			removed.WriteString("0 " + r.noID + "\t" + path + "\x00")
		} else {
			added.WriteString(e.Mode + " " + e.ID + "\t" + path + "\x00")
		}
	}
	_, err := r.do(ctx, command{Args: []string{"update-index", "-z", "--index-info"}, Stdin: removed.String() + added.String()})
	return err
}
