package review

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/work/review"
	"ragtime/mux/agent"
	"ragtime/term"
	"ragtime/tui/theme"
)

const (
	// From listBeside columns on, the files are beside the diff and not above it. From roomForTwo, the diff has two sides.
	listBeside   = 120
	roomForTwo   = 140
	tallestBrief = 16
)

// frame is where things were in the last Render.
type frame struct {
	list, diff image.Rectangle
	branches   []branch // for each line of the list
	rowAt      []int    // for each line of the diff, its row or -1
}

// fileAt is the file on a line of the list or, for a folder, the first under it.
func (f frame) fileAt(x, y int) (file int, ok bool) {
	if image.Pt(x, y).In(f.list) {
		for _, b := range f.branches[min(y-f.list.Min.Y, len(f.branches)):] {
			if b.file >= 0 {
				return b.file, true
			}
		}
	}
	return 0, false
}

// Render implements view.View.
func (v *Review) Render(width, height int) string {
	t := v.host.Theme()
	top := v.top
	lines := v.lines(t, width, height)
	if (top == 0) != (v.top == 0) { // the brief has come or gone
		lines = v.lines(t, width, height)
	}
	return theme.Render(theme.Clip(lines, width, height))
}

// lines has the brief over the start of the work. It gives its room to the diff once that is scrolled.
func (v *Review) lines(t *theme.Theme, width, height int) []theme.Line {
	lines := v.heading(t, width)
	if v.look != nil && v.top == 0 {
		lines = append(lines, v.briefLines(t, width, min((height-len(lines))*2/5, tallestBrief))...)
	}
	if len(v.rows) == 0 {
		v.frame = frame{}
		return slices.Concat(lines, []theme.Line{nil}, theme.Indent(v.emptiness(t, width-4), 2))
	}
	body := image.Rect(0, len(lines), width, max(height, len(lines)+1))
	v.frame.list, v.frame.diff = image.Rectangle{}, body
	switch {
	case width >= listBeside:
		v.frame.list = image.Rect(0, body.Min.Y, min(treeWidth(v.tree), width/5+4, 44), body.Max.Y)
		v.frame.diff.Min.X = v.frame.list.Max.X + 1
	case len(v.listed) > 1 && body.Dy() >= 10:
		rows := body.Dy() / 5
		if v.inList {
			rows = body.Dy() / 2
		}
		v.frame.list = image.Rect(0, body.Min.Y, width, body.Min.Y+min(rows, len(v.listed)))
		v.frame.diff.Min.Y = v.frame.list.Max.Y + 1
	}
	if split := v.layout == twoColumns || v.layout == byWidth && v.frame.diff.Dx() >= roomForTwo; split != v.split {
		v.split = split
		v.show(v.shown)
	}
	list, text := v.fileList(t, width >= listBeside), v.diffLines(t)
	v.colourNext()
	switch {
	case width >= listBeside:
		text = theme.Beside([][]theme.Line{list, text}, []int{v.frame.list.Dx(), v.frame.diff.Dx()}, theme.S(t.Border, "│"), body.Dy())
	case len(list) > 0:
		text = slices.Concat(list, []theme.Line{v.listRule(t, width)}, text)
	}
	return append(lines, text...)
}

func (v *Review) heading(t *theme.Theme, width int) []theme.Line {
	if v.look == nil {
		return t.Title("REVIEW", nil, nil, width)
	}
	left := theme.Line{theme.S(t.Strong, v.look.Label()+"  "), theme.S(t.Text, v.look.Title)}
	if v.look.Task != "" && v.look.Title != "" {
		left = theme.Line{theme.S(t.Strong, v.look.Title), theme.S(t.Muted, "  "+v.look.Label())}
	}
	var right theme.Line
	if n := len(review.Unsent(v.placed)); n > 0 {
		right = append(right, theme.S(t.Warn, term.Count(n, "note")+"  "))
	}
	if v.busy != "" {
		right = append(right, theme.S(t.Muted, v.busy+"…"))
	} else {
		var all diff.File
		for _, f := range v.files {
			all.Added, all.Removed = all.Added+f.Added, all.Removed+f.Removed
		}
		right = slices.Concat(right, theme.Line{theme.S(t.Muted, term.Count(len(v.files), "file"))}, size(t, &all))
	}
	lines := t.Title("REVIEW", left, right, width)
	var states theme.Line
	tell := func(chip theme.Span, key, does string) {
		states = slices.Concat(states, theme.Line{t.Rule(1), chip, theme.Space(1)}, t.Press(key, does+" "))
	}
	if v.outdated {
		tell(theme.S(t.WarnChip, " changed meanwhile "), "r", "shows how")
	} else if author := v.look.Author(); author.Agent != "" && author.Live() && author.State != agent.Idle && !v.look.State().IsLanding() {
		tell(theme.S(t.WarnChip, " "+author.Name+": "+string(author.State)+" "), "", "")
	}
	if len(v.look.Held) > 0 {
		tell(theme.S(t.WarnChip, " held "), "L", "approves")
	}
	if v.from != v.look.Base {
		tell(theme.S(t.Chip, " since your last look "), "s", "shows all")
	}
	var position theme.Line
	if v.cursor > 0 && len(v.rows) > len(v.frame.rowAt) {
		position = theme.Line{theme.S(t.Muted, fmt.Sprintf(" %d%% down ", 100*(v.cursor+1)/len(v.rows))), t.Rule(1)}
	}
	lines[1] = slices.Concat(states, theme.Line{t.Rule(width - states.Width() - position.Width())}, position)
	if len(v.look.Stranded) > 0 {
		lines = append(lines, theme.Line{theme.S(t.Warn, " Not shown, and cannot land: "+strings.Join(v.look.Stranded, "; "))})
	}
	return lines
}

func (v *Review) emptiness(t *theme.Theme, width int) []theme.Line {
	var end nothingWaits
	switch {
	case errors.As(v.failure, &end):
		return slices.Concat(theme.Paragraph(t.Text, end.said, width), theme.Paragraph(t.Muted, "Nothing waits for review.", width))
	case v.failure != nil:
		return theme.Paragraph(t.Bad, v.failure.Error(), width)
	case v.busy != "":
		return theme.Paragraph(t.Muted, "Reading the changes…", width)
	}
	return theme.Paragraph(t.Muted, v.look.Label()+" has no changes to review.", width)
}

func size(t *theme.Theme, f *diff.File) (line theme.Line) {
	if f.Binary {
		line = append(line, theme.S(t.Muted, " binary"))
	}
	if f.Added > 0 {
		line = append(line, theme.S(t.Good, fmt.Sprint(" +", f.Added)))
	}
	if f.Removed > 0 {
		line = append(line, theme.S(t.Bad, fmt.Sprint(" -", f.Removed)))
	}
	return line
}

func status(t *theme.Theme, f *diff.File) theme.Span {
	style := t.Accent
	switch f.Status {
	case 'A':
		style = t.Good
	case 'D':
		style = t.Bad
	}
	return theme.S(style, string(f.Status)+" ")
}

// diffLines scrolls as little as it must to show the cursor's row. The first line names the file of the top row.
func (v *Review) diffLines(t *theme.Theme) []theme.Line {
	room := max(v.frame.diff.Dy()-1, 1)
	v.frame.rowAt = slices.Repeat([]int{-1}, room)
	v.top = max(min(v.top, v.cursor), v.topFor(v.cursor, room))
	var lines []theme.Line
	if top := v.rows[v.top]; top.file >= 0 && top.kind != fileRow && v.frame.diff.Dy() > 1 {
		lines = append(lines, v.fileHeading(t, v.listed[top.file].File, false))
	}
	first := len(lines)
	for i := v.top; i < len(v.rows) && len(lines) < v.frame.diff.Dy(); i++ {
		for _, line := range v.draw(t, i) {
			if y := len(lines) - first; y < room {
				v.frame.rowAt[y] = i
			}
			lines = append(lines, line)
		}
	}
	v.frame.diff.Min.Y += first
	return lines
}

// height is how many lines of the screen a row takes.
func (v *Review) height(i int) int { return len(v.draw(v.host.Theme(), i)) }

// topFor is the first row from which a row still ends within so many lines.
func (v *Review) topFor(row, lines int) int {
	if len(v.rows) == 0 {
		return 0
	}
	for lines -= v.height(row); row > 0; row-- {
		if lines -= v.height(row - 1); lines < 0 {
			break
		}
	}
	return row
}
