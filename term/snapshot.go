package term

// Snapshot is a copy of the scrollback and the screen that later output does not
// change. Lines have the numbers they had. It is not safe for concurrent use.
type Snapshot struct {
	Cols, Rows int
	Cursor     Cursor

	top    int
	lines  history
	buffer []Cell
}

// Lines is as in Emulator.
func (s *Snapshot) Lines() (first, top int) { return s.lines.first, s.top }

// Line is as in Emulator. Its cells are valid until the next call.
func (s *Snapshot) Line(n int) Row { return s.lines.row(n, &s.buffer) }

func takeSnapshot(e Emulator) *Snapshot {
	first, top := e.Lines()
	s := &Snapshot{Cursor: e.Cursor(), top: top, lines: history{first: first, end: first, base: first}}
	s.Cols, s.Rows = e.Size()
	for n := first; n < top+s.Rows; n++ {
		s.lines.add(e.packedLine(n))
	}
	return s
}
