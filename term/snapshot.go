package term

// Snapshot is a copy of the scrollback and the screen that later output does not
// change. Lines have the numbers they had. It is not safe for concurrent use.
type Snapshot struct {
	Cols, Rows int
	Cursor     Cursor

	top     int
	lines   history
	scratch []Cell
}

// Lines is as in Emulator.
func (s *Snapshot) Lines() (first, top int) { return s.lines.first, s.top }

// Line is as in Emulator. Its cells are valid until the next call.
func (s *Snapshot) Line(n int) Row { return s.lines.row(n, &s.scratch) }

func takeSnapshot(e Emulator, scrollback *history) *Snapshot {
	first, top := e.Lines()
	s := &Snapshot{Cursor: e.Cursor(), top: top, lines: scrollback.emptyAt(first)}
	s.Cols, s.Rows = e.Size()
	for n := first; n < top; n++ {
		s.lines.add(scrollback.at(n))
	}
	var p packer
	for y := range s.Rows {
		row := e.Row(y)
		p.reset()
		p.addCells(row.Cells)
		s.lines.add(p.data, row.Wrapped)
	}
	return s
}
