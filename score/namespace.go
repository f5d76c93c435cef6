package score

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"ragtime/score/store"
)

// Namespace is a top-level entry of the tree, as a rule declares it.
type Namespace struct {
	Root string
	Rule string // the rule that declares it
	Doc  string // its part of the guide

	// Source makes the root itself a file, served by the source of this name.
	Source string

	Table     string
	DynKey    *DynKey
	TextField string // the field that plain text is stored in
	Dirs      []Dir  // a single one with no name makes the root itself the directory
	Files     []File // beside Dirs, so under each scope if there is a DynKey
	Badge     *Badge
}

// Badge selects the record that is shown as a session's task: one that matches, and has its shell id in Field.
type Badge struct {
	Table, Field string
	Filter       Filter
}

// DynKey gives a namespace one subdirectory for each name that a source lists.
type DynKey struct {
	Source string
	Field  string // the field of a record that holds the name
}

// Dir is a directory that shows the records that match a filter.
type Dir struct {
	Name     string
	Filter   Filter
	Writable bool
}

// File is a file that a named source serves.
type File struct {
	Name   string
	Source string
}

// Validate says what is wrong with a declaration.
func (n Namespace) Validate() error {
	if err := checkEntryName("root", n.Root); err != nil {
		return err
	}
	switch {
	case n.Source != "" && (len(n.Dirs)+len(n.Files) > 0 || n.DynKey != nil || n.Table != ""):
		return fmt.Errorf("%s is a file, since it has a source: it can have no table, dirs, files or dyn_key", n.Root)
	case n.Source == "" && len(n.Dirs)+len(n.Files) == 0:
		return fmt.Errorf("%s has nothing in it: give it dirs, files or a source", n.Root)
	case n.DynKey != nil && n.DynKey.Source == "":
		return errors.New("dyn_key needs a source")
	}
	if err := n.validateEntries(); err != nil || len(n.Dirs) == 0 {
		return err
	}
	if err := store.CheckName("table", n.Table); err != nil {
		return err
	}
	if n.DynKey != nil {
		if err := checkSettable("dyn_key field", n.DynKey.Field); err != nil {
			return err
		}
	}
	if n.TextField != "" {
		return checkSettable("text_field", n.TextField)
	}
	return nil
}

func (n Namespace) validateEntries() error {
	var names []string
	for _, d := range n.Dirs {
		if err := d.Filter.Check(); err != nil {
			return err
		}
		if d.Name != "" || len(n.Dirs) > 1 {
			names = append(names, d.Name)
		}
	}
	for _, f := range n.Files {
		if f.Source == "" {
			return fmt.Errorf("file %q needs a source", f.Name)
		}
		names = append(names, f.Name)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if err := checkEntryName("directory or file", name); err != nil {
			return err
		}
		if seen[name] {
			return fmt.Errorf("%s/%s is declared twice", n.Root, name)
		}
		seen[name] = true
	}
	return nil
}

func checkEntryName(kind, name string) error {
	if name == "" || name[0] == '.' || len(name) > maxName ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }) {
		return fmt.Errorf("invalid %s name %q: use one path element with no leading dot", kind, name)
	}
	return nil
}

func checkSettable(kind, field string) error {
	if field == store.FieldID || field == store.FieldVersion {
		return fmt.Errorf("%s cannot be %s, which the store sets", kind, field)
	}
	return store.CheckName(kind, field)
}

// filter returns what a record must match to show in a directory in a scope.
func (n *Namespace) filter(d *Dir, scope string) Filter {
	if n.DynKey == nil {
		return d.Filter
	}
	return narrow(d.Filter, Filter{n.DynKey.Field: scope})
}
