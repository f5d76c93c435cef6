package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"ragtime/rules/lib"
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
	// Trusted reports whether the files are as they were when trust was given. It holds if there are none.
	Trusted bool `json:"trusted"`
	// Digest stands for the content of all the files.
	Digest string `json:"digest"`
	// Files are those that trust covers, and Changed those that are new, changed or gone since it was
	// given. Both are relative to Root.
	Files   []string `json:"files"`
	Changed []string `json:"changed"`
	// Held names the rules that do not run for lack of trust.
	Held []string `json:"held"`
	// Content holds the bytes of Files that Digest stands for.
	Content map[string][]byte `json:"-"`
}

type project struct {
	folder
	content map[string][]byte
	hashes  fingerprints
}

// fingerprints are the hashes of a project's files, by their path under its root.
type fingerprints map[string]string

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (p *project) scan(r reader, l *ledger) {
	r.scan(&p.folder)
	p.content, p.hashes = map[string][]byte{}, fingerprints{}
	for _, f := range p.files {
		name, _ := filepath.Rel(p.project, f.path)
		p.content[name] = f.data
	}
	if team, err := r.read(filepath.Join(p.project, teamFile)); !errors.Is(err, fs.ErrNotExist) {
		p.content[teamFile] = team
	}
	for name, data := range p.content {
		p.hashes[name] = hash(data)
	}
	p.trusted = len(p.hashes) == 0 || maps.Equal(p.hashes, l.Trust[p.project])
}

func (p *project) digest() string { return hash(fmt.Appendf(nil, "%q", p.hashes)) } // fmt sorts the keys

func (p *project) describe(s *set, l *ledger) Project {
	d := Project{Root: p.project, Trusted: p.trusted, Digest: p.digest(), Files: slices.Sorted(maps.Keys(p.content)), Content: p.content}
	before := l.Trust[p.project]
	for _, name := range slices.Concat(d.Files, slices.Sorted(maps.Keys(before))) {
		if before[name] != p.hashes[name] && !slices.Contains(d.Changed, name) {
			d.Changed = append(d.Changed, name)
		}
	}
	for _, e := range s.entries {
		if e.project == p.project && e.isHeld() {
			d.Held = append(d.Held, e.name())
		}
	}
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
	_ = e.change(func() error {
		e.use(root)
		return nil
	})
	p, _ := e.project(root)
	return p
}

func (e *Engine) use(root string) *project {
	if i := slices.IndexFunc(e.projects, func(p *project) bool { return p.project == root }); i >= 0 {
		return e.projects[i]
	}
	if len(e.projects) >= maxProjects {
		if i := slices.IndexFunc(e.projects, func(p *project) bool { return len(p.content) == 0 }); i >= 0 {
			e.projects = slices.Delete(e.projects, i, i+1)
		}
	}
	p := &project{folder: folder{origin: FromProject, project: root, dir: ProjectRules(root)}}
	e.projects = append(e.projects, p)
	return p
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

// Trust lets a project's rules and team file run for as long as they stay as they are. digest is
// that of the content that the user was asked about.
func (e *Engine) Trust(root, digest string) error {
	return e.change(func() error {
		p := e.use(root)
		if p.scan(e.reader, e.ledger); p.digest() != digest {
			return fmt.Errorf("%s changed just now: look at it, and run `rt trust` again", filepath.Join(root, projectDir))
		}
		return e.ledger.trust(root, p.hashes)
	})
}

// Distrust takes trust back.
func (e *Engine) Distrust(root string) error {
	return e.change(func() error { return e.ledger.trust(root, nil) })
}

// TeamFile returns the very bytes of a project's .ragtime/team.yaml that the user trusts. The error
// wraps fs.ErrNotExist if there is no such file, and lib.ErrUntrusted if it awaits trust.
func (e *Engine) TeamFile(root string) ([]byte, error) {
	path := filepath.Join(root, teamFile)
	switch p := e.Inspect(root); {
	case p.Content[teamFile] == nil:
		_, err := e.reader.read(path)
		return nil, cmp.Or(err, fs.ErrNotExist)
	case !p.Trusted:
		return nil, fmt.Errorf("%s starts programs, so it %w: read the files in %s first", path, lib.ErrUntrusted, filepath.Dir(path))
	default:
		return p.Content[teamFile], nil
	}
}
