package review

import (
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/mux/agent"
	"ragtime/tui/theme"
)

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
		return []theme.Line{t.Row(theme.Line{theme.S(t.Muted, remark(v.listed[r.file]))}, width, chosen)}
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
	return v.beside(t, v.codeLines(t, f, r.old, true, v.side(), chosen && onOld), v.codeLines(t, f, r.new, false, v.side(), chosen && !onOld))
}

// side is the width of each of two sides. It is the same for both, so that they wrap alike.
func (v *Review) side() int { return (v.frame.diff.Dx() - 1) / 2 }

func (v *Review) beside(t *theme.Theme, left, right []theme.Line) []theme.Line {
	return theme.Beside([][]theme.Line{left, right}, []int{v.side(), v.side()}, theme.S(t.Border, "│"), max(len(left), len(right)))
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

const plainMode = "100644"

var modes = map[string]string{plainMode: "a plain file", "100755": "executable", "120000": "a link", "160000": "a submodule"}

// remark says what a file's lines do not.
func remark(f listed) string {
	var parts []string
	if f.Status == 'R' {
		parts = append(parts, "renamed from "+diff.Spelled(f.OldPath))
	}
	if now := modes[f.NewMode]; f.Status == 'A' && f.NewMode != plainMode {
		parts = append(parts, now)
	} else if f.Status != 'A' && now != "" && f.NewMode != f.OldMode {
		parts = append(parts, "now "+now)
	}
	if f.Disguised {
		parts = append(parts, "git takes this text for binary")
	}
	switch {
	case f.folded && f.generated:
		parts = append(parts, "generated, so folded: z unfolds it")
	case f.folded:
		parts = append(parts, "folded: z unfolds it")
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
	}
	underSide := r.file >= 0 && v.twoSided(v.listed[r.file].File) && !r.apart && n.At.Line > 0
	if underSide {
		width = v.side()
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
		label := fmt.Sprint("line ", n.At.Line)
		if n.Changed || n.Removed && !n.OldSide {
			label += " was"
		}
		lines = []theme.Line{{theme.S(t.Muted, label+": "+strings.TrimSpace(n.Quote))}}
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
	switch {
	case r.apart && r.file >= 0: // else it would seem to be on the line above
		return slices.Insert(lines, 0, theme.Line{theme.Space(2), theme.S(t.Border, "┄┄┄")})
	case !underSide:
		return lines
	case n.OldSide:
		return v.beside(t, lines, nil)
	default:
		return v.beside(t, nil, lines)
	}
}

// tallest is the most lines that one line of code, or one note, takes.
func (v *Review) tallest() int { return max(min(len(v.frame.rowAt)/2, 12), 2) }
