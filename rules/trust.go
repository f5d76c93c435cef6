package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
)

// divide decides which version of each of a project's rule files runs. A change that awaits trust
// takes nothing out of force, or whoever can write in the project could switch off its guards.
func (p *project) divide(r reader) {
	before := p.kept
	p.kept = folder{origin: FromProject, project: p.root, trusted: true, outdated: map[*file]error{}}
	p.fresh = folder{origin: FromProject, project: p.root}
	for _, f := range p.disk.files {
		if _, trusted := p.trusted[p.nameOf(f)]; !trusted {
			p.fresh.files = append(p.fresh.files, f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.trusted)) {
		if name == teamFile {
			continue
		}
		path := filepath.Join(p.root, name)
		onDisk := p.disk.find(path)
		if !p.changed(name) {
			p.kept.files = append(p.kept.files, onDisk)
			continue
		}
		f := before.find(path)
		if f == nil || !bytes.Equal(f.data, p.trusted[name]) {
			f = r.compile(path, p.trusted[name])
		}
		p.kept.files, p.kept.outdated[f] = append(p.kept.files, f), whyOutdated(path, onDisk)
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
