package check

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check/scripts"
	"ragtime/rules/jobs"
)

// provision is what a slot has besides its commit: the files that .worktreeinclude copied, and that setup made.
type provision struct {
	Setup string
	From  string // a digest of all that it was made from, or "" if setup did not finish
	Files map[string]stamp
}

func (r *run) provisionFile() string { return filepath.Join(r.slot.Notes, "provision") }

func (r *run) loadProvision() (p provision, ok bool) {
	data, _ := os.ReadFile(r.provisionFile()) // a slot without one that can be read is made anew
	return p, gob.NewDecoder(bytes.NewReader(data)).Decode(&p) == nil
}

func (r *run) saveProvision(p provision) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(p); err != nil {
		return err
	}
	return git.WriteFile(r.provisionFile(), data.Bytes())
}

// A listing is a commit as far as a slot needs it.
type listing struct {
	commit    string
	files     map[string]git.Entry
	manifests map[string]string // all that setup depends on, each with a text that changes when it does
	tools     []string
}

func (r *run) list(ctx context.Context, commit string) (l listing, err error) {
	l = listing{commit: commit, manifests: map[string]string{}}
	l.files, err = r.repo.Git.Entries(ctx, commit)
	// Most manifests have a plain name, which spares a large tree a match of each file with each.
	named, patterns := map[string]string{}, map[string]string{}
	for _, t := range lists().Tools {
		for _, manifest := range t.Manifests {
			if strings.Contains(manifest, "*") {
				patterns[manifest] = t.Name
			} else {
				named[manifest] = t.Name
			}
		}
	}
	for file, entry := range l.files {
		tool := named[path.Base(file)]
		for pattern, name := range patterns {
			if tool == "" && path.Ext(pattern) == path.Ext(file) && (work.Patterns{pattern}).Match("", file) {
				tool = name
			}
		}
		if tool != "" && !slices.Contains(l.tools, tool) {
			l.tools = append(l.tools, tool)
		}
		if r.Setup != "" && (tool != "" || entry.IsSubmodule()) {
			l.manifests[file] = fmt.Sprint(entry)
		}
	}
	inputs, unread := scripts.Inputs(ctx, r.repo.Git, commit, l.files, r.Setup, r.slot.Prefix)
	maps.Copy(l.manifests, inputs)
	return l, errors.Join(err, unread)
}

// prepare brings the slot to the commit, and returns the tools whose manifests that has.
func (r *run) prepare(ctx context.Context) (tools []string, err error) {
	listIncluded := git.InBackground(ctx, r.slot.Included)
	commit, err := r.list(ctx, r.Commit)
	included, unlisted := listIncluded()
	if err := errors.Join(err, unlisted); err != nil {
		return nil, err
	}
	want := provision{Setup: r.Setup, From: r.digest(commit, included)}
	if had, ok := r.loadProvision(); ok && !r.Fresh && had.Setup == r.Setup {
		err := r.reuse(ctx, commit, included, had, want)
		if err == nil || ctx.Err() != nil {
			return commit.tools, err
		}
		if _, failed := errors.AsType[*failure](err); !failed {
			r.job.Note("the tree is made anew: %v", err)
		} else if own, unread := r.usersCommit(ctx); unread != nil || r.Unconfined || r.Setup == "" || !maps.Equal(own.manifests, commit.manifests) {
			return nil, err
		} else {
			r.job.Note("setup runs once more, unconfined, in a new tree that has only the user's own commit")
		}
	}
	return commit.tools, r.renew(ctx, commit, included, want)
}

// digest stands for all that a provision is made from.
func (r *run) digest(l listing, included []string) string {
	sum := sha256.New()
	fmt.Fprintln(sum, r.slot.Top, l.manifests, r.Keep) // a map is printed in order
	sources := slices.Clone(included)
	if r.Setup != "" { // it may copy or write an .env, with the port
		fmt.Fprintln(sum, r.slot.Port)
		entries, _ := os.ReadDir(r.repo.Folder()) // a bare repository has none
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".env") && !entry.IsDir() {
				sources = append(sources, path.Join(r.slot.Prefix, entry.Name()))
			}
		}
	}
	for _, file := range sources {
		if info, err := os.Lstat(project.Resolve(r.home, filepath.Join(r.repo.Git.Dir, file))); err == nil {
			fmt.Fprintln(sum, file, stampOf(info))
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (r *run) usersCommit(ctx context.Context) (listing, error) {
	head, err := r.repo.Head(ctx)
	if err != nil {
		return listing{}, err
	}
	return r.list(ctx, head)
}

// reuse cleans a slot that has been used, and provides for it again if what it had will not do.
func (r *run) reuse(ctx context.Context, commit listing, included []string, had, want provision) error {
	if had.From == want.From {
		spoiled, err := r.checkOut(ctx, commit, had.Files)
		if spoiled == "" || err != nil {
			return err
		}
		if r.Setup != "" {
			r.job.Note("setup runs again, since an earlier check changed %s, which is not in land.keep", spoiled)
		}
	}
	if err := r.saveProvision(provision{Setup: r.Setup}); err != nil {
		return err
	}
	for file := range had.Files {
		if _, within := had.Files[path.Dir(file)]; !within {
			if err := r.slot.Erase(file); err != nil {
				return err
			}
		}
	}
	if _, err := r.checkOut(ctx, commit, nil); err != nil {
		return err
	}
	return r.provide(ctx, commit, commit, included, want, !r.Unconfined)
}

// renew makes the slot from nothing. Setup runs on the user's own commit if that installs the same. Only then, with
// nothing in the tree that an agent's code has touched, may it run unconfined.
func (r *run) renew(ctx context.Context, commit listing, included []string, want provision) error {
	own, err := r.usersCommit(ctx)
	if err != nil {
		return err
	}
	if err := os.Remove(r.provisionFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := errors.Join(removeTemporary(r.slot.Top), r.slot.Renew(ctx, own.commit, own.files, func(err error) { r.job.Note("%v", err) })); err != nil {
		return err
	}
	if r.Setup == "" || !maps.Equal(own.manifests, commit.manifests) {
		if _, err := r.checkOut(ctx, commit, nil); err != nil {
			return err
		}
		return r.provide(ctx, commit, commit, included, want, !r.Unconfined)
	}
	if _, err := r.checkOut(ctx, own, nil); err != nil {
		return err
	}
	err = r.provide(ctx, own, commit, included, want, false)
	if f, ok := errors.AsType[*failure](err); ok { // no task is the cause
		return errors.Join(fmt.Errorf("on your own commit, %s: see `rt fs cat jobs/%s/output.log`", f.why, r.job.ID), os.Remove(r.provisionFile()))
	}
	return err
}

// provide copies the included files into a clean tree that is at the commit on, runs setup there, and notes what that has added.
// It leaves the tree at the commit to check.
func (r *run) provide(ctx context.Context, on, commit listing, included []string, want provision, confined bool) error {
	caches, err := r.survey(ctx, on)
	if err != nil {
		return err
	}
	for _, file := range included { // land.keep may have kept an earlier copy
		if _, tracked := on.files[file]; !tracked {
			if err := r.slot.Erase(file); err != nil {
				return err
			}
		}
	}
	if err := r.slot.Include(ctx, included, func(text string) { r.job.Note("%s", text) }); err != nil {
		return err
	}
	var failed error
	if r.Setup != "" {
		failed = r.exec(ctx, script{name: "setup", argv: shell(r.Setup), timeout: max(r.Timeout, jobs.DefaultTimeout), confined: confined, logins: true, tools: on.tools})
	}
	if failed != nil {
		want.From = ""
	}
	if want.Files, err = r.survey(context.WithoutCancel(ctx), on); err != nil {
		return errors.Join(failed, err)
	}
	maps.DeleteFunc(want.Files, func(file string, _ stamp) bool { _, before := caches[file]; return before })
	if err := r.saveProvision(want); err != nil || failed != nil || r.Setup == "" {
		return errors.Join(failed, err)
	}
	_, err = r.checkOut(ctx, commit, want.Files) // setup may have changed the commit's own files
	return err
}
