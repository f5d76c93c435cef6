package score

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"ragtime/score/store"
)

// tree is what the rules have declared. It never changes: Declare replaces it.
type tree struct {
	handler    Handler
	namespaces []Namespace
	guide      []byte
}

// Declare replaces the namespaces and the handler, both at once. The guide is
// the docs given here, in order, then each namespace's directories and Doc.
func (s *Score) Declare(h Handler, namespaces []Namespace, docs []string) error {
	t := &tree{handler: h, guide: guide(namespaces, docs)}
	for _, n := range namespaces {
		if err := n.Validate(); err != nil {
			return err
		}
		if other := t.namespace(n.Root); other != nil {
			return fmt.Errorf("%s is declared by both %s and %s", n.Root, other.Rule, n.Rule)
		}
		t.namespaces = append(t.namespaces, n)
	}
	old := s.tree.Load()
	err := s.store.Write(func(db *store.Tx) error {
		s.tree.Store(t) // under the write lock, so no transaction sees half of the change
		return t.keyTables(db)
	})
	if err != nil {
		s.tree.CompareAndSwap(t, old)
		return err
	}
	s.notify(Changes{Tree: true})
	return nil
}

func (t *tree) keyTables(db *store.Tx) error {
	for _, n := range t.namespaces {
		if len(n.Dirs) == 0 {
			continue
		}
		if err := db.SetKeyField(n.Table, t.keyField(n.Table)); err != nil {
			return err
		}
	}
	return nil
}

// keyField returns the field that scopes a table's ids: the dyn_key that all
// the namespaces that can write to it share. One that is read-only has no say.
func (t *tree) keyField(table string) string {
	fields := map[bool][]string{}
	for _, n := range t.namespaces {
		if n.Table != table || len(n.Dirs) == 0 {
			continue
		}
		field := ""
		if n.DynKey != nil {
			field = n.DynKey.Field
		}
		writable := slices.ContainsFunc(n.Dirs, func(d Dir) bool { return d.Writable })
		fields[writable] = append(fields[writable], field)
	}
	deciding := fields[true]
	if len(deciding) == 0 {
		deciding = fields[false]
	}
	if deciding = slices.Compact(deciding); len(deciding) == 1 {
		return deciding[0]
	}
	return ""
}

// Namespaces returns the declarations in force. Do not change them.
func (s *Score) Namespaces() []Namespace { return s.tree.Load().namespaces }

func (t *tree) namespace(root string) *Namespace {
	for i := range t.namespaces {
		if t.namespaces[i].Root == root {
			return &t.namespaces[i]
		}
	}
	return nil
}

// PathOf returns where a record shows, or "". Of several places it prefers a
// writable one, then a named directory.
func (s *Score) PathOf(r *Record) string { return s.tree.Load().pathOf(r) }

func (t *tree) pathOf(r *Record) string {
	if r == nil {
		return ""
	}
	best, bestRank := "", -1
	for _, n := range t.namespaces {
		scope := ""
		if n.DynKey != nil {
			scope = r.Data.Text(n.DynKey.Field)
		}
		if n.Table != r.Table || n.DynKey != nil && scope == "" {
			continue
		}
		for _, d := range n.Dirs {
			rank := 0
			if d.Writable {
				rank += 2
			}
			if d.Name != "" {
				rank++
			}
			if rank > bestRank && d.Filter.Matches(r.Data) {
				best, bestRank = path.Join(n.Root, scope, d.Name, r.ID+extension), rank
			}
		}
	}
	return best
}

// narrow returns a filter that passes what both do.
func narrow(base, more Filter) Filter {
	both := make(Filter, len(base)+len(more))
	maps.Copy(both, base)
	for field, want := range more {
		if had, ok := base[field]; ok {
			values, isList := want.([]any)
			if !isList {
				values = []any{want}
			}
			want = slices.DeleteFunc(slices.Clone(values), func(v any) bool {
				return !Filter{field: had}.Matches(Object{field: v})
			})
		}
		both[field] = want
	}
	return both
}
