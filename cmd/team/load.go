package team

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/rules"
	"ragtime/rules/yamlfile"
)

const fileName = project.Folder + "/team.yaml"

// load reads the team in a file, or with none named, that of the caller's project.
func load(call *command.Call, named string) (s *site, file File, err error) {
	path, dir := call.Caller.Abs(named), call.Caller.Cwd
	folder := filepath.Dir(path)
	own := named == "" || path == filepath.Join(filepath.Dir(folder), fileName)
	if named != "" && (own || project.Of(call.Home, dir) == "") {
		dir = folder
	}
	if s, err = siteAt(call, dir); err != nil {
		return nil, file, err
	}
	if own {
		file, err = s.loadTrusted()
	} else {
		file, err = s.loadFile(path, s) // the user named it, as they might a script
		file.named = path
	}
	return s, file, err
}

// teamFile is the path of the project's own, or where it would be.
func (s *site) teamFile() string {
	return filepath.Join(cmp.Or(s.place.Files(s.Home), s.place.Dir()), fileName)
}

func (s *site) loadTrusted() (File, error) {
	path := s.teamFile()
	data, err := s.App.Rules.TeamFile(s.root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, fmt.Errorf("there is no %s: `rt init` writes one that suits this project", path)
	case errors.Is(err, rules.ErrUntrusted):
		// Mending a mistake would only ask for trust again.
		if _, mistake := s.loadFile(path, s); mistake != nil {
			return File{}, mistake
		}
	}
	if err != nil {
		return File{}, err
	}
	return Parse(path, data, s)
}

func (s *site) loadFile(path string, machine Machine) (File, error) {
	resolved := project.Resolve(s.Home, path)
	if resolved == "" {
		return File{}, fmt.Errorf("there is no team file %s", path)
	}
	data, err := yamlfile.Read(resolved)
	if err != nil {
		return File{}, err
	}
	return Parse(path, data, machine)
}
