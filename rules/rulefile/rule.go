// Package rulefile reads one rule from its YAML file: it checks every key, compiles the scripts, and
// reports each mistake as file:line: cause.
package rulefile

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
	"ragtime/score"
)

// Rule is a compiled rule file. It never changes.
type Rule struct {
	Name       string
	Doc        string
	Enabled    bool
	Priority   int
	Namespaces []score.Namespace
	Matches    []Match
	Scripts    []*Script
	HasActions bool // also when they were not compiled
	Tests      []Test
	File       *yamlfile.File
	Modules    *Modules // what it was compiled with
}

// spec is the file's layout. M is one match or a list of them.
type spec[M any] struct {
	Body  body `yaml:",inline"`
	Match M    `yaml:"match"`
}

type body struct {
	Name     string          `yaml:"name"`
	Doc      string          `yaml:"doc"`
	Enabled  *bool           `yaml:"enabled"`
	Priority int             `yaml:"priority"`
	VFS      []namespaceSpec `yaml:"vfs"`
	Actions  []actionSpec    `yaml:"actions"`
	Tests    []Test          `yaml:"tests"`
}

// Path leads to a key or an item of the file.
type Path []string

// Key returns the path of a key below p.
func (p Path) Key(keys ...string) Path { return slices.Concat(p, keys) }

// Item returns the path of an item in the list at p.
func (p Path) Item(i int) Path { return p.Key(strconv.Itoa(i)) }

// Parse compiles a rule file. Its errors are of type *yamlfile.Error.
func Parse(path string, data []byte, modules *Modules) (*Rule, error) {
	r, err := parse(path, data, modules)
	if err != nil {
		return nil, err
	}
	for _, s := range r.Scripts {
		if err := s.prepare(); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(r.checkWhole(), r.checkTests()); err != nil {
		return nil, err
	}
	return r, nil
}

// ParseSound is Parse for a file that is known to have no mistake, and that is only to be run. It leaves
// out the tests, which must come last, and compiles each script when it is first needed.
func ParseSound(path string, data []byte, modules *Modules) (*Rule, error) {
	if i := bytes.Index(data, []byte("\ntests:")); i >= 0 {
		data = data[:i+1]
	}
	return parse(path, data, modules)
}

func parse(path string, data []byte, modules *Modules) (*Rule, error) {
	file, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	b, matches, err := decode(file)
	if err != nil {
		return nil, err
	}
	r, err := declare(file, b)
	if err != nil {
		return nil, err
	}
	r.Doc, r.Tests, r.Modules = strings.TrimSpace(b.Doc), b.Tests, modules
	for _, m := range matches {
		if err := r.addMatch(m); err != nil {
			return nil, err
		}
	}
	if r.Scripts, err = each(b.Actions, Path{"actions"}, r.script); err != nil {
		return nil, err
	}
	return r, nil
}

// ParseNamespaces reads no more of a rule than its namespaces, and those without their docs. It
// compiles no script and no glob. maxSize bounds the file with its aliases written out.
func ParseNamespaces(path string, data []byte, maxSize int) (*Rule, error) {
	file, err := yamlfile.ParseWithin(path, data, maxSize)
	if err != nil {
		return nil, err
	}
	b, _, err := decode(file)
	if err != nil {
		return nil, err
	}
	for i := range b.VFS {
		b.VFS[i].Doc = ""
	}
	return declare(file, b)
}

func declare(file *yamlfile.File, b body) (r *Rule, err error) {
	r = &Rule{
		Name:       cmp.Or(b.Name, DefaultName(file.Name)),
		Enabled:    b.Enabled == nil || *b.Enabled,
		Priority:   b.Priority,
		HasActions: len(b.Actions) > 0,
		File:       file,
	}
	if strings.ContainsFunc(r.Name, unicode.IsControl) {
		return nil, r.Errorf(Path{"name"}, "a name is one line of printable text")
	}
	if r.Namespaces, err = each(b.VFS, Path{"vfs"}, r.namespace); err != nil {
		return nil, err
	}
	return r, nil
}

// DefaultName is the name of a rule whose file gives none.
func DefaultName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func decode(file *yamlfile.File) (body, []matchSpec, error) {
	if file.IsList("match") {
		var s spec[[]matchSpec]
		err := file.Decode(&s)
		for i := range s.Match {
			s.Match[i].at = Path{"match"}.Item(i)
		}
		return s.Body, s.Match, err
	}
	var s spec[*matchSpec]
	if err := file.Decode(&s); err != nil || s.Match == nil {
		return s.Body, nil, err
	}
	s.Match.at = Path{"match"}
	return s.Body, []matchSpec{*s.Match}, nil
}

func each[S, T any](specs []S, at Path, convert func(S, Path) (T, error)) ([]T, error) {
	converted := make([]T, len(specs))
	for i, s := range specs {
		var err error
		if converted[i], err = convert(s, at.Item(i)); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// checkWhole finds the files that are well formed but could never do anything.
func (r *Rule) checkWhole() error {
	switch {
	case len(r.Scripts) > 0 && len(r.Matches) == 0:
		return r.Errorf(Path{"actions"}, "these actions would never run: add a `match` with an `event`")
	case len(r.Matches) > 0 && len(r.Scripts) == 0:
		return r.Errorf(Path{"match"}, "nothing is done on a match: add `actions`, or remove `match`")
	case r.Enabled && r.Doc == "" && len(r.Namespaces)+len(r.Scripts)+len(r.Tests) == 0:
		return r.Errorf(nil, "the file holds no rule: it needs `vfs`, or `match` and `actions`")
	}
	return nil
}

// Errorf reports a mistake at a place in the rule's file.
func (r *Rule) Errorf(at Path, format string, args ...any) error {
	return r.File.Errorf(at, format, args...)
}

// Events lists the types of event that the rule's scripts may run on.
func (r *Rule) Events() []string {
	events := []string{}
	for _, m := range r.Matches {
		for _, event := range m.Events {
			if !slices.Contains(events, event) {
				events = append(events, event)
			}
		}
	}
	return events
}

// Tables lists the tables that the rule declares, matches or names in a script.
func (r *Rule) Tables() []string {
	var tables []string
	for _, n := range r.Namespaces {
		tables = append(tables, n.Table)
	}
	for _, m := range r.Matches {
		tables = append(tables, m.table...)
	}
	for _, s := range r.Scripts {
		if s.prepare() == nil {
			tables = append(tables, s.tables...)
		}
	}
	return tables
}

// Closeness is how much a rule has to do with a namespace.
type Closeness int

// The degrees of closeness.
const (
	Unrelated Closeness = iota
	UsesTable
	MatchesRecords
	MatchesFiles
	Declares
)

// Closest returns the first of the namespaces with no Source that the rule has most to do with, or nil.
// It judges by the names that the rule spells out.
func (r *Rule) Closest(namespaces []score.Namespace) (closest *score.Namespace, most Closeness) {
	for i, n := range namespaces {
		if closeness := r.closeness(n); n.Source == "" && closeness > most {
			closest, most = &namespaces[i], closeness
		}
	}
	if most > UsesTable { // to learn that, its scripts would have to be compiled
		return closest, most
	}
	tables := r.Tables()
	for i, n := range namespaces {
		if n.Source == "" && n.Table != "" && slices.Contains(tables, n.Table) {
			return &namespaces[i], UsesTable
		}
	}
	return nil, Unrelated
}

func (r *Rule) closeness(n score.Namespace) Closeness {
	under := func(glob string) bool { return strings.HasPrefix(glob, n.Root+"/") }
	names := func(m Match) bool { return slices.Contains(m.table, n.Table) || slices.ContainsFunc(m.path, under) }
	switch {
	case slices.ContainsFunc(r.Namespaces, func(own score.Namespace) bool { return own.Root == n.Root }):
		return Declares
	case slices.ContainsFunc(r.Matches, func(m Match) bool { return names(m) && slices.ContainsFunc(m.Events, lib.IsFileEvent) }):
		return MatchesFiles
	case slices.ContainsFunc(r.Matches, names):
		return MatchesRecords
	}
	return Unrelated
}
