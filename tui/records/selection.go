package records

import (
	"slices"

	"ragtime/score"
	"ragtime/tui/view"
)

// selection is a record, and its place for when it is deleted.
type selection struct {
	ref         score.Key
	column, row int
}

// Selected returns the selected record, if the shelf has any.
func (s *Shelf) Selected() (Card, bool) {
	if s.ref == (score.Key{}) {
		return Card{}, false
	}
	return s.Columns[s.column].Cards[s.row], true
}

// SelectedIn is the row of the selection in a column, or -1 if it is elsewhere.
func (s *Shelf) SelectedIn(column int) int {
	if s.ref == (score.Key{}) || column != s.column {
		return -1
	}
	return s.row
}

// Select chooses the card nearest to a place, or nothing on an empty shelf.
func (s *Shelf) Select(column, row int) {
	s.selection = selection{}
	column = view.Clamp(column, len(s.Columns))
	if next, ok := s.filled(column, 1); ok {
		if next != column {
			row = 0
		}
		s.choose(next, row)
	} else if previous, ok := s.filled(column, -1); ok {
		s.choose(previous, view.Far)
	}
}

// Follow selects a record, if the shelf shows it.
func (s *Shelf) Follow(ref score.Key) {
	s.ref = ref
	s.Load()
}

// FollowPath is Follow for the record that a path names, even if it has since moved.
func (s *Shelf) FollowPath(file string) {
	if ref, ok := s.score.KeyAt(file); ok {
		s.Follow(ref)
	}
}

// Reset forgets the filter, the selection and how far the lists were read.
func (s *Shelf) Reset() {
	s.selection, s.search = selection{}, nil
	clear(s.limits)
	s.Load()
}

// Step moves the selection up or down its column.
func (s *Shelf) Step(rows int) {
	if s.ref == (score.Key{}) {
		return
	}
	if c := s.Columns[s.column]; s.row < c.read && s.row+rows >= c.read && c.read < c.Count {
		s.limits[c.dir.Name] += page
		s.Load()
	}
	s.Select(s.column, s.row+rows)
}

// Walk is Step in a list that has the columns one below another.
func (s *Shelf) Walk(rows int) {
	switch rows {
	case view.Far:
		s.Select(view.Far, view.Far)
		return
	case -view.Far:
		s.Select(0, 0)
		return
	}
	before := s.ref
	if s.Step(rows); s.ref != before {
		return
	}
	if next, ok := s.filled(s.column+1, 1); ok && rows > 0 {
		s.choose(next, 0)
	} else if previous, ok := s.filled(s.column-1, -1); ok && rows < 0 {
		s.choose(previous, view.Far)
	}
}

// Cross moves the selection to the next column that has records, left (-1) or right (1).
func (s *Shelf) Cross(direction int) {
	if next, ok := s.filled(s.column+direction, direction); ok {
		s.choose(next, s.row)
	}
}

// filled finds the first column with cards, starting at from.
func (s *Shelf) filled(from, direction int) (int, bool) {
	for i := from; i >= 0 && i < len(s.Columns); i += direction {
		if len(s.Columns[i].Cards) > 0 {
			return i, true
		}
	}
	return 0, false
}

func (s *Shelf) choose(column, row int) {
	cards := s.Columns[column].Cards
	row = view.Clamp(row, len(cards))
	s.selection = selection{cards[row].Key, column, row}
}

// reselect finds the selected record after a Load. If it is gone, its neighbour is selected.
func (s *Shelf) reselect() {
	if s.ref != (score.Key{}) && (s.findRead() || s.findUnread()) {
		return
	}
	s.Select(s.column, s.row)
}

// findRead starts at the selection's own column, since filters may overlap.
func (s *Shelf) findRead() bool {
	for i := range s.Columns {
		column := (s.column + i) % len(s.Columns)
		if row := slices.IndexFunc(s.Columns[column].Cards, func(c Card) bool { return c.Key == s.ref }); row >= 0 {
			s.choose(column, row)
			return true
		}
	}
	return false
}

// findUnread puts a record that lies beyond what was read of its directory
// after that part. Finding its true row would mean reading all before it.
func (s *Shelf) findUnread() bool {
	r, err := s.score.Get(s.ref)
	if err != nil || r == nil || r.Table != s.ns.Table || s.search != nil {
		return false
	}
	for i := range s.Columns {
		if c := &s.Columns[i]; s.where(c.dir.Dir).Matches(r.Data) {
			c.Cards = append(c.Cards, newCard(s.ns, c.dir, r))
			c.Count = max(c.Count, len(c.Cards))
			s.choose(i, view.Far)
			return true
		}
	}
	return false
}
