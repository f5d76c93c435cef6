package score

import (
	"errors"
	"hash/fnv"
	"io"
	"iter"
	"path"
	"slices"
	"strconv"
	"time"
)

// Info describes a file or directory.
type Info struct {
	Name     string
	Dir      bool
	Writable bool
	Size     int64
	Modified time.Time
	Inode    uint64  // the same for a record through all its versions and moves
	Record   *Record // nil for anything but a record
	Content  []byte  // this version of a record or a snapshot; nil for what changes while open
}

// DirEntry is a name in a directory.
type DirEntry struct {
	Name string
	Dir  bool
}

func inode(parts ...string) uint64 {
	h := fnv.New64a()
	for _, part := range parts {
		_, _ = io.WriteString(h, part+"/")
	}
	return h.Sum64()>>11 | 2 // within the integers of a JavaScript number, and never the root's 1
}

// Stat describes what is at a path.
func (s *Score) Stat(p string) (Info, error) {
	at, err := s.locate(p)
	if err != nil {
		return Info{}, err
	}
	return s.stat(at)
}

func (s *Score) stat(at location) (Info, error) {
	info := Info{Name: path.Base(at.path), Writable: at.writable(), Modified: time.Unix(0, s.changed.Load())}
	switch {
	case at.isDir(), at.leaf != "" && s.scratch.hasDir(at.path):
		info.Dir, info.Inode = true, inode(at.path)
	case at.source != nil:
		info.Inode = inode(at.path)
		return statSource(at, info)
	case at.isRecord():
		r, err := s.existing(s.store, at)
		if err != nil {
			return Info{}, err
		}
		info.Record, info.Content = r, at.content(r)
		info.Inode = inode("", r.Table, r.Scope, at.leaf) // cmp and diff take one number for one content
		info.Size, info.Modified = int64(len(info.Content)), time.UnixMilli(r.Version)
	default:
		f := s.scratch.get(at.path)
		if f == nil {
			return Info{}, s.missing(at)
		}
		info.Inode = inode("", strconv.FormatUint(f.number, 10))
		info.Size, info.Modified = s.scratch.stat(f)
	}
	return info, nil
}

func statSource(at location, info Info) (Info, error) {
	info.Writable, info.Modified = at.source.Input != nil, time.Now()
	switch {
	case at.source.Snapshot != nil:
		content, err := at.source.Snapshot(at.scope)
		info.Content, info.Size = append([]byte{}, content...), int64(len(content))
		return info, err
	case at.source.Log != nil:
		log, err := at.source.Log(at.scope)
		if err != nil {
			return info, err
		}
		info.Size = log.Size()
	}
	return info, nil
}

// ReadDir returns the names in a directory, in no particular order.
func (s *Score) ReadDir(p string) ([]DirEntry, error) {
	at, err := s.locate(p)
	if err != nil {
		return nil, err
	}
	if info, err := s.stat(at); err != nil {
		return nil, err
	} else if !info.Dir {
		return nil, Errorf(NotDir, "%s is not a directory", at.path)
	}
	if !at.isDir() {
		return nil, nil // a dot-directory
	}
	entries := append(s.declared(at), s.scratch.list(at.path)...)
	if at.dir == nil {
		return entries, nil
	}
	ids, err := s.store.IDs(at.ns.Table, at.filter())
	if at.scope == "" && s.store.KeyField(at.ns.Table) != "" {
		slices.Sort(ids)
		ids = slices.Compact(ids)
	}
	entries = slices.Grow(entries, len(ids))
	for _, id := range ids {
		entries = append(entries, DirEntry{Name: id + extension})
	}
	return entries, err
}

// declared returns the entries of a directory that are not records or scratch.
func (s *Score) declared(at location) (entries []DirEntry) {
	switch {
	case at.ns == nil:
		for _, n := range s.Namespaces() {
			if n.Source == "" || s.source(n.Source, "") != nil {
				entries = append(entries, DirEntry{Name: n.Root, Dir: n.Source == ""})
			}
		}
	case at.listsScopes():
		for _, scope := range s.Scopes(at.ns) {
			entries = append(entries, DirEntry{Name: scope, Dir: true})
		}
	case at.dir == nil || at.dir.Name == "":
		for _, d := range at.ns.Dirs {
			if d.Name != "" {
				entries = append(entries, DirEntry{Name: d.Name, Dir: true})
			}
		}
		for _, f := range at.ns.Files {
			if s.source(f.Source, at.scope) != nil {
				entries = append(entries, DirEntry{Name: f.Name})
			}
		}
	}
	return entries
}

// ReadFile returns a file's content.
func (s *Score) ReadFile(p string) ([]byte, error) {
	h, err := s.OpenFile(Actor{}, p, 0)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	data := make([]byte, h.Size())
	n, err := h.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// selection returns the table of a directory of records, and its filter
// narrowed by where.
func (s *Score) selection(dir string, where Filter) (string, Filter, error) {
	at, err := s.locate(dir)
	switch {
	case err != nil:
		return "", nil, err
	case at.leaf != "" && at.dir == nil:
		return "", nil, s.missing(at)
	case !at.isDir() || at.dir == nil:
		return "", nil, Errorf(NotDir, "%s is not a directory of records", at.path)
	}
	return at.ns.Table, narrow(at.filter(), where), nil
}

// List returns a directory's records; q.Where narrows its filter.
func (s *Score) List(dir string, q Query) ([]*Record, error) {
	table, where, err := s.selection(dir, q.Where)
	if err != nil {
		return nil, err
	}
	q.Where = where
	return s.store.Query(table, q)
}

// Records yields a directory's records, oldest first, and never holds more than a few of them.
func (s *Score) Records(dir string) iter.Seq2[*Record, error] {
	table, where, err := s.selection(dir, nil)
	if err != nil {
		return func(yield func(*Record, error) bool) { yield(nil, err) }
	}
	return s.store.Records(table, where)
}

// Search returns up to limit of a directory's records that have text in their
// id or any other string, ignoring ASCII case. It scans.
func (s *Score) Search(dir, text string, limit int) ([]*Record, error) {
	table, where, err := s.selection(dir, nil)
	if err != nil {
		return nil, err
	}
	return s.store.Search(table, text, Query{Where: where, Limit: limit})
}
