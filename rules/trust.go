package rules

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
)

// divide decides which version of each of a project's rule files runs. A change that awaits trust
// takes nothing out of force, or whoever can write in the project could switch off its guards.
func (p *project) divide(r reader) {
	texts := content{}
	for name, data := range p.trusted {
		if filepath.Dir(name) == rulesDir {
			texts[filepath.Base(name)] = data
		}
	}
	p.kept.origin, p.kept.project, p.kept.dir, p.kept.trusted, p.kept.outdated = FromProject, p.root, p.disk.dir, true, map[*file]error{}
	r.fill(&p.kept, texts, nil)
	for _, f := range p.kept.files {
		if p.changed(p.nameOf(f)) {
			p.kept.outdated[f] = whyOutdated(f.path, p.disk.find(f.path))
		}
	}
	p.fresh = folder{origin: FromProject, project: p.root, dir: p.disk.dir}
	for _, f := range p.disk.files {
		if _, trusted := p.trusted[p.nameOf(f)]; !trusted {
			p.fresh.files = append(p.fresh.files, f)
		}
	}
}

func whyOutdated(path string, onDisk *file) error {
	what := "the change"
	if onDisk == nil {
		what = "deleting it"
	} else if onDisk.err != nil {
		return onDisk.err
	}
	return held{&yamlfile.Error{File: path, Line: 1, Cause: fmt.Sprintf("%s %v; until then the trusted version runs", what, lib.ErrUntrusted)}}
}

// Trust puts a project's rules and team file in force as they are now. digest is that of the content
// that the user was asked about.
func (e *Engine) Trust(root, digest string) error {
	return e.change(func() error {
		p, err := e.use(root)
		if err != nil {
			return err
		}
		if p.scan(e.reader); p.digest() != digest {
			return fmt.Errorf("%s changed just now: look at it, and run `rt trust` again", filepath.Join(root, projectDir))
		}
		for _, f := range p.kept.files {
			if onDisk := p.disk.find(f.path); f.err == nil && onDisk != nil && onDisk.err != nil {
				return fmt.Errorf("%w; mend that first, since it would replace a trusted rule that works", onDisk.err)
			}
		}
		return e.setTrust(p, p.content)
	})
}

// Distrust takes trust back.
func (e *Engine) Distrust(root string) error {
	return e.change(func() error {
		p, err := e.use(root)
		if err != nil {
			return err
		}
		return e.setTrust(p, nil)
	})
}

func (e *Engine) setTrust(p *project, c content) error {
	err := e.ledger.trust(p.root, c)
	if err == nil {
		p.trusted = c
	}
	return err
}

// TeamFile returns the very bytes of a project's .ragtime/team.yaml that the user trusts. The error
// wraps fs.ErrNotExist if there is no such file, and lib.ErrUntrusted if it awaits trust.
func (e *Engine) TeamFile(root string) ([]byte, error) {
	path := filepath.Join(root, teamFile)
	switch p := e.Inspect(root); {
	case p.Content[teamFile] == nil:
		_, err := e.reader.read(path)
		return nil, cmp.Or(err, fs.ErrNotExist)
	case slices.Contains(p.Changed, teamFile):
		return nil, fmt.Errorf("%s starts programs, so it %w: read the files in %s first", path, lib.ErrUntrusted, filepath.Dir(path))
	default:
		return p.Content[teamFile], nil
	}
}
