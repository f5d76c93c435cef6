package check

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check/scripts"
	"ragtime/term/confine"
)

// maxPrivate bounds the paths that are hidden in checkouts, since a policy has to fit in a command line.
const maxPrivate = 200

// listPrivate starts to list what a project has that is in no commit, such as an .env: what git does not track in the
// user's checkout, and the other worktrees whole. One that has programs on the PATH counts as the user's checkout.
func (r *run) listPrivate(ctx context.Context) {
	programs := filepath.SplitList(r.env.get("PATH"))
	r.private = git.InBackground(ctx, func(ctx context.Context) (paths []string, err error) {
		checkouts := r.repo.Git.Worktrees()
		if main := strings.TrimSuffix(r.repo.Git.CommonDir, "/.git"); main != r.repo.Git.CommonDir && main != r.repo.Git.Dir {
			checkouts = append(checkouts, r.repo.Git.At(main, r.repo.Git.CommonDir))
		}
		if !r.repo.Git.Bare && r.repo.Git.GitDir == r.repo.Git.CommonDir {
			checkouts = append(checkouts, r.repo.Git)
		}
		for _, checkout := range checkouts {
			within := []string{checkout.Dir}
			if checkout.Dir == r.repo.Git.Dir {
				if within, err = checkout.Untracked(ctx); err != nil {
					return nil, err
				}
			} else if holdsAny(checkout.Dir, programs) {
				if listed, err := checkout.Untracked(ctx); err == nil { // its folder may be gone
					within = listed
				}
			}
			paths = append(paths, within...)
		}
		return paths, nil
	})
}

// hidePrivate hides what listPrivate found, but for installed programs and packages, and what the user's settings name.
func (g *grants) hidePrivate(s script, programs []string) error {
	found, err := g.private()
	named := slices.Concat(g.paths(g.run.Writable...), g.paths(g.Readable...), g.namedBy(g.Script+"\n"+g.Setup+"\n"+strings.Join(s.argv, " ")))
	named = slices.DeleteFunc(named, func(path string) bool { return !g.isUsers(path) || withinAny(path, g.Hidden) })
	programs = g.paths(programs...)
	var private []string
	for _, path := range found {
		switch {
		case !g.isUsers(path) || confine.Within(path, g.top) || withinAny(path, named):
		case holdsAny(path, programs):
			named = append(named, path)
		case !work.Patterns(lists().Installed).Match("", filepath.Base(path)):
			private = append(private, path)
		}
	}
	private = slices.DeleteFunc(fewer(private, g.users), func(path string) bool { return g.existing(path) != path }) // a link has the access of its target
	// Of two entries for one path, the greater would count.
	g.ReadOnly = slices.DeleteFunc(g.ReadOnly, func(path string) bool { return path != g.repo.Git.CommonDir && slices.Contains(private, path) })
	g.ReadOnly = append(g.ReadOnly, slices.DeleteFunc(named, func(path string) bool { return !withinAny(path, private) })...)
	g.Hidden, g.hidden = append(g.Hidden, private...), private
	return err
}

// fewer puts the deepest paths' folders in their place until at most maxPrivate are left. It goes no higher than the tops.
func fewer(paths, tops []string) []string {
	depth := func(path string) int { return strings.Count(path, "/") }
	deepest := 0
	for _, path := range paths {
		deepest = max(deepest, depth(path))
	}
	for ; len(paths) > maxPrivate && deepest > 1; deepest-- {
		for i, path := range paths {
			if depth(path) == deepest && !slices.Contains(tops, path) {
				paths[i] = filepath.Dir(path)
			}
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	return paths
}

// namedBy returns what a trusted script reaches through $RAGTIME_PROJECT, itself or in the user's copies of the scripts that it runs.
// A path counts as far as it is plain text or a pattern, so `$RAGTIME_PROJECT/$file` stands for the whole folder.
func (g *grants) namedBy(script string) (paths []string) {
	folder := g.repo.Folder()
	for _, file := range scripts.Files(script, "") {
		if info, err := os.Lstat(g.existing(filepath.Join(folder, file))); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
			text, _ := os.ReadFile(filepath.Join(folder, file)) // one that cannot be read names nothing
			script += "\n" + string(text)
		}
	}
	mention := regexp.MustCompile(`(?:RAGTIME_PROJECT\}?|` + regexp.QuoteMeta(folder) + `)((?:/[^\s/;&|<>()$,{}\x60]*)*)(?:[^\w.-]|$)`)
	for _, found := range mention.FindAllStringSubmatch(strings.NewReplacer(`"`, "", "'", "").Replace(script), -1) {
		dir, name := filepath.Split(filepath.Join(folder, found[1]))
		if dir = g.existing(dir); dir == "" {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if matched, _ := filepath.Match(name, entry.Name()); matched || name == entry.Name() {
				paths = append(paths, g.resolve(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return paths
}
