package review

import (
	"cmp"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/repo/diff"
	"ragtime/tui/dialog"
	"ragtime/tui/view"
)

func (v *Review) step(rows int) {
	v.cursor = view.Clamp(v.cursor+rows, len(v.rows))
	v.top = min(v.top, max(v.cursor-1, 0))
	v.showBelow()
}

// showBelow scrolls to what follows the cursor, such as a note that has just been written.
func (v *Review) showBelow() {
	v.top = max(v.top, min(v.cursor, v.topFor(view.Clamp(v.cursor+2, len(v.rows)), len(v.frame.rowAt))))
}

func (v *Review) stepFile(by int) {
	if len(v.listed) > 0 {
		v.cursor = v.listed[view.Clamp(v.here().file+by, len(v.listed))].row
		v.top = v.cursor
	}
}

// turnPage keeps one row of the last screen in sight.
func (v *Review) turnPage(by int) {
	top := v.topFor(v.top, len(v.frame.rowAt))
	if by > 0 {
		top = max(v.lastOnShow(), v.top+1)
	}
	v.cursor = view.Clamp(v.cursor+cmp.Or(top-v.top, -view.Far), len(v.rows))
	v.top = view.Clamp(top, len(v.rows))
}

func (v *Review) lastOnShow() int {
	last := v.top
	for i, used := v.top, 0; i < len(v.rows); i++ {
		if used += v.height(i); used > len(v.frame.rowAt) {
			break
		}
		last = i
	}
	return last
}

// startsChange holds for the first of some changed lines.
func (v *Review) startsChange(i int) bool {
	changed := func(r row) bool { return r.kind == lineRow && cmp.Or(r.new, r.old).Kind != diff.Same }
	above := i - 1
	for above > 0 && v.rows[above].note != nil {
		above--
	}
	return changed(v.rows[i]) && !changed(v.rows[above])
}

// seek goes to the nearest row in a direction that is wanted, and on round the end.
func (v *Review) seek(by int, what string, wanted func(i int) bool) {
	if !v.goToNearest(v.cursor+by, by, wanted) {
		v.host.Flash("there is no " + what)
	}
}

func (v *Review) goToNearest(from, by int, wanted func(i int) bool) (found bool) {
	for step := range len(v.rows) {
		if i := (from + by*step + len(v.rows)) % len(v.rows); wanted(i) {
			if v.cursor, v.inList = i, false; i < v.top || i > v.lastOnShow()-2 {
				v.top = v.topFor(i, len(v.frame.rowAt)/3)
			}
			return true
		}
	}
	return false
}

func (v *Review) search() {
	cursor, top := v.cursor, v.top
	found := false
	dialog.LivePrompt(v.host, "search", func(text string) {
		v.query, v.cursor, v.top = text, view.Clamp(cursor, len(v.rows)), view.Clamp(top, len(v.rows))
		found = text != "" && v.goToNearest(v.cursor, 1, v.matches)
	}, func(text string) {
		if text != "" && !found {
			v.host.Flash("there is no " + text)
		}
	})
}

func (v *Review) findNext(by int) {
	if v.query != "" {
		v.seek(by, v.query, v.matches)
	}
}

// matches ignores case unless the query has a capital.
func (v *Review) matches(i int) bool {
	has := func(text string) bool {
		if v.query == strings.ToLower(v.query) {
			text = strings.ToLower(text)
		}
		return strings.Contains(text, v.query)
	}
	switch r := v.rows[i]; r.kind {
	case fileRow:
		return has(v.listed[r.file].Path)
	case noteRow:
		return has(r.note.Text)
	case lineRow:
		return r.new != nil && has(r.new.Text) || r.old != nil && r.old != r.new && has(r.old.Text)
	default:
		return false
	}
}

func (v *Review) wheel(msg tea.MouseWheelMsg) {
	if image.Pt(msg.X, msg.Y).In(v.frame.list) {
		v.stepFile(view.Wheel(msg))
	} else if len(v.rows) > 0 {
		end := v.topFor(len(v.rows)-1, len(v.frame.rowAt))
		v.top = max(0, min(v.top+3*view.Wheel(msg), max(end, v.top)))
		v.cursor = min(max(v.cursor, v.top), v.lastOnShow())
	}
}

// click chooses a file or a line. One on the line that is chosen already writes a note.
func (v *Review) click(msg tea.MouseClickMsg) {
	if msg.Button != tea.MouseLeft {
		return
	}
	if file, ok := v.frame.fileAt(msg.X, msg.Y); ok {
		v.stepFile(file - v.here().file)
	} else if y := msg.Y - v.frame.diff.Min.Y; msg.X >= v.frame.diff.Min.X && y >= 0 && y < len(v.frame.rowAt) && v.frame.rowAt[y] >= 0 && v.frame.rowAt[y] < len(v.rows) {
		row, line := v.cursor, v.line()
		v.cursor, v.inList, v.onOld = v.frame.rowAt[y], false, v.split && msg.X < v.frame.diff.Min.X+v.frame.diff.Dx()/2
		if row == v.cursor && line == v.line() {
			v.noteKeys().Press(tea.KeyPressMsg{Code: 'c', Text: "c"})
		}
	}
}
