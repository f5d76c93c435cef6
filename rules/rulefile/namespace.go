package rulefile

import (
	"encoding/json"
	"fmt"
	"sort"

	"ragtime/rules/lib"
	"ragtime/rules/starjson"
	"ragtime/score"
)

type namespaceSpec struct {
	Root   string `yaml:"root"`
	Doc    string `yaml:"doc"`
	Source string `yaml:"source"`
	Table  string `yaml:"table"`
	DynKey *struct {
		Source string `yaml:"source"`
		Field  string `yaml:"field"`
	} `yaml:"dyn_key"`
	TextField string    `yaml:"text_field"`
	Dirs      []dirSpec `yaml:"dirs"`
	Files     []struct {
		Name   string `yaml:"name"`
		Source string `yaml:"source"`
	} `yaml:"files"`
	Badge *struct {
		Table  string         `yaml:"table"`
		Field  string         `yaml:"field"`
		Filter map[string]any `yaml:"filter"`
	} `yaml:"badge"`

	// With no dirs, the root itself is the directory.
	Filter   map[string]any `yaml:"filter"`
	Writable bool           `yaml:"writable"`
}

type dirSpec struct {
	Name     string         `yaml:"name"`
	Filter   map[string]any `yaml:"filter"`
	Writable bool           `yaml:"writable"`
}

func (r *Rule) namespace(s namespaceSpec, at Path) (n score.Namespace, err error) {
	n = score.Namespace{Root: s.Root, Rule: r.Name, Doc: s.Doc, Source: s.Source, Table: s.Table, TextField: s.TextField}
	if s.DynKey != nil {
		n.DynKey = &score.DynKey{Source: s.DynKey.Source, Field: s.DynKey.Field}
	}
	for _, f := range s.Files {
		n.Files = append(n.Files, score.File{Name: f.Name, Source: f.Source})
	}
	if s.Badge != nil {
		shown, err := r.dir(dirSpec{Filter: s.Badge.Filter}, at.Key("badge"))
		if err != nil {
			return n, err
		}
		if s.Badge.Table == "" || s.Badge.Field == "" {
			return n, r.Errorf(at.Key("badge"), "a badge needs a table, and the field that holds a session's shell id")
		}
		n.Badge = &score.Badge{Table: s.Badge.Table, Field: s.Badge.Field, Filter: shown.Filter}
	}
	rootIsDir := s.Filter != nil || s.Writable
	switch {
	case rootIsDir && len(s.Dirs) > 0:
		return n, r.Errorf(at.Key("dirs"), "with `dirs`, `filter` and `writable` belong to each directory, not to the root")
	case rootIsDir || s.Table != "" && len(s.Dirs) == 0:
		dir, err := r.dir(dirSpec{Filter: s.Filter, Writable: s.Writable}, at)
		if err != nil {
			return n, err
		}
		n.Dirs = []score.Dir{dir}
	case len(s.Dirs) > 0:
		if n.Dirs, err = each(s.Dirs, at.Key("dirs"), r.dir); err != nil {
			return n, err
		}
	}
	if err := r.validate(n, at); err != nil {
		return n, err
	}
	return n, r.checkDistinct(n.Dirs, at.Key("dirs"))
}

// checkDistinct refuses two directories that show the same records, since a move between them would change nothing.
func (r *Rule) checkDistinct(dirs []score.Dir, at Path) error {
	names := map[string]string{}
	for i, dir := range dirs {
		filter, _ := json.Marshal(dir.Filter) // it came from JSON
		if len(dir.Filter) == 0 {
			filter = nil
		}
		if other, taken := names[string(filter)]; taken {
			return r.Errorf(at.Item(i), "%s/ would show the same records as %s/: give each its own filter, such as {status: %s}", dir.Name, other, dir.Name)
		}
		names[string(filter)] = dir.Name
	}
	return nil
}

// validate puts a namespace's mistake on the line of the directory that has it, if one does.
func (r *Rule) validate(n score.Namespace, at Path) error {
	err := n.Validate()
	if err == nil {
		return nil
	}
	dirs := n.Dirs
	n.Dirs = []score.Dir{{Name: "any"}}
	if len(dirs) > 0 && n.Validate() == nil {
		good := sort.Search(len(dirs), func(i int) bool {
			n.Dirs = dirs[:i+1]
			return n.Validate() != nil
		})
		at = at.Key("dirs").Item(good)
	}
	return r.Errorf(at, "%v", err)
}

func (r *Rule) dir(s dirSpec, at Path) (score.Dir, error) {
	dir := score.Dir{Name: s.Name, Writable: s.Writable}
	where, err := Object(s.Filter)
	if err == nil {
		dir.Filter, err = lib.Filter(where)
	}
	if err != nil {
		return dir, r.Errorf(at.Key("filter"), "filter: %v", err)
	}
	return dir, nil
}

// Object turns a YAML mapping into a JSON object.
func Object(mapping map[string]any) (score.Object, error) {
	normal, err := starjson.Normalize(mapping)
	if err != nil {
		return nil, fmt.Errorf("this cannot be JSON: %w", err)
	}
	object, _ := normal.(map[string]any)
	return object, nil
}
