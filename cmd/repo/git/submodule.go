package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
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

// CloneSubmodules checks out the submodules of a new worktree, whose files must still be the user's. Those
// that the user's checkout has are cloned from there, which needs no network. One that the user lacks
// too and that cannot be fetched stays empty, and missed hears why.
func (r Repo) CloneSubmodules(ctx context.Context, users Repo, missed func(error)) error {
	links, err := r.gitlinks(ctx)
	if len(links) == 0 {
		return err
	}
	out, _ := r.run(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`) // none is no mistake
	keys := map[string]string{}
	for _, entry := range Fields(out) {
		key, path, _ := strings.Cut(entry, "\n")
		keys[path] = strings.TrimSuffix(key, "path")
	}
	for _, link := range links {
		if keys[link.path] == "" {
			continue
		}
		update := command{Args: []string{"submodule", "update", "--quiet", "--init", "--", link.path}}
		source, err := Open(ctx, filepath.Join(users.Dir, link.path), r.callerEnv)
		local := err == nil && source.Dir == filepath.Join(users.Dir, link.path) && !source.Bare
		if local {
			commit, _ := source.Resolve(ctx, link.commit)
			local = commit != ""
		}
		if local {
			update.Config = []string{keys[link.path] + "url=" + source.GitDir, keys[link.path] + "active=true", "protocol.file.allow=always"}
		}
		if _, err := r.do(ctx, update); err != nil && (local || ctx.Err() != nil) {
			return err
		} else if err != nil {
			missed(fmt.Errorf("the submodule %s is not checked out: %w", link.path, err))
		}
		sub, ok := r.Submodule(link.path)
		if !ok {
			continue
		}
		if local {
			if url, err := source.run(ctx, "config", "remote.origin.url"); err == nil {
				_, _ = sub.run(ctx, "config", "--", "remote.origin.url", url) // else it stays the user's copy, which also works
			}
		}
		// This tells the commit that it came with from one that is made in it.
		if _, err := sub.run(ctx, "update-ref", "refs/remotes/ragtime/start", link.commit); err != nil {
			return err
		}
		if err := sub.CloneSubmodules(ctx, Repo{Dir: filepath.Join(users.Dir, link.path)}, missed); err != nil {
			return err
		}
	}
	return nil
}

// SyncSubmodules brings those that are checked out to the commits that the index names. It never
// reads an address from .gitmodules, which an agent may have written, and overwrites no edit.
func (r Repo) SyncSubmodules(ctx context.Context) error {
	links, err := r.gitlinks(ctx)
	for _, link := range links {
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
