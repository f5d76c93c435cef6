package git

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findings is how a checkout's files stand to its index.
type findings struct {
	changed    []string // edited, deleted, unmerged, new or overlooked
	overlooked []string // marked so that git does not look at them
	replaced   []string // to be taken from the index: files whose place a folder has, or whose folder a link has, and nested worktrees
	modified   []string // each as "mode,id,path": the entries whose files git has found to differ
	gitlinks   []string
	staged     bool     // the index differs from HEAD
	nested     []string // repositories that are no submodules, each with a / at its end
}

// A localChange is how the index and the file stand at a path that is not clean.
type localChange struct {
	staged, unmerged bool
	inIndex          Entry
	file             byte // as git status has it: . for no change, M, T, D, or A if it is only meant to be added
}

// localChanges looks at some paths or, with none, at all. It leaves out new files.
// With that option for submodules, git does not run itself in them, under their settings.
func (r Repo) localChanges(ctx context.Context, paths []string, env ...string) (map[string]localChange, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty", "--"}
	out, err := r.do(ctx, command{Args: append(args, paths...), Env: env})
	local := map[string]localChange{}
	for _, line := range Fields(out) {
		if f := strings.SplitN(line, " ", 11); f[0] == "u" && len(f) == 11 {
			local[f[10]] = localChange{staged: true, unmerged: true, file: 'M'}
		} else if f := strings.SplitN(line, " ", 9); f[0] == "1" && len(f) == 9 {
			local[f[8]] = localChange{staged: f[1][0] != '.' || f[1][1] == 'A', inIndex: entry(f[4], f[7]), file: f[1][1]}
		}
	}
	return local, err
}

// scan asks two gits at once. Status looks at the files on all cores, and only ls-files tells of marks and submodules.
func (r Repo) scan(ctx context.Context) (f findings, err error) {
	status := InBackground(ctx, func(ctx context.Context) (map[string]localChange, error) { return r.localChanges(ctx, nil) })
	out, err := r.run(ctx, "ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard")
	local, unread := status()
	if err := cmp.Or(err, unread); err != nil {
		return f, err
	}
	for _, change := range local {
		f.staged = f.staged || change.staged
	}
	var edited []string
	attributed := stampOf(filepath.Join(r.CommonDir, "info", "attributes")).exists()
	for _, entry := range Fields(out) {
		tag, path := entry[0], entry[2:]
		if tag == '?' {
			if strings.HasSuffix(path, "/") {
				f.nested = append(f.nested, path)
			} else {
				f.changed = append(f.changed, path)
			}
			continue
		}
		stage, path, _ := strings.Cut(path, "\t")
		attributed = attributed || strings.HasSuffix(path, ".gitattributes")
		gitlink := strings.HasPrefix(stage, gitlinkMode)
		if gitlink {
			if _, ok := r.nestedWorktree(path); ok { // `git add -A` takes it for a submodule
				f.replaced, f.nested = append(f.replaced, path), append(f.nested, path+"/")
				continue
			}
			f.gitlinks = append(f.gitlinks, path)
		}
		change, differs := local[path]
		if tag == 'H' && (!differs || change.file == '.') {
			continue
		}
		if tag == 'H' && change.file == 'M' {
			f.modified = append(f.modified, change.inIndex.Mode+","+change.inIndex.ID+","+path)
		}
		info, err := os.Lstat(filepath.Join(r.Dir, path))
		if tag == 'S' || tag >= 'a' {
			if err != nil { // a sparse checkout marks what it leaves out
				continue
			}
			f.overlooked = append(f.overlooked, path)
		}
		switch {
		case throughLink(r.Dir, path) || err == nil && info.IsDir() && !gitlink:
			f.replaced = append(f.replaced, path)
		case tag == 'H' && change.file == 'M' && err == nil && info.Mode().IsRegular() && change.inIndex.Mode == modeOf(info):
			edited = append(edited, path)
		default:
			f.changed = append(f.changed, path)
		}
	}
	f.changed, f.gitlinks, f.nested = slices.Compact(f.changed), slices.Compact(f.gitlinks), slices.Compact(f.nested)
	f.changed = append(f.changed, r.reallyEdited(ctx, edited, attributed && len(r.FilterCommands()) > 0)...)
	return f, nil
}

func modeOf(file os.FileInfo) string {
	if file.Mode()&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

// reallyEdited leaves out the files that are just as git wrote them. Git calls one modified if it is stored in
// a way that its attributes would not store it: with CRLF, or outside LFS. filtered says that a filter may apply.
func (r Repo) reallyEdited(ctx context.Context, modified []string, filtered bool) (edited []string) {
	var suspects []string
	for _, file := range modified {
		if filtered || hasCarriageReturn(filepath.Join(r.Dir, file)) {
			suspects = append(suspects, file)
		} else {
			edited = append(edited, file)
		}
	}
	if len(suspects) == 0 {
		return edited
	}
	folder, err := os.MkdirTemp("", "rt-written")
	if err != nil {
		return modified
	}
	defer os.RemoveAll(folder)
	// One that git fails to write counts as edited. So does one that is in LFS, which spares reading it.
	_, _ = r.do(ctx, command{
		Args: []string{"checkout-index", "--prefix=" + folder + "/", "-z", "--stdin"}, Env: []string{"GIT_LFS_SKIP_SMUDGE=1"},
		Stdin: strings.Join(suspects, "\x00") + "\x00",
	})
	for _, file := range suspects {
		if !sameContents(filepath.Join(folder, file), filepath.Join(r.Dir, file)) {
			edited = append(edited, file)
		}
	}
	return edited
}

func hasCarriageReturn(file string) bool {
	const largestText = 16 << 20
	if stampOf(file).Size > largestText {
		return false
	}
	data, _ := os.ReadFile(file) // git will say why it cannot be read
	return bytes.Contains(data, []byte("\r\n"))
}

func sameContents(a, b string) bool {
	if stampOf(a).Size != stampOf(b).Size {
		return false
	}
	dataA, errA := os.ReadFile(a)
	dataB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

// nestedWorktree returns the worktree of the same repository that is at path, such as an agent CLI makes for a subagent.
func (r Repo) nestedWorktree(path string) (Repo, bool) {
	top := filepath.Join(r.Dir, path)
	gitDir := Pointed(top)
	return r.At(top, gitDir), filepath.Dir(gitDir) == filepath.Join(r.CommonDir, "worktrees") && TopOf(gitDir) == top
}

// stranded looks into the repositories within the checkout, which is at the commit head, and at prefix in the outermost one.
func (r Repo) stranded(ctx context.Context, f findings, head, prefix string) (what []string, err error) {
	for _, path := range f.nested {
		path = strings.TrimSuffix(path, "/")
		inner, ok := r.nestedWorktree(path)
		if !ok {
			what = append(what, "the nested repository "+prefix+path)
			continue
		}
		found, err := inner.leftIn(ctx, "the nested worktree", prefix+path, "that are not merged", "HEAD", "--not", "--remotes", "main-worktree/HEAD", cmp.Or(head, "--remotes"))
		if err != nil {
			return nil, err
		}
		what = append(what, found...)
	}
	for _, path := range f.gitlinks {
		if entries, _ := os.ReadDir(filepath.Join(r.Dir, path)); len(entries) == 0 {
			continue // not checked out
		}
		sub, ok := r.Submodule(path)
		if !ok {
			what = append(what, "the nested repository "+prefix+path)
			continue
		}
		found, err := sub.leftIn(ctx, "the submodule", prefix+path, "that are not pushed", "HEAD", "--branches", "--glob=refs/stas[h]", "--not", "--remotes", "--tags", "FETCH_HEAD")
		if err != nil {
			return nil, err
		}
		what = append(what, found...)
	}
	return what, nil
}

// leftIn says what work an inner checkout has: edits, or else commits among those that ownCommits selects.
func (r Repo) leftIn(ctx context.Context, kind, path, unsafe string, ownCommits ...string) (what []string, err error) {
	found, err := r.scan(ctx)
	if err != nil {
		return nil, err
	}
	own, err := r.run(ctx, slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing"}, ownCommits, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	if len(found.changed)+len(found.replaced) > 0 || found.staged {
		what = append(what, "edits in "+kind+" "+path)
	} else if own != "" {
		what = append(what, "commits in "+kind+" "+path+" "+unsafe)
	}
	deeper, err := r.stranded(ctx, found, "", path+"/")
	return append(what, deeper...), err
}
