package score

import (
	"path"
	"slices"
	"strings"
)

const (
	extension     = ".json"
	pageExtension = ".md" // of a record's other name, under which it is Markdown
	maxName       = 255
)

// location is what a path means under the declarations. The directories that
// lead to it exist; a leaf in the last of them may not.
type location struct {
	path   string
	ns     *Namespace // nil at the top of the tree
	scope  string     // the dyn_key directory that it is, or is in
	dir    *Dir       // the directory of records that it is, or is in
	source *Source    // set for a served file
	leaf   string     // a name that no declaration explains

	temporary bool // the leaf has a record's name, but a scratch file holds it
}

func clean(p string) string { return strings.TrimPrefix(path.Clean("/"+p), "/") }

func (s *Score) locate(p string) (location, error) {
	t, p := s.tree.Load(), clean(p)
	var at location
	if p == "" {
		return at, nil
	}
	for name := range strings.SplitSeq(p, "/") {
		switch {
		case at.source != nil:
			return at, Errorf(NotDir, "%s is not a directory", at.path)
		case at.leaf != "":
			return at, s.missing(at)
		case len(name) > maxName:
			return at, Errorf(Invalid, "the name %.40q… is longer than %d bytes", name, maxName)
		}
		s.descend(t, &at, name)
	}
	at.temporary = at.isRecord() && s.scratch.get(at.path) != nil
	return at, nil
}

func (s *Score) descend(t *tree, at *location, name string) {
	atBase := at.ns != nil && (at.dir == nil || at.dir.Name == "")
	if at.path != "" {
		at.path += "/"
	}
	at.path += name
	found := false
	switch {
	case at.ns == nil:
		if at.ns = t.namespace(name); at.ns != nil && at.ns.Source != "" {
			at.source = s.source(at.ns.Source, "")
			found = at.source != nil
		} else {
			found = at.ns != nil
		}
	case at.listsScopes():
		if found = slices.Contains(s.Scopes(at.ns), name); found {
			at.scope = name
		}
	case atBase:
		if i := slices.IndexFunc(at.ns.Files, func(f File) bool { return f.Name == name }); i >= 0 {
			at.source = s.source(at.ns.Files[i].Source, at.scope)
			found = at.source != nil
		} else if i := slices.IndexFunc(at.ns.Dirs, func(d Dir) bool { return d.Name == name }); i >= 0 {
			at.dir, found = &at.ns.Dirs[i], true
		}
	}
	if !found {
		at.leaf = name
	} else if !at.listsScopes() && len(at.ns.Dirs) == 1 && at.ns.Dirs[0].Name == "" {
		at.dir = &at.ns.Dirs[0]
	}
}

func (at location) listsScopes() bool { return at.ns != nil && at.ns.DynKey != nil && at.scope == "" }
func (at location) isDir() bool       { return at.leaf == "" && at.source == nil }
func (at location) writable() bool    { return at.dir != nil && at.dir.Writable }
func (at location) filter() Filter    { return at.ns.filter(at.dir, at.scope) }

// parent returns the directory that a leaf is in.
func (at location) parent() location {
	at.path, at.leaf, at.temporary = clean(path.Dir(at.path)), "", false
	return at
}

// isRecordName reports whether a file's name is a record's. Any other name in a
// directory of records is a scratch file's.
func isRecordName(name string) bool {
	return (path.Ext(name) == extension || path.Ext(name) == pageExtension) && name[0] != '.'
}

func (at location) isRecord() bool { return at.dir != nil && isRecordName(at.leaf) && !at.temporary }
func (at location) isPage() bool   { return path.Ext(at.leaf) == pageExtension }
func (at location) id() string     { return strings.TrimSuffix(at.leaf, path.Ext(at.leaf)) }

// recordPath is a record's path as rules and listings have it, whichever name it was reached by.
func (at location) recordPath() string {
	return strings.TrimSuffix(at.path, at.leaf) + at.id() + extension
}

// PageOf returns the path under which a record is Markdown.
func PageOf(recordPath string) string {
	return strings.TrimSuffix(recordPath, path.Ext(recordPath)) + pageExtension
}

// shows reports whether a record is in the directory.
func (at location) shows(r *Record) bool { return r != nil && at.filter().Matches(r.Data) }

// reader is the store, or a transaction on it.
type reader interface {
	Get(Key) (*Record, error)
	Named(table, id string) ([]*Record, error)
}

// find returns the key that a record's name stands for, and the record with
// that key, which may be in another directory or nil.
func (s *Score) find(from reader, at location) (Key, *Record, error) {
	k := Key{Table: at.ns.Table, ID: at.id()}
	switch field := s.store.KeyField(k.Table); {
	case field == "":
	case at.ns.DynKey != nil && at.ns.DynKey.Field == field:
		k.Scope = at.scope
	default: // a directory across the scopes of a keyed table
		named, err := from.Named(k.Table, k.ID)
		if i := slices.IndexFunc(named, at.shows); i >= 0 {
			return named[i].Key, named[i], nil
		}
		return k, nil, err
	}
	r, err := from.Get(k)
	return k, r, err
}

// KeyAt returns the key that a path stands for, if it is a record's name. The
// record need not be there, or exist.
func (s *Score) KeyAt(path string) (Key, bool) {
	at, err := s.locate(path)
	if err != nil || !at.isRecord() {
		return Key{}, false
	}
	k, _, err := s.find(s.store, at)
	return k, err == nil
}

// existing returns the record that shows at a location.
func (s *Score) existing(from reader, at location) (*Record, error) {
	_, r, err := s.find(from, at)
	switch {
	case err != nil:
		return nil, err
	case at.shows(r):
		return r, nil
	case s.PathOf(r) != "":
		return nil, Errorf(NotFound, "%s does not exist: it is now %s, last changed by %s", at.path, s.PathOf(r), r.Actor)
	}
	return nil, s.missing(at)
}

// missing explains a name that does not exist.
func (s *Score) missing(at location) error {
	if at.dir != nil {
		return Errorf(NotFound, "%s does not exist", at.path)
	}
	return Errorf(NotFound, "%s does not exist; %s", at.path, s.describe(at.parent()))
}

// describe says what a directory holds, as a way out of a mistake.
func (s *Score) describe(dir location) string {
	const most = 20
	var names []string
	for _, e := range s.declared(dir) {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	if len(names) > most {
		names = append(names[:most], "…")
	}
	name := dir.path + "/"
	if dir.path == "" {
		name = "the tree"
	}
	if len(names) == 0 {
		return name + " is empty"
	}
	return name + " has " + strings.Join(names, ", ")
}

// checkWritable says why no file can be written at a location.
func (s *Score) checkWritable(at location) error {
	switch {
	case at.isDir():
		return Errorf(IsDir, "%s is a directory: name a file in it, such as %s", at.path, path.Join(at.path, "name"+extension))
	case at.source != nil:
		return Errorf(ReadOnly, "%s is not a record, and cannot be replaced", at.path)
	case at.dir == nil:
		return Errorf(ReadOnly, "%s is not in a directory of records; %s", at.path, s.describe(at.parent()))
	case !at.dir.Writable:
		return Errorf(ReadOnly, "%s/ is not writable: %s declares it so", at.parent().path, at.ns.Rule)
	}
	return nil
}
