package review

import (
	"errors"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/diff"
	"ragtime/cmd/review"
	"ragtime/mux/agent"
	"ragtime/tui/theme"
)

const (
	// From listBeside columns on, the files are beside the diff and not above it. From roomForTwo, the diff has two sides.
	listBeside = 120
	roomForTwo = 140
)

// frame is where things were in the last Render.
type frame struct {
	list, diff image.Rectangle
	firstFile  int
	rowAt      []int // for each line of the diff, its row or -1
}

func (f frame) fileAt(x, y int) (file int, ok bool) {
	return f.firstFile + y - f.list.Min.Y, image.Pt(x, y).In(f.list)
}

// Render implements view.View.
func (v *Review) Render(width, height int) string {
	t := v.host.Theme()
	lines := v.heading(t, width)
	if len(v.rows) == 0 {
		v.frame = frame{}
		return theme.Render(theme.Clip(slices.Concat(lines, []theme.Line{nil}, theme.Indent(v.emptiness(t, width-4), 2)), width, height))
	}
	body := image.Rect(0, len(lines), width, max(height, len(lines)+1))
	v.frame.list, v.frame.diff = image.Rectangle{}, body
	switch {
	case width >= listBeside:
		v.frame.list = image.Rect(0, body.Min.Y, min(width/5+4, 44), body.Max.Y)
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
	list, text := v.fileList(t), v.diffLines(t)
	switch {
	case width >= listBeside:
		text = theme.Beside([][]theme.Line{list, text}, []int{v.frame.list.Dx(), v.frame.diff.Dx()}, theme.S(t.Border, "│"), body.Dy())
	case len(list) > 0:
		text = slices.Concat(list, []theme.Line{v.listRule(t, width)}, text)
	}
	return theme.Render(theme.Clip(append(lines, text...), width, height))
}

func (v *Review) heading(t *theme.Theme, width int) []theme.Line {
	if v.look == nil {
		return t.Title("REVIEW", nil, nil, width)
	}
	left := theme.Line{theme.S(t.Strong, v.look.Label()+"  "), theme.S(t.Muted, v.look.Title)}
	var right theme.Line
	if n := len(review.Unsent(v.placed)); n > 0 {
		right = append(right, theme.S(t.Warn, count(n, "note")+"  "))
	}
	if v.busy != "" {
		right = append(right, theme.S(t.Muted, v.busy+"…"))
	} else {
		var all diff.File
		for _, f := range v.files {
			all.Added, all.Removed = all.Added+f.Added, all.Removed+f.Removed
		}
		right = slices.Concat(right, theme.Line{theme.S(t.Muted, count(len(v.files), "file"))}, size(t, &all))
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
	if v.from != v.look.Base {
		tell(theme.S(t.Chip, " since your last look "), "s", "shows all")
	}
	lines[1] = append(states, t.Rule(width-states.Width()))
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

// pathLine gives up the start of a path that is too long, since its end tells more.
func pathLine(t *theme.Theme, name string, width int) theme.Line {
	name = theme.Clean(diff.Spelled(name))
	if extra := ansi.StringWidth(name) - width; extra > 0 {
		name = ansi.TruncateLeft(name, extra+1, "…")
	}
	dir, base := path.Split(name)
	return theme.Line{theme.S(t.Muted, dir), theme.S(t.Text, base)}
}

func (v *Review) fileList(t *theme.Theme) (lines []theme.Line) {
	width, chosen := v.frame.list.Dx(), v.here().file
	from, to := v.listScroll.Window(chosen, len(v.listed), v.frame.list.Dy())
	v.frame.firstFile = from
	for i := from; i < to; i++ {
		f := v.listed[i]
		right := append(size(t, f.File), theme.Space(1))
		if f.notes > 0 {
			right = slices.Insert(right, 0, theme.S(t.Warn, fmt.Sprint(" ✎", f.notes)))
		}
		left := append(theme.Line{theme.Space(2), status(t, f.File)}, pathLine(t, f.Path, max(width-5-right.Width(), 2))...)
		if i == chosen {
			left[0], left[len(left)-1].Style = theme.S(t.Accent, "▸ "), t.Strong
		}
		line := theme.Spread(left, right, width)
		if i == chosen && v.inList {
			line = line.On(t.Selected)
		}
		lines = append(lines, line)
	}
	return lines
}

func (v *Review) listRule(t *theme.Theme, width int) theme.Line {
	if more := len(v.listed) - v.listScroll.Top() - v.frame.list.Dy(); more > 0 {
		line := theme.Line{t.Rule(3), theme.S(t.Muted, fmt.Sprintf(" %d more ", more))}
		return append(line, t.Rule(width-line.Width()))
	}
	return theme.Line{t.Rule(width)}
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

// draw returns a row's lines, each as wide as the diff.
func (v *Review) draw(t *theme.Theme, i int) []theme.Line {
	r, width, chosen := v.rows[i], v.frame.diff.Dx(), i == v.cursor && !v.inList
	switch r.kind {
	case fileRow:
		heading := v.fileHeading(t, v.listed[r.file].File, chosen)
		if i == v.top || i == 0 {
			return []theme.Line{heading}
		}
		return []theme.Line{nil, heading}
	case remarkRow:
		return []theme.Line{t.Row(theme.Line{theme.S(t.Muted, remark(v.listed[r.file].File))}, width, chosen)}
	case hunkRow:
		line := theme.Line{theme.S(t.Border, "┄┄┄"), theme.S(t.Muted, strings.TrimRight(" "+diff.Spelled(r.new.Text), " ")+" ")}
		return []theme.Line{t.Row(append(line, theme.S(t.Border, strings.Repeat("┄", max(width-2-line.Width(), 0)))), width, chosen)}
	case noteRow:
		return v.noteLines(t, r, chosen)
	}
	f := v.listed[r.file].File
	if !v.twoSided(f) {
		return v.codeLines(t, f, r.new, r.new.Kind == diff.Removed, width, chosen)
	}
	onOld := r.new == nil || v.onOld && r.old != nil
	widths := []int{(width - 1) / 2, width / 2}
	left, right := v.codeLines(t, f, r.old, true, widths[0], chosen && onOld), v.codeLines(t, f, r.new, false, widths[1], chosen && !onOld)
	return theme.Beside([][]theme.Line{left, right}, widths, theme.S(t.Border, "│"), max(len(left), len(right)))
}

func (v *Review) fileHeading(t *theme.Theme, f *diff.File, chosen bool) theme.Line {
	width, right := v.frame.diff.Dx(), append(size(t, f), theme.Space(1))
	left := append(theme.Line{theme.Space(2), status(t, f)}, pathLine(t, f.Path, max(width-5-right.Width(), 2))...)
	if left[len(left)-1].Style = t.Strong; chosen {
		left[0] = theme.S(t.Accent, "▸ ")
		return theme.Spread(left, right, width).On(t.Selected)
	}
	return theme.Spread(left, right, width).On(t.Bar)
}

var modes = map[string]string{"100644": "a plain file", "100755": "executable", "120000": "a link", "160000": "a submodule"}

// remark says what a file's lines do not.
func remark(f *diff.File) string {
	var parts []string
	if f.Status == 'R' {
		parts = append(parts, "renamed from "+diff.Spelled(f.OldPath))
	}
	if now := modes[f.NewMode]; now != "" && f.NewMode != f.OldMode && (f.Status != 'A' || f.NewMode != "100644") {
		parts = append(parts, "now "+now)
	}
	switch {
	case f.Binary:
		parts = append(parts, fmt.Sprintf("binary, or over %d MiB", diff.MaxFileMiB))
	case f.TooLong:
		parts = append(parts, "too long to show here: rt diff prints it")
	case f.Status == unchanged:
		parts = append(parts, "not among these changes")
	}
	return strings.Join(parts, "; ")
}

func (v *Review) noteLines(t *theme.Theme, r row, chosen bool) []theme.Line {
	n, width := r.note, v.frame.diff.Dx()
	indent := 2
	if r.file >= 0 {
		indent = gutter(v.listed[r.file].File) - 2
		if v.twoSided(v.listed[r.file].File) && !n.OldSide && !r.apart && n.At.Line > 0 {
			indent += (width + 1) / 2
		}
	}
	edge, text, by := t.Warn, t.Text, n.By
	if by == agent.Human {
		by = "you"
	}
	if n.Sent() {
		edge, text, by = t.Muted, t.Muted, by+", sent"
	}
	room := max(width-indent-3, 2)
	var lines []theme.Line
	if n.Problem != "" {
		lines = theme.Excerpt(t.Bad, n.Problem, room, 2)
	} else if n.Line > 0 && (r.apart || n.Changed || n.Removed && !n.OldSide) {
		label := fmt.Sprint("line ", n.At.Line, ": ")
		if n.Changed || n.Removed && !n.OldSide {
			label = "the line was: "
		}
		lines = []theme.Line{{theme.S(t.Muted, label+strings.TrimSpace(n.Quote))}}
	}
	words := theme.Excerpt(text, by+": "+strings.TrimSpace(n.Text), room, v.tallest()+1)
	if name, rest, ok := strings.Cut(words[0].String(), ":"); ok {
		words[0] = theme.Line{theme.S(edge, name+":"), theme.S(text, rest)}
	}
	if len(words) > v.tallest() {
		words = append(words[:v.tallest()-1], t.Press("w", "shows the rest"))
	}
	lines = append(lines, words...)
	for i, line := range lines {
		if line = slices.Concat(theme.Line{theme.S(edge, "┃ ")}, line).Fit(width - indent); chosen {
			line = line.On(t.Selected)
		}
		lines[i] = slices.Concat(theme.Line{theme.Space(indent)}, line)
	}
	if chosen {
		lines[0][0] = theme.S(t.Accent, strings.Repeat(" ", max(indent-2, 0))+"▸ ")
	}
	return lines
}

// tallest is the most lines that one line of code, or one note, takes.
func (v *Review) tallest() int { return max(min(len(v.frame.rowAt)/2, 12), 2) }
