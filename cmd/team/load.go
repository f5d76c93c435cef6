package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/rules"
	"ragtime/rules/yamlfile"
)

// load reads the team in a file, or with none named, that of the caller's project. The file's path is absolute.
func load(ctx context.Context, a *app.App, by work.Caller, named string) (t *team, file File, err error) {
	dir, folder := by.Cwd, filepath.Dir(named)
	own := named == "" || named == filepath.Join(filepath.Dir(folder), work.TeamFile)
	if named != "" && (own || project.Of(a.Home, dir) == "") {
		dir = folder
	}
	if t, err = teamAt(ctx, a, by, dir); err != nil {
		return nil, file, err
	}
	if t.by.Cwd = dir; own {
		file, err = t.loadTrusted()
	} else {
		file, err = t.loadFile(named) // the user named it, as they might a script
		file.named = named
	}
	return t, file, err
}

// teamFile is the path of the project's own, or where it would be.
func (t *team) teamFile() string {
	return filepath.Join(cmp.Or(t.place.Files(t.Home), t.place.Dir()), work.TeamFile)
}

func (t *team) loadTrusted() (File, error) {
	path := t.teamFile()
	data, err := t.Rules.TeamFile(t.place.Root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, fmt.Errorf("there is no %s: `rt init` writes one that suits this project", path)
	case errors.Is(err, rules.ErrUntrusted):
		// Mending a mistake would only ask for trust again.
		if _, mistake := t.loadFile(path); mistake != nil {
			return File{}, mistake
		}
	}
	if err != nil {
		return File{}, err
	}
	return Parse(path, data, t)
}

func (t *team) loadFile(path string) (File, error) {
	resolved := project.Resolve(t.Home, path)
	if resolved == "" {
		return File{}, fmt.Errorf("there is no team file %s", path)
	}
	data, err := yamlfile.Read(resolved)
	if err != nil {
		return File{}, err
	}
	return Parse(path, data, t)
}
