package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
)

// Where a project keeps its files, under its root.
const (
	projectDir = ".ragtime"
	rulesDir   = ".ragtime/rules"
	teamFile   = ".ragtime/team.yaml"
)

// These are a home's, and no project's.
const configFile, homeLock = "config.yaml", "server.lock"

// maxProjects is how many projects are followed before the oldest that has no files is dropped, until
// its next use. Every repository that a command is run in would otherwise be watched for good.
const maxProjects = 128

// ProjectRules returns the folder of a project's rules.
func ProjectRules(root string) string { return filepath.Join(root, rulesDir) }

// Project describes a project in use.
type Project struct {
	Root string `json:"root"`
	// Dir is the checkout whose files count.
	Dir string `json:"dir"`
	// Trusted reports whether the files are as they were when trust was given. It holds if there never were any.
	Trusted bool `json:"trusted"`
	// Digest stands for the content of all the files.
	Digest string `json:"digest"`
	// Files are those that trust covers, and Changed those that are new, changed or gone since it was
	// given. Both are relative to Dir.
	Files   []string `json:"files"`
	Changed []string `json:"changed"`
	// Misnamed says that a file which was meant to have settings, or a folder of rules, is not read.
	Misnamed error `json:"-"`
	// ScriptsOff reports whether a rule has scripts that do not run for want of trust.
	ScriptsOff bool `json:"scripts_off"`
	// Content holds the bytes of Files that Digest stands for.
	Content map[string][]byte `json:"-"`
	// TrustedContent holds the files as they were when trust was given.
	TrustedContent map[string][]byte `json:"-"`
}

type project struct {
	root string
	dir  string // the checkout whose files count
	// These are by path under dir.
	content  content // as on disk
	trusted  content // as when trust was given
	misnamed error
	// kept is the trusted version of each rule file, whatever has become of it on disk. changes is
	// the files that differ from that, and fresh those of them that have no trusted version.
	kept, changes, fresh folder
}

// scan decides which version of each of a project's rule files runs. A change that awaits trust
// takes nothing out of force, or whoever can write in the project could switch off its guards.
func (p *project) scan(d disk, builtIn *rulefile.Modules) {
	if _, err := d.locate(p.dir); err != nil {
		p.dir = p.root // that checkout has gone
	}
	dir := ProjectRules(p.dir)
	onDisk := d.list(dir)
	p.content = content{}
	for _, name := range onDisk.names() {
		p.content[filepath.Join(rulesDir, name)] = onDisk.texts[name]
	}
	if team, err := d.read(filepath.Join(p.dir, teamFile)); !errors.Is(err, fs.ErrNotExist) {
		p.content[teamFile] = team
	}
	p.misnamed = nil
	if folder, err := d.locate(filepath.Join(p.dir, projectDir)); err == nil {
		p.misnamed = errors.Join(yamlfile.Misnamed(filepath.Join(folder, filepath.Base(teamFile))),
			yamlfile.MisnamedFolder(filepath.Join(folder, filepath.Base(rulesDir))), misplacedConfig(d, folder))
	}
	if _, exists := p.content[teamFile]; !exists && p.misnamed == nil {
		p.misnamed = misplacedTeamFile(d, p.dir)
	}
	for _, f := range []*folder{&p.kept, &p.changes} {
		f.origin, f.project, f.dir, f.untrusted = FromProject, p.root, dir, f != &p.kept
	}
	p.kept.fill(rulesIn(p.trusted), builtIn)
	maps.DeleteFunc(onDisk.texts, func(name string, _ []byte) bool { return !p.changed(filepath.Join(rulesDir, name)) })
	p.changes.fill(onDisk, builtIn)

	p.kept.outdated = map[*file]error{}
	for _, f := range p.kept.files {
		if p.changed(filepath.Join(rulesDir, filepath.Base(f.path))) {
			p.kept.outdated[f] = whyOutdated(f.path, p.changes.find(f.path))
		}
	}
	p.fresh = p.changes
	p.fresh.files = slices.DeleteFunc(slices.Clone(p.changes.files), func(f *file) bool { return p.kept.find(f.path) != nil })
}

// misplacedTeamFile looks for a team file that has missed its folder.
func misplacedTeamFile(d disk, dir string) error {
	for _, name := range []string{".Ragtime/team.yaml", "ragtime/team.yaml", ".ragtime.yaml", ".ragtime.yml"} {
		if _, err := d.read(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s is not read: a team file must be %s", filepath.Join(dir, name), teamFile)
		}
	}
	return nil
}

// misplacedConfig looks for the user's own settings in a project's folder. They are in their place if that is a home
// too, or if the home links to them, as in a repository of dotfiles.
func misplacedConfig(d disk, folder string) error {
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	path, own := filepath.Join(folder, configFile), filepath.Join(filepath.Dir(d.mount), configFile)
	if !exists(path) || exists(filepath.Join(folder, homeLock)) {
		return nil
	}
	if read, _ := d.locate(own); read == path {
		return nil
	}
	return fmt.Errorf("%s is not read: move the project's settings to %s beside it, and your own to %s", path, filepath.Base(teamFile), own)
}

// rulesIn picks the rule files and modules out of a project's files.
func rulesIn(c content) listing {
	l := listing{texts: content{}}
	for name, data := range c {
		if filepath.Dir(name) == rulesDir {
			l.texts[filepath.Base(name)] = data
		}
	}
	return l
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
	d := Project{Misnamed: p.misnamed, Root: p.root, Dir: p.dir, Digest: p.digest(), Files: slices.Sorted(maps.Keys(p.content)), Content: p.content, TrustedContent: p.trusted}
	for _, name := range slices.Concat(d.Files, slices.Sorted(maps.Keys(p.trusted))) {
		if p.changed(name) && !slices.Contains(d.Changed, name) {
			d.Changed = append(d.Changed, name)
		}
	}
	d.ScriptsOff = slices.ContainsFunc(p.fresh.files, func(f *file) bool { return f.rule != nil && f.rule.HasActions })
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

// UseFrom is Use, and takes the project's files from the checkout at dir from now on. Trust is in
// their content, so it holds in every checkout that has the same.
func (e *Engine) UseFrom(root, dir string) {
	if p, _ := e.project(root); root == "" || p.Dir == dir {
		return
	}
	e.changeProject(root, func(p *project) error {
		if p.dir, e.ledger.Checkouts[root] = dir, dir; dir == root {
			delete(e.ledger.Checkouts, root)
		}
		return e.ledger.save()
	})
}

// Inspect puts a project in use, and describes its files as they are now.
func (e *Engine) Inspect(root string) Project {
	e.changeProject(root, func(*project) error { return nil })
	p, _ := e.project(root)
	return p
}

// changeProject reloads whether or not f can store what it does.
func (e *Engine) changeProject(root string, f func(*project) error) {
	_ = e.change(func() error {
		p, err := e.use(root)
		if err == nil {
			err = f(p)
		}
		if err != nil {
			e.world.Log.Error("cannot keep track of a project", "root", root, "error", err)
		}
		return nil
	})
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
	p := &project{root: root, dir: cmp.Or(e.ledger.Checkouts[root], root), trusted: trusted}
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

// EverTrusted lists the projects that have been given trust, in use or not.
func (e *Engine) EverTrusted() (roots []string, err error) {
	blobs, err := e.score.Blobs(trustBlob)
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		roots = append(roots, strings.TrimPrefix(name, trustBlob))
	}
	return roots, err
}

// Projects describes the projects in use. The caller must not change the result.
func (e *Engine) Projects() []Project { return e.loaded.Load().projects }
