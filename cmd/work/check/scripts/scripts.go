// Package scripts tells, from its words alone, which files, make targets and packages' scripts a script for sh runs.
package scripts

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"ragtime/cmd/repo/git"
)

// A Part is a file, or a make target or a package's script in one.
type Part struct {
	File string
	Name string // "" for the whole file
}

func (p Part) String() string {
	if p.Name == "" {
		return p.File
	}
	return p.Name + " in " + p.File
}

// Reader returns a function that gives the text of a tree's file, or "" if it has none. It adds its errors to err.
func Reader(ctx context.Context, repo git.Repo, tree string, err *error) func(file string) string {
	texts := map[string]string{}
	return func(file string) string {
		if _, known := texts[file]; !known && !strings.HasPrefix(file, "../") {
			var text strings.Builder
			if unread := repo.ReadFile(ctx, &text, tree, file); !git.Exited(unread, 128) { // which is for a file that is not there
				*err = errors.Join(*err, unread)
			}
			texts[file] = text.String()
		}
		return texts[file]
	}
}

// Files returns those that a script runs directly from the folder dir.
func Files(script, dir string) (files []string) {
	f := NewFinder(func(string) string { return "" })
	f.Script(script, dir)
	for p := range f.Found {
		files = append(files, p.File)
	}
	return files
}

// Inputs returns what a script depends on in a commit, as far as its words show: the files that it names in any way, and the make
// targets and packages' scripts that it runs, with the files that those name. Each comes with a text that changes when it does.
func Inputs(ctx context.Context, repo git.Repo, commit string, files map[string]git.Entry, script, dir string) (inputs map[string]string, err error) {
	read := Reader(ctx, repo, commit, &err)
	f := NewFinder(func(file string) string {
		if !files[file].IsFile() {
			return ""
		}
		return read(file)
	})
	f.everyWord = true
	f.Script(script, dir)
	inputs = map[string]string{}
	for p, text := range f.Found {
		if p.Name != "" {
			inputs[p.String()] = text
		} else if files[p.File].Exists() {
			inputs[p.File] = fmt.Sprint(files[p.File])
		} else if strings.Contains(path.Base(p.File), "*.") { // a bare * would take in the sources
			for file, entry := range files {
				if matched, _ := path.Match(p.File, file); matched {
					inputs[file] = fmt.Sprint(entry)
				}
			}
		}
	}
	return inputs, err
}
