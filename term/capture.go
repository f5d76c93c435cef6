package term

import "bytes"

// CaptureOptions choose what Capture returns.
type CaptureOptions struct {
	Scrollback bool // start at the oldest line kept
	ANSI       bool // keep styles and links, as escape sequences
	Join       bool // join the lines that wrapped
}

// Capture returns the screen as text. Each line ends in a newline; blanks at the
// end of a line and blank lines at the end are left out.
func Capture(e Emulator, o CaptureOptions) string {
	first, top := e.Lines()
	if !o.Scrollback {
		first = top
	}
	_, rows := e.Size()
	var out []byte
	for n := first; n < top+rows; n++ {
		row := e.Line(n)
		if o.Join && row.Wrapped {
			out = appendCells(out, row.Written(), o.ANSI)
		} else {
			out = append(appendCells(out, trimSpaces(row.Cells, o.ANSI), o.ANSI), '\n')
		}
	}
	if out = bytes.TrimRight(out, "\n"); len(out) == 0 {
		return ""
	}
	return string(append(out, '\n'))
}

// Text is the row's characters, without the blanks at its end.
func (r Row) Text() string { return string(appendCells(nil, trimSpaces(r.Cells, false), false)) }

// Written is the cells up to the last that holds a character, if only a space. It is
// what a wrapped row adds to its line.
func (r Row) Written() []Cell { return trimUnwritten(r.Cells) }

func appendCells(dst []byte, cells []Cell, styled bool) []byte {
	var pen Style
	for _, c := range cells {
		if styled && c.Style != pen {
			dst, pen = pen.AppendChange(dst, c.Style), c.Style
		}
		dst = c.AppendText(dst)
	}
	return pen.AppendChange(dst, Style{})
}

func trimSpaces(cells []Cell, keepStyled bool) []Cell {
	n := len(cells)
	for n > 0 && cells[n-1].IsSpace() && (!keepStyled || cells[n-1].Style == Style{}) {
		n--
	}
	return cells[:n]
}

// trimUnwritten drops the cells at the end that hold no character, not even a space.
func trimUnwritten(cells []Cell) []Cell {
	n := len(cells)
	for n > 0 && cells[n-1].glyph == 0 {
		n--
	}
	return cells[:n]
}
