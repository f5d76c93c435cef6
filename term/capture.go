package term

import "strings"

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
	size := 0
	for n := first; n < top+rows; n++ {
		packed, _ := e.packedLine(n)
		size += len(packed) + 1
	}
	var out strings.Builder
	out.Grow(size)
	var line []byte
	length := 0 // without the blank lines at the end
	for n := first; n < top+rows; n++ {
		packed, wrapped := e.packedLine(n)
		runsOn := o.Join && wrapped
		line = appendLine(line[:0], packed, o.ANSI, runsOn)
		if out.Write(line); len(line) > 0 {
			length = out.Len() + 1
		}
		if !runsOn || n == top+rows-1 {
			out.WriteByte('\n')
		}
	}
	return out.String()[:length]
}

// AppendLine appends the text of line n, with or without the spaces written at its end, and says if it runs on.
func AppendLine(dst []byte, e Emulator, n int, styled, spaces bool) (text []byte, wrapped bool) {
	packed, wrapped := e.packedLine(n)
	return appendLine(dst, packed, styled, spaces), wrapped
}

// appendLine appends the text of a packed line, without the blanks at its end. Spaces
// count as text if the line runs on, and so does whatever has a style if styles are kept.
func appendLine(dst, packed []byte, styled, runsOn bool) []byte {
	var pen, penAtEnd Style
	end := len(dst)
	for r := (pieces{rest: packed}); r.next(); {
		if styled && r.style != pen {
			dst, pen = pen.AppendChange(dst, r.style), r.style
		}
		dst = append(dst, r.text...)
		blanks := r.blanksAtEnd()
		if runsOn && !r.unwritten() || !runsOn && pen != (Style{}) {
			blanks = 0
		}
		if blanks < len(r.text) {
			end, penAtEnd = len(dst)-blanks, pen
		}
	}
	return penAtEnd.AppendChange(dst[:end], Style{})
}

// Text is the row's characters, without the blanks at its end.
func (r Row) Text() string {
	var text []byte
	for _, c := range r.Cells {
		text = c.AppendText(text)
	}
	return strings.TrimRight(string(text), " ")
}

// Written is the cells up to the last that holds a character, if only a space. It is
// what a wrapped row adds to its line.
func (r Row) Written() []Cell {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].glyph == 0 {
		n--
	}
	return r.Cells[:n]
}
