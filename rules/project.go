package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// Where a project keeps its files, under its root.
const (
	projectDir = ".ragtime"
	rulesDir   = ".ragtime/rules"
	teamFile   = ".ragtime/team.yaml"
)

// maxProjects is how many projects are followed before the oldest that has no files is dropped, until
// its next use. Every repository that a command is run in would otherwise be watched for good.
const maxProjects = 128

// ProjectRules returns the folder of a project's rules.
func ProjectRules(root string) string { return filepath.Join(root, rulesDir) }

// Project describes a project in use.
type Project struct {
	Root string `json:"root"`
	// Trusted reports whether the files are as they were when trust was given. It holds if there never were any.
	Trusted bool `json:"trusted"`
	// Digest stands for the content of all the files.
	Digest string `json:"digest"`
	// Files are those that trust covers, and Changed those that are new, changed or gone since it was
	// given. Both are relative to Root.
	Files   []string `json:"files"`
	Changed []string `json:"changed"`
	// Content holds the bytes of Files that Digest stands for.
	Content map[string][]byte `json:"-"`
}

// content is the bytes of a project's files, by their path under its root.
type content map[string][]byte

type project struct {
	root    string
	disk    folder
	content content // as on disk
	trusted content // as when trust was given
	// What runs is the trusted version of each rule file, whatever has become of it on disk, and
	// confined, the files that have no such version.
	kept, fresh folder
}

func (p *project) scan(r reader) {
	r.scan(&p.disk)
	p.content = content{}
	for _, f := range p.disk.files {
		p.content[p.nameOf(f)] = f.data
	}
	for name, data := range p.disk.modules.Texts {
		p.content[filepath.Join(rulesDir, name)] = data
	}
	if team, err := r.read(filepath.Join(p.root, teamFile)); !errors.Is(err, fs.ErrNotExist) {
		p.content[teamFile] = team
	}
	p.divide(r)
}

func (p *project) nameOf(f *file) string {
	name, _ := filepath.Rel(p.root, f.path) // it is under the root
	return name
}

// changed reports whether a file is new, altered or gone since trust was given.
func (p *project) changed(name string) bool {
	now, exists := p.content[name]
	then, existed := p.trusted[name]
	return exists != existed || !bytes.Equal(now, then)
}

func (p *project) digest() string {
	hashes := map[string]string{}
	for name, data := range p.content {
		hashes[name] = hash(data)
	}
	return hash(fmt.Appendf(nil, "%q", hashes)) // fmt sorts the keys
}

func (p *project) describe() Project {
	d := Project{Root: p.root, Digest: p.digest(), Files: slices.Sorted(maps.Keys(p.content)), Content: p.content}
	for _, name := range slices.Concat(d.Files, slices.Sorted(maps.Keys(p.trusted))) {
		if p.changed(name) && !slices.Contains(d.Changed, name) {
			d.Changed = append(d.Changed, name)
		}
	}
	d.Trusted = len(d.Changed) == 0
	return d
}

// Use loads a project's rules, and follows them from now on. It is cheap for a project that is
// already in use, and does nothing for "". A rule must not cause a call to it.
func (e *Engine) Use(root string) {
	if _, known := e.project(root); !known && root != "" {
		e.Inspect(root)
	}
}

// Inspect puts a project in use, and describes its files as they are now.
func (e *Engine) Inspect(root string) Project {
	if err := e.change(func() error {
		_, err := e.use(root)
		return err
	}); err != nil {
		e.world.Log.Error("a project's rules are not loaded", "error", err)
	}
	p, _ := e.project(root)
	return p
}

func (e *Engine) use(root string) (*project, error) {
	if i := slices.IndexFunc(e.projects, func(p *project) bool { return p.root == root }); i >= 0 {
		return e.projects[i], nil
	}
	trusted, err := e.ledger.trusted(root)
	if err != nil {
		return nil, err
	}
	if len(e.projects) >= maxProjects {
		if i := slices.IndexFunc(e.projects, func(p *project) bool { return len(p.content)+len(p.trusted) == 0 }); i >= 0 {
			e.projects = slices.Delete(e.projects, i, i+1)
		}
	}
	p := &project{root: root, trusted: trusted, disk: folder{dir: ProjectRules(root)}}
	e.projects = append(e.projects, p)
	return p, nil
}

func (e *Engine) project(root string) (Project, bool) {
	for _, p := range e.Projects() {
		if p.Root == root {
			return p, true
		}
	}
	return Project{}, false
}

// Projects describes the projects in use. The caller must not change the result.
func (e *Engine) Projects() []Project { return e.view.Load().projects }
