package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Submodule returns the one that is checked out at path, if git keeps it in this checkout's own git directory.
func (r Repo) Submodule(path string) (Repo, bool) {
	top := filepath.Join(r.Dir, path)
	sub := r.At(top, Pointed(top))
	sub.CommonDir, sub.objects, sub.commits = sub.GitDir, "", &sync.Map{}
	resolved, _ := filepath.EvalSymlinks(top)
	return sub, resolved == top && strings.HasPrefix(sub.GitDir, filepath.Join(r.GitDir, "modules")+"/")
}

// gitlinkMode starts the entry of a submodule in a tree or an index.
const gitlinkMode = "160000 "

type gitlink struct{ path, commit string }

// gitlinks lists the submodules in the index.
func (r Repo) gitlinks(ctx context.Context) (links []gitlink, err error) {
	if _, err := os.Lstat(filepath.Join(r.Dir, ".gitmodules")); err != nil {
		return nil, nil
	}
	out, err := r.run(ctx, "ls-files", "-z", "--stage")
	for _, entry := range Fields(out) {
		if rest, ok := strings.CutPrefix(entry, gitlinkMode); ok {
			commit, _, _ := strings.Cut(rest, " ")
			_, path, _ := strings.Cut(rest, "\t")
			links = append(links, gitlink{path, commit})
		}
	}
	return links, err
}

// CloneSubmodules checks out the submodules of a new worktree, whose files must still be the user's. users is the top
// of their checkout. One that the user lacks too and that cannot be fetched stays empty, and missed hears where and why.
func (r Repo) CloneSubmodules(ctx context.Context, users string, missed func(top string, why error)) error {
	links, err := r.gitlinks(ctx)
	for _, link := range links {
		if local, err := r.CloneSubmodule(ctx, users, link.path, link.commit); err != nil && (local || ctx.Err() != nil) {
			return err
		} else if err != nil {
			missed(filepath.Join(r.Dir, link.path), fmt.Errorf("the submodule %s is not checked out: %w", link.path, err))
		}
		if sub, ok := r.Submodule(link.path); ok {
			if err := sub.CloneSubmodules(ctx, filepath.Join(users, link.path), missed); err != nil {
				return err
			}
		}
	}
	return err
}

// CloneSubmodule checks out one that the index has at a commit, unless a fresh clone would leave it empty too.
// It comes from the user's checkout if that has the commit, which needs no network, and else from its address.
func (r Repo) CloneSubmodule(ctx context.Context, users, path, commit string) (local bool, err error) {
	out, _ := r.run(ctx, "config", "-z", "--file", ".gitmodules", "--fixed-value", "--get-regexp", `^submodule\..*\.path$`, path) // none is no mistake
	key, _, listed := strings.Cut(out, "path\n")
	if !listed {
		return false, nil
	}
	update := command{Args: []string{"submodule", "update", "--quiet", "--init", "--", path}}
	source, err := Open(ctx, filepath.Join(users, path), r.callerEnv)
	if err == nil && source.Dir == filepath.Join(users, path) && !source.Bare {
		found, _ := source.Resolve(ctx, commit)
		local = found != ""
	}
	if local {
		update.Config = []string{key + "url=" + source.GitDir, key + "active=true", "protocol.file.allow=always"}
	}
	_, err = r.do(ctx, update)
	sub, ok := r.Submodule(path)
	if ok && local && err == nil {
		err = sub.shareOrigin(ctx, source)
	}
	if ok { // this tells the commit that it came with from one that is made in it
		err = errors.Join(err, sub.UpdateRefs(ctx, "ragtime", RefUpdate{Ref: "refs/remotes/ragtime/start", To: commit}))
	}
	return local, err
}

// shareOrigin makes a clone of the user's copy one of that copy's origin, if it has any. Else their own branches would pass for pushed.
func (r Repo) shareOrigin(ctx context.Context, users Repo) error {
	url, err := users.run(ctx, "config", "remote.origin.url")
	if Exited(err, 1) {
		return nil
	}
	branches, unread := r.RefsUnder(ctx, Heads)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	var deletions []RefUpdate
	for _, branch := range branches {
		deletions = append(deletions, RefUpdate{Ref: branch.Name})
	}
	for _, args := range [][]string{
		{"remote", "set-head", "origin", "--delete"},
		{"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", users.GitDir, "+refs/remotes/origin/*:refs/remotes/origin/*"},
		{"config", "--", "remote.origin.url", url},
	} {
		if _, err := r.do(ctx, command{Args: args, Config: []string{"protocol.file.allow=always"}}); err != nil {
			return err
		}
	}
	return r.UpdateRefs(ctx, "ragtime", deletions...)
}

// SyncSubmodules brings those that are checked out, or were set aside, to the commits that the index names. It never
// reads an address from .gitmodules, which an agent may have written, and overwrites no edit.
func (r Repo) SyncSubmodules(ctx context.Context) error {
	links, err := r.gitlinks(ctx)
	for _, link := range links {
		if !throughLink(r.Dir, link.path) {
			_ = syscall.Rename(r.aside(link.path), filepath.Join(r.Dir, link.path)) // this replaces only an empty folder, and mostly none waits
		}
		sub, ok := r.Submodule(link.path)
		if !ok {
			continue
		}
		if commit, _ := sub.Resolve(ctx, link.commit); commit == "" {
			_, _ = sub.run(ctx, "fetch", "--quiet", "origin", link.commit) // the checkout says what is missing
		}
		if _, failed := sub.run(ctx, "checkout", "--quiet", "--detach", link.commit); failed != nil {
			err = errors.Join(err, fmt.Errorf("in the submodule %s: %w", link.path, failed))
		} else {
			err = errors.Join(err, sub.SyncSubmodules(ctx))
		}
	}
	return err
}

// AsideOf is where the folders of a worktree's submodules wait while its commit lacks them. It is next to the worktree,
// since the git directory may be on another disk.
func AsideOf(top string) string {
	return filepath.Join(filepath.Dir(top), ".aside-"+filepath.Base(top))
}

func (r Repo) aside(path string) string { return filepath.Join(AsideOf(r.Dir), Escape(path)) }

// SetSubmodulesAside comes before a switch that makes some changes. It empties the folders of the submodules that those take
// away, which git would leave behind. One with work in it stays.
func (r Repo) SetSubmodulesAside(ctx context.Context, changes []PathChange) error {
	for _, c := range changes {
		if !c.Old.IsSubmodule() || c.New.IsSubmodule() {
			continue
		}
		work, err := r.stranded(ctx, findings{gitlinks: []string{c.Path}}, "", "")
		if sub, ok := r.Submodule(c.Path); ok && work == nil && err == nil {
			aside := r.aside(c.Path)
			if err = errors.Join(os.RemoveAll(aside), os.MkdirAll(filepath.Dir(aside), 0o777), os.Rename(sub.Dir, aside)); err == nil {
				err = os.Mkdir(sub.Dir, 0o777) // without it, git would take the submodule for deleted
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// submoduleAt returns the submodule at path, if it is checked out at that commit.
func (r Repo) submoduleAt(ctx context.Context, path, commit string) (Repo, bool) {
	sub, ok := r.Submodule(path)
	if top := filepath.Join(r.Dir, path); !ok && r.trusted == "" { // the user's own may have its git directory within it
		opened, err := Open(ctx, top, r.callerEnv)
		sub, ok = opened, err == nil && opened.Dir == top
	}
	if !ok {
		return sub, false
	}
	head, _ := sub.Resolve(ctx, "HEAD") // a broken one is at no commit
	return sub, head == commit
}

// readySubmodule reports whether a submodule is at the commit from, and so must follow to another. It fetches that from
// where the user's settings say, and fails if an edit is in the way.
func (r Repo) readySubmodule(ctx context.Context, path, from, to string) (follows bool, err error) {
	sub, ok := r.submoduleAt(ctx, path, from)
	if !ok {
		return false, nil
	}
	if commit, _ := sub.Resolve(ctx, to); commit == "" {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		if _, err := sub.run(ctx, "fetch", "--quiet", "origin", to); err != nil {
			return false, err
		}
	}
	if err = sub.refresh(ctx); err == nil {
		_, err = sub.run(ctx, "read-tree", "--dry-run", "-m", "-u", from, to)
	}
	return true, err
}

// moveSubmodule checks a commit out in a submodule that is at the commit from.
func (r Repo) moveSubmodule(ctx context.Context, path, from, to string) error {
	sub, ok := r.submoduleAt(ctx, path, from)
	if !ok {
		return nil
	}
	if _, err := sub.run(ctx, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", to); err != nil {
		return fmt.Errorf("in the submodule %s: %w", path, err)
	}
	return sub.SyncSubmodules(ctx)
}

// Relink makes a linked worktree, its submodules and their git directories point at each other, as after a rename.
func (r Repo) Relink(ctx context.Context) error {
	if err := WriteFile(filepath.Join(r.GitDir, "gitdir"), []byte(r.Dir+"/.git\n")); err != nil {
		return err
	}
	return r.relink(ctx)
}

func (r Repo) relink(ctx context.Context) error {
	if err := WriteFile(filepath.Join(r.Dir, ".git"), []byte("gitdir: "+r.GitDir+"\n")); err != nil {
		return err
	}
	links, err := r.gitlinks(ctx)
	for _, link := range links {
		top := filepath.Join(r.Dir, link.path)
		_, name, ok := strings.Cut(Pointed(top), "/"+filepath.Base(r.GitDir)+"/modules/")
		if resolved, _ := filepath.EvalSymlinks(top); ok && resolved == top {
			sub := r.At(top, filepath.Join(r.GitDir, "modules", name))
			_, failed := sub.run(ctx, "config", "core.worktree", top)
			err = errors.Join(err, failed, sub.relink(ctx))
		}
	}
	return err
}
