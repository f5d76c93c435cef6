package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
)

// adopt gives a record to a worktree that the first release made, or returns nil for any other. It
// stays where it is, since an agent CLI finds its conversations by their directory.
func (p *Project) adopt(ctx context.Context, w git.Repo) *Tree {
	root, old := strings.CutSuffix(filepath.Dir(w.Dir), project.OldWorktrees)
	if !old {
		return nil
	}
	t := p.tree(record{Name: filepath.Base(w.Dir), Prefix: p.prefix, Whole: true}, w)
	if place := project.At(p.home, root); root != p.former && place.Root != "" {
		t = p.tree(record{Name: t.Name, Prefix: place.Prefix, Whole: true}, w)
	}
	if t = t.followRename(ctx); !t.present() {
		return t
	}
	t.From, _ = p.Git.Branch(ctx) // the best guess that there is
	head, _ := p.Git.Resolve(ctx, "HEAD")
	t.Base, _ = t.Git.MergeBase(ctx, "HEAD", head)
	t.Base = cmp.Or(t.Base, head)

	// It lists the ignored paths that setup left, and its time is when setup ended.
	oldList := filepath.Join(w.GitDir, "ragtime-setup")
	if info, err := os.Stat(oldList); err == nil {
		list, _ := os.ReadFile(oldList) // an unread list lets nothing go
		given := provided{}
		for _, path := range git.Fields(string(list)) {
			given[path] = provision{from: bySetup}
		}
		t.SetUp = t.saveProvided(given) == nil && os.Chtimes(t.providedPath(), info.ModTime(), info.ModTime()) == nil
	}
	// A .gitignore hid these worktrees, and `git clean -x` removes that.
	const pattern = "**" + project.OldWorktrees + "/\n"
	exclude := filepath.Join(w.CommonDir, "info", "exclude")
	if text, _ := os.ReadFile(exclude); !strings.Contains(string(text), pattern) && os.MkdirAll(filepath.Dir(exclude), 0o777) == nil {
		_ = os.WriteFile(exclude, append(text, "\n"+pattern...), 0o666) // the .gitignore still serves
	}
	t.Port, _ = p.claimPorts(t.Top)
	_ = t.save() // else it is adopted again
	return t
}
