package records

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"ragtime/score"
)

// page is how many records of a directory are read at a time. More are read
// only when the selection goes past them, so a refresh costs the same for a
// table of any size.
const page = 40

// Column is one directory of a namespace.
type Column struct {
	// Name is the directory's, or the root's if the root is the directory.
	Name string
	// Number is the digit that moves a record here.
	Number int
	// Count is how many records it has. Cards holds the first of them, and
	// after those the selected one if it lies further on.
	Count int
	Cards []Card
	// Capped is set when a filter may match more records than Count.
	Capped bool

	dir  score.Dir
	read int // how many of Cards are the first ones
}

// Tally is Count as it is shown.
func (c Column) Tally() string {
	if c.Capped {
		return strconv.Itoa(c.Count) + "+"
	}
	return strconv.Itoa(c.Count)
}

// Shelf is the records of one namespace, and which of them is selected.
type Shelf struct {
	// Columns is empty while no rule declares the namespace.
	Columns []Column
	// Err is why the last Load failed.
	Err error

	score   *score.Score
	root    string
	order   []string
	ns      score.Namespace
	limits  map[string]int
	project string
	search  *search
	selection
}

// NewShelf returns an empty shelf for a namespace. The directories named in
// order come first, and the rest as they are declared.
func NewShelf(s *score.Score, root string, order ...string) *Shelf {
	return &Shelf{score: s, root: root, order: order, limits: map[string]int{}}
}

// Root is the namespace's name.
func (s *Shelf) Root() string { return s.root }

// Project is the only project shown, or "".
func (s *Shelf) Project() string { return s.project }

// KeepTo shows only the records of one project and those of none. With "" it shows all.
func (s *Shelf) KeepTo(project string) {
	s.project = project
	s.Load()
}

// Total is the number of records in all directories.
func (s *Shelf) Total() int {
	total := 0
	for _, column := range s.Columns {
		total += column.Count
	}
	return total
}

// Load reads the records again, and finds the selected one wherever it now is.
func (s *Shelf) Load() {
	s.ns, _ = Namespace(s.score, s.root)
	columns, err := s.read()
	if s.Err = err; err == nil {
		s.Columns = columns
		s.reselect()
	}
}

// Namespace finds the namespace of records with this root.
func Namespace(s *score.Score, root string) (score.Namespace, bool) {
	for _, ns := range Namespaces(s) {
		if ns.Root == root {
			return ns, true
		}
	}
	return score.Namespace{}, false
}

// Namespaces lists those that hold records.
func Namespaces(s *score.Score) []score.Namespace {
	return slices.DeleteFunc(slices.Clone(s.Namespaces()), func(ns score.Namespace) bool { return len(ns.Dirs) == 0 })
}

func (s *Shelf) read() ([]Column, error) {
	if s.search != nil {
		if err := s.search.catchUp(s.score, s.ns); err != nil {
			return nil, err
		}
	}
	var known []*score.Record
	for _, column := range s.Columns {
		for _, card := range column.Cards {
			known = append(known, card.Record)
		}
	}
	columns := make([]Column, len(s.ns.Dirs))
	for i, dir := range s.ns.Dirs {
		found, count, err := s.readDir(dir, known)
		if err != nil {
			return nil, err
		}
		columns[i] = Column{Name: cmp.Or(dir.Name, s.root), Number: i + 1, Count: count, dir: dir, read: len(found)}
		columns[i].Capped = s.search != nil && count >= mostFound
		for _, r := range found {
			columns[i].Cards = append(columns[i].Cards, newCard(s.ns, dir, r))
		}
	}
	slices.SortStableFunc(columns, func(a, b Column) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	return columns, nil
}

func (s *Shelf) rank(c Column) int {
	if i := slices.Index(s.order, c.Name); i >= 0 {
		return i
	}
	return len(s.order)
}

func (s *Shelf) readDir(dir score.Dir, known []*score.Record) (first []*score.Record, count int, err error) {
	where := s.where(dir)
	if s.search != nil {
		found := s.search.in(where)
		return found, len(found), nil
	}
	if count, err = s.score.Count(s.ns.Table, where); count == 0 {
		return nil, 0, err
	}
	query := score.Query{Where: where, Limit: page + s.limits[dir.Name]}
	if isArchive(dir) {
		query.Order = []string{"-updated_at"}
	}
	first, err = s.score.Requery(s.ns.Table, query, known)
	return first, max(count, len(first)), err
}

// isArchive reports whether records end up in dir, so that its latest matter most.
func isArchive(dir score.Dir) bool {
	return !dir.Writable && dir.Name != "" || dir.Name == "done" || dir.Name == "failed"
}

func (s *Shelf) where(dir score.Dir) score.Filter {
	where := score.Filter{}
	maps.Copy(where, dir.Filter)
	if s.project != "" {
		where["project"] = []any{s.project, nil}
	}
	return where
}
