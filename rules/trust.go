package rules

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"ragtime/rules/yamlfile"
)

func whyOutdated(path string, onDisk *file) error {
	what := "the change"
	if onDisk == nil {
		what = "deleting it"
	} else if onDisk.err != nil {
		return onDisk.err
	}
	return held{&yamlfile.Error{File: path, Line: 1, Cause: fmt.Sprintf("%s %v; until then the trusted version runs", what, ErrUntrusted)}}
}

// Trust puts a project's rules and team file in force as they are now. digest is that of the content
// that the user was asked about.
func (e *Engine) Trust(root, digest string) error {
	return e.change(func() error {
		p, err := e.use(root)
		if err != nil {
			return err
		}
		if p.scan(e.disk, e.builtIn.modules); p.digest() != digest {
			return fmt.Errorf("%s changed just now: look at it, and run `rt trust` again", filepath.Join(p.dir, projectDir))
		}
		next := folder{dir: p.kept.dir}
		next.fill(rulesIn(p.content), e.builtIn.modules)
		for _, f := range next.files {
			if old := p.kept.find(f.path); f.err != nil && old != nil && old.err == nil {
				return fmt.Errorf("%w; mend that first, since it would replace a trusted rule that works", f.err)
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

// Move gives a project the trust and the tables that it had under a former root.
func (e *Engine) Move(former, root string) error {
	e.mu.Lock()
	trusted, err := e.ledger.trusted(former)
	known := trusted != nil || slices.Contains(slices.Collect(maps.Values(e.ledger.Tables)), former)
	e.mu.Unlock()
	if err != nil || !known {
		return err
	}
	return e.change(func() error {
		e.projects = slices.DeleteFunc(e.projects, func(p *project) bool { return p.root == former })
		p, err := e.use(root)
		if err == nil && p.trusted == nil {
			err = e.setTrust(p, trusted)
		}
		if err != nil {
			return err
		}
		for table, owner := range e.ledger.Tables {
			if owner == former {
				e.ledger.Tables[table] = root
			}
		}
		return cmp.Or(e.ledger.save(), e.ledger.trust(former, nil))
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
// wraps fs.ErrNotExist if there is no such file, and ErrUntrusted if it awaits trust.
func (e *Engine) TeamFile(root string) ([]byte, error) {
	p := e.Inspect(root)
	switch path := filepath.Join(p.Dir, teamFile); {
	case p.Misnamed != nil:
		return nil, p.Misnamed
	case p.Content[teamFile] == nil:
		_, err := e.disk.read(path)
		return nil, cmp.Or(err, fs.ErrNotExist)
	case slices.Contains(p.Changed, teamFile):
		return nil, fmt.Errorf("%s starts programs, so it %w: read the files in %s first", path, ErrUntrusted, filepath.Dir(path))
	default:
		return p.Content[teamFile], nil
	}
}
