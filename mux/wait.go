package mux

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"ragtime/term"
	"ragtime/term/watch"
)

// WaitText blocks until the screen matches, with wrapped lines joined. Lines
// that scroll past while it waits count too. It fails if the command ends first.
func (p *Pane) WaitText(ctx context.Context, pattern *regexp.Regexp) error {
	changed := watch.NewSignal()
	defer p.WatchOutput(func(*Pane) { changed.Raise() })()
	done, next := p.ended(), -1
	for ended := false; ; {
		var trimmed, padded string
		p.Read(func(e term.Emulator) { trimmed, padded, next = textSince(e, next) })
		if pattern.MatchString(trimmed) || pattern.MatchString(padded) {
			return nil
		}
		if ended {
			return fmt.Errorf("%s %w, and its last screen does not match", p.Name(), ErrNotRunning)
		}
		select {
		case <-changed:
		case <-done:
			ended = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// textSince returns the text from a line, or from the top of the screen if that
// is -1, and the top's number. The padded form keeps the blanks before the
// cursor, so that a prompt's "$ " can be waited for.
func textSince(e term.Emulator, line int) (trimmed, padded string, top int) {
	first, top := e.Lines()
	if line < 0 || line > top {
		line = top
	}
	_, rows := e.Size()
	cursor := e.Cursor()
	var text []byte
	blanks, blanksAt := 0, 0
	for n := max(line, first); n < top+rows; n++ {
		row := e.Line(n)
		end := len(row.Cells)
		for !row.Wrapped && end > 0 && row.Cells[end-1].IsSpace() && row.Cells[end-1].Width() > 0 {
			end--
		}
		for _, cell := range row.Cells[:end] {
			text = cell.AppendText(text)
		}
		if n == top+cursor.Y {
			blanks, blanksAt = max(cursor.X-end, 0), len(text)
		}
		if !row.Wrapped {
			text = append(text, '\n')
		}
	}
	trimmed = string(text)
	return trimmed, trimmed[:blanksAt] + strings.Repeat(" ", blanks) + trimmed[blanksAt:], top
}
