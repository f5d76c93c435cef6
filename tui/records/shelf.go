package records

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"

	"ragtime/cmd/work/task"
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
	// Number is the digit that moves a record here, or 0 for a state of tasks that another root shows.
	Number int
	// Count is how many records it has. Cards holds the first of them, and
	// after those the selected one if it lies further on.
	Count int
	Cards []Card
	// Capped is set when a filter may match more records than Count.
	Capped bool

	dir  task.Directory
	all  int // Count, without the filter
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
// order come in that order, and the rest, as they are declared, in the place of "" or else last.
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
	s.ns = Namespace(s.score, s.root)
	columns, err := s.read()
	if s.Err = err; err == nil {
		s.Columns = columns
		s.reselect()
	}
}

// Namespace finds the namespace of records with this root, or else a zero one.
func Namespace(s *score.Score, root string) score.Namespace {
	for _, ns := range Namespaces(s) {
		if ns.Root == root {
			return ns
		}
	}
	return score.Namespace{}
}

// Namespaces lists those that hold records.
func Namespaces(s *score.Score) []score.Namespace {
	return slices.DeleteFunc(slices.Clone(s.Namespaces()), func(ns score.Namespace) bool { return len(ns.Dirs) == 0 })
}

func (s *Shelf) read() ([]Column, error) {
	if s.search != nil && s.search.found != nil {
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
	var columns []Column
	for _, dir := range s.directories() {
		c := Column{Name: cmp.Or(dir.Name, s.root), dir: dir}
		if dir.Root == s.root {
			c.Number = 1 + slices.IndexFunc(s.ns.Dirs, func(d score.Dir) bool { return d.Name == dir.Name })
		}
		if err := s.fill(&c, known); err != nil {
			return nil, err
		}
		if c.Number > 0 || c.all > 0 {
			columns = append(columns, c)
		}
	}
	slices.SortStableFunc(columns, func(a, b Column) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	return columns, nil
}

func (s *Shelf) rank(c Column) int {
	for _, name := range []string{c.Name, ""} {
		if i := slices.Index(s.order, name); i >= 0 {
			return i
		}
	}
	return len(s.order)
}

// directories are the namespace's own and, for tasks, those of the states that other roots show.
func (s *Shelf) directories() (dirs []task.Directory) {
	if s.root == task.Root {
		return task.Directories(s.score.Namespaces())
	}
	for _, dir := range s.ns.Dirs {
		dirs = append(dirs, task.Directory{Dir: dir, Root: s.root, Path: path.Join(s.root, dir.Name)})
	}
	return dirs
}

func (s *Shelf) fill(c *Column, known []*score.Record) (err error) {
	where := s.where(c.dir.Dir)
	if c.all, err = s.score.Count(s.ns.Table, where); c.all == 0 {
		return err
	}
	var found []*score.Record
	if s.search != nil {
		found = s.search.in(where)
		c.Count, c.Capped = len(found), len(found) >= mostFound
	} else {
		query := score.Query{Where: where, Limit: page + s.limits[c.dir.Name]}
		if c.Number > 0 && isArchive(c.dir.Dir) {
			query.Order = []string{"-updated_at"}
		}
		found, err = s.score.Requery(s.ns.Table, query, known)
		c.Count = max(c.all, len(found))
	}
	for _, r := range found {
		c.Cards = append(c.Cards, newCard(s.ns, c.dir, r))
	}
	c.read = len(found)
	return err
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
