package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/term/confine"
)

// firstFolder is where, under a project's root, the first release made worktrees.
const firstFolder = "/" + project.Folder + "/worktrees"

// Upgrade gives the worktrees that the first release made what later ones have. They stay where they are,
// since an agent CLI finds its conversations by their directory.
func (p *Project) Upgrade(ctx context.Context) (err error) {
	for _, w := range p.Git.Worktrees() {
		root, first := strings.CutSuffix(filepath.Dir(w.Dir), firstFolder)
		if !first {
			continue
		}
		if _, ok := readRecord(w.GitDir); !ok {
			err = errors.Join(err, p.adopt(ctx, w, root))
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(w.GitDir, project.CheckoutFile), []byte(p.Git.Dir), 0o666))
	}
	p.all(ctx) // which links them to the home
	return err
}

func (p *Project) adopt(ctx context.Context, w git.Repo, root string) (err error) {
	t := p.tree(record{Name: filepath.Base(w.Dir), Prefix: p.prefix, Whole: true}, w)
	if place := project.At(p.home, root); !confine.Within(root, w.CommonDir) && place.Root != "" {
		t = p.tree(record{Name: t.Name, Prefix: place.Prefix, Whole: true}, w)
	}
	if t = t.followRename(ctx); !t.present() {
		return t.save() // so that it is cleared away, and its branch is free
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
	const pattern = "**" + firstFolder + "/\n"
	exclude := filepath.Join(w.CommonDir, "info", "exclude")
	if text, _ := os.ReadFile(exclude); !strings.Contains(string(text), pattern) && os.MkdirAll(filepath.Dir(exclude), 0o777) == nil {
		_ = os.WriteFile(exclude, append(text, "\n"+pattern...), 0o666) // the .gitignore still serves
	}
	t.Port, err = p.claimPorts(t.Top)
	return errors.Join(err, t.save())
}
