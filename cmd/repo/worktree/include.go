package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/rules/yamlfile"
	"ragtime/term/confine"
)

const includeFile = ".worktreeinclude"

// included lists the files in the user's checkout that .worktreeinclude names and git ignores.
func (p *Project) included(ctx context.Context) ([]string, error) {
	file := filepath.Join(p.Git.Dir, includeFile)
	if p.Git.Bare {
		return nil, nil
	} else if !exists(file) {
		return nil, yamlfile.Misnamed(file)
	}
	if text, err := os.ReadFile(file); err != nil {
		return nil, err
	} else if regexp.MustCompile(`\x00|\r[^\r\n]`).Match(text) { // git would match nothing, and say nothing
		return nil, fmt.Errorf("%s is not UTF-8 text with LF or CRLF line ends: save it as that", file)
	}
	paths, err := p.Git.IgnoredAmong(ctx, includeFile)
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/") }), err // a repository of its own
}

// copyIncluded copies files of the user's checkout to the one at top, unless it has them, and returns what it made. A
// folder ends in /. A link stays one if what it leads to is there too. Any other gives way to a copy of what it leads
// to, since it would dangle, or let an edit through to the user's file.
func (p *Project) copyIncluded(ctx context.Context, top string, paths []string, say func(string)) (made []string, err error) {
	c := copier{p: p, from: p.Git.Dir, to: top, say: Setup{Say: say}.say}
	if made, err = c.copyAll(ctx, paths); err != nil {
		return nil, fmt.Errorf("%s: %w", includeFile, err)
	}
	return made, nil
}

// A copier copies files from below one folder to below another.
type copier struct {
	p        *Project
	from, to string
	above    []string // the folders whose links have led here
	say      func(format string, args ...any)
}

func (c copier) copyAll(ctx context.Context, paths []string) (made []string, err error) {
	var links []string
	for _, file := range paths {
		info, err := os.Lstat(filepath.Join(c.from, file))
		if err != nil {
			return nil, err
		}
		if free, err := c.makeRoom(file); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		} else if free && info.Mode()&fs.ModeSymlink != 0 {
			links = append(links, file)
		} else if free && info.Mode().IsRegular() {
			if err := git.CopyFile(filepath.Join(c.from, file), filepath.Join(c.to, file), info.Mode().Perm()); err != nil {
				return nil, err
			}
			made = append(made, file)
		}
	}
	for _, link := range links { // last, when all is there that they may lead to
		if err := c.copyLink(ctx, link); err != nil {
			return nil, err
		}
		if info, err := os.Lstat(filepath.Join(c.to, link)); err == nil && info.IsDir() {
			made = append(made, link+"/")
		} else if err == nil {
			made = append(made, link)
		}
	}
	return made, nil
}

// makeRoom makes the folders on the way to a file, as private as the originals, and reports whether its place is free.
func (c copier) makeRoom(file string) (free bool, err error) {
	for i, letter := range file {
		if letter != '/' {
			continue
		}
		dir := filepath.Join(c.to, file[:i])
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() { // a link could lead anywhere
			return false, nil
		} else if err == nil {
			continue
		}
		original, err := os.Stat(filepath.Join(c.from, file[:i]))
		if err == nil {
			err = os.Mkdir(dir, original.Mode().Perm()|0o700)
		}
		if err != nil {
			return false, err
		}
	}
	return !exists(filepath.Join(c.to, file)), nil
}

func (c copier) copyLink(ctx context.Context, link string) error {
	source, to := filepath.Join(c.from, link), filepath.Join(c.to, link)
	target := project.Resolve(c.p.home, source)
	if within := strings.TrimPrefix(target, c.from); confine.Within(target, c.from) && exists(c.to+within) {
		relative, err := filepath.Rel(path.Dir("/"+link), cmp.Or(within, "/"))
		return cmp.Or(err, os.Symlink(relative, to))
	}
	info, err := os.Stat(target)
	endless := slices.ContainsFunc(append([]string{c.from, c.to}, c.above...), func(dir string) bool { return confine.Within(dir, target) })
	switch {
	case err == nil && info.Mode().IsRegular():
		return git.CopyFile(target, to, info.Mode().Perm())
	case err != nil || !info.IsDir() || endless:
		c.say("%s is not copied: it is a link to nothing that can be", source)
		return nil
	}
	var files []string
	err = fs.WalkDir(os.DirFS(target), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	if err = cmp.Or(err, os.Mkdir(to, info.Mode().Perm()|0o700)); err == nil {
		_, err = copier{c.p, target, to, append(slices.Clone(c.above), c.from), c.say}.copyAll(ctx, files)
	}
	return err
}
