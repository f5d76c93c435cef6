package review

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/clipperhouse/displaywidth"

	"ragtime/cmd/repo/diff"
	"ragtime/tui/syntax"
	"ragtime/tui/theme"
)

const (
	tabWidth = 4
	// bytesPerCell bounds how much of a line is looked at, so that one of any length is as quick to draw as a short one.
	bytesPerCell = 8
	// excerptLines is how much is shown of a line that is too long to show whole.
	excerptLines = 3
	// longestShown is the most of one line that w shows.
	longestShown = 256 << 10
	// lead is how much is kept before the change or the match that a long line is shown from.
	lead = 20
)

// gutter is the width of the cursor's mark, a line's number and its sign.
func gutter(f *diff.File) int {
	last := 0
	if n := len(f.Lines); n > 0 {
		last = max(f.Lines[n-1].Old, f.Lines[n-1].New)
	}
	return max(len(strconv.Itoa(last)), 3) + 4
}

// codeLines draws a line, or nothing for nil, wrapped in width cells.
func (v *Review) codeLines(t *theme.Theme, f *diff.File, line *diff.Line, oldSide bool, width int, chosen bool) []theme.Line {
	if line == nil {
		return nil
	}
	pens := pens{text: t.Text, match: t.WarnChip, spelled: t.Warn.Reverse(true)}
	margin, sign, pointer, number := t.Muted, t.Text, " ", line.New
	if oldSide {
		number = line.Old
	}
	switch line.Kind {
	case diff.Added:
		margin, sign, pens.text, pens.mark = t.Good, t.AddedMark, t.Added, t.AddedMark
	case diff.Removed:
		margin, sign, pens.text, pens.mark = t.Bad, t.RemovedMark, t.Removed, t.RemovedMark
	}
	if chosen {
		margin, pointer = t.Key.Inherit(t.Selected), "▸"
		pens.text = pens.text.UnsetBackground().Inherit(t.Selected)
	}
	if pens.runs = v.colours.of(f, line); pens.runs != nil {
		for kind := range pens.code {
			pens.code[kind] = t.Code[kind].Inherit(pens.text)
		}
	}
	digits, room := gutter(f)-4, max(width-gutter(f), 2)
	lines, whole := wrap(line, v.matcher(), &pens, room, v.tallest())
	if len(line.Text) > longestShown {
		lines = append(lines, t.Press("rt diff", fmt.Sprintf("prints all %d bytes", len(line.Text))))
	} else if !whole {
		lines = append(lines, t.Press("w", fmt.Sprintf("shows all %d bytes", len(line.Text))))
	} else if line.Unended && line.Kind != diff.Same {
		lines = append(lines, theme.Line{theme.S(t.Muted, "(no line break at the end)")})
	}
	for i, text := range lines {
		left := theme.Line{{Text: fmt.Sprintf("%s%*d ", pointer, digits, number), Style: margin}, {Text: string(line.Kind), Style: sign}, {Text: " ", Style: pens.text}}
		if i > 0 {
			left[0].Text, left[1].Text = strings.Repeat(" ", digits+2), " "
		}
		lines[i] = slices.Concat(left, text, theme.Line{{Text: strings.Repeat(" ", max(room-text.Width(), 0)), Style: pens.text}})
	}
	return lines
}

// matcher finds what matches does, or is nil.
func (v *Review) matcher() *regexp.Regexp {
	if v.query == "" {
		return nil
	}
	pattern := regexp.QuoteMeta(v.query)
	if v.query == strings.ToLower(v.query) {
		pattern = "(?i)" + pattern
	}
	if v.pattern == nil || v.pattern.String() != pattern {
		v.pattern, _ = regexp.Compile(pattern) // else nothing is highlighted
	}
	return v.pattern
}

type pens struct {
	text, mark, match, spelled lipgloss.Style
	code                       [theme.CodeKinds]lipgloss.Style
	runs                       []syntax.Run
}

// at is the pen for a byte of the line. It is called with ever later ones.
func (p *pens) at(i int) *lipgloss.Style {
	for len(p.runs) > 0 && p.runs[0].To <= i {
		p.runs = p.runs[1:]
	}
	if len(p.runs) == 0 {
		return &p.text
	}
	return &p.code[p.runs[0].Kind]
}

// wrap draws a line's text in at most height lines of width cells. If that is too little, it begins
// near the first match or change, and whole is false.
func wrap(line *diff.Line, query *regexp.Regexp, pens *pens, width, height int) (lines []theme.Line, whole bool) {
	text := line.Text
	marked := func(at int) bool {
		return slices.ContainsFunc(line.Marks, func(s diff.Span) bool { return s.From <= at && at < s.To })
	}
	if !marked(len(text) - 1) { // a CRLF is worth showing only where it is the change
		text = strings.TrimSuffix(text, "\r")
	}
	start, excerpt := 0, min(height-1, excerptLines)
	if len(text) > width*height {
		start = firstOfInterest(line, query, width*(excerpt-1))
	}
	end := min(len(text), start+width*height*bytesPerCell)
	var matches [][]int
	if query != nil {
		matches = query.FindAllStringIndex(text[start:end], -1)
	}
	w := wrapper{width: width}
	if start > 0 {
		w.put("…", 1, &pens.text)
	}
	at := start
	for clusters := displaywidth.StringGraphemes(text[start:end]); len(w.lines) <= height && clusters.Next(); at += len(clusters.Value()) {
		if at > start && text[at-1] == ' ' {
			w.beginWord(text[at:end])
		}
		pen := pens.at(at)
		for len(matches) > 0 && start+matches[0][1] <= at {
			matches = matches[1:]
		}
		if len(matches) > 0 && start+matches[0][0] <= at {
			pen = &pens.match
		} else if marked(at) {
			pen = &pens.mark
		}
		switch cluster := clusters.Value(); {
		case cluster == "\t":
			w.putCells(strings.Repeat(" ", tabWidth-w.used%tabWidth), pen)
		case len(cluster) == 1 && ' ' <= cluster[0] && cluster[0] <= '~', clusters.Width() > 0 && diff.Spelled(cluster) == cluster:
			w.put(cluster, clusters.Width(), pen)
		default:
			w.putCells(spellAll(cluster), &pens.spelled)
		}
	}
	w.endLine()
	if whole = start == 0 && at == len(text) && len(w.lines) <= height; whole {
		return w.lines, true
	}
	return w.lines[:min(len(w.lines), excerpt)], false
}

// firstOfInterest is where to begin a line, so that its first match or change is within so many cells.
func firstOfInterest(line *diff.Line, query *regexp.Regexp, cells int) (at int) {
	const searched = 64 << 10
	if len(line.Marks) > 0 {
		at = line.Marks[0].From
	}
	if query != nil {
		if match := query.FindStringIndex(line.Text[:min(len(line.Text), searched)]); match != nil {
			at = match[0]
		}
	}
	if at < max(cells-lead, 2*lead) {
		return 0
	}
	for at -= lead; at > 0 && !utf8.RuneStart(line.Text[at]); at-- {
	}
	return at
}

// spellAll spells out a cluster that a terminal would act on, or would not show. A tower of accents is cut short.
func spellAll(cluster string) string {
	var out strings.Builder
	for cluster != "" && out.Len() < 100 {
		spelled, size := diff.SpellFirst(cluster)
		if r, _ := utf8.DecodeRuneInString(cluster); spelled == "" {
			spelled = fmt.Sprintf("<%U>", r)
		}
		out.WriteString(spelled)
		cluster = cluster[size:]
	}
	return out.String()
}

// wrapper gathers clusters into spans, and spans into lines.
type wrapper struct {
	width, used int
	lines       []theme.Line
	line        theme.Line
	span        strings.Builder
	pen         *lipgloss.Style
}

func (w *wrapper) put(cluster string, cells int, pen *lipgloss.Style) {
	if w.used+cells > w.width {
		w.endLine()
	}
	if pen != w.pen {
		w.endSpan()
	}
	w.span.WriteString(cluster)
	w.pen, w.used = pen, w.used+cells
}

// beginWord ends the line if that keeps the first word of text in one piece, and wastes little.
func (w *wrapper) beginWord(text string) {
	word, _, _ := strings.Cut(text[:min(len(text), w.width)], " ")
	if room := w.width - w.used; room < w.width/3 && displaywidth.String(word) > room {
		w.endLine()
	}
}

func (w *wrapper) putCells(ascii string, pen *lipgloss.Style) {
	for i := range len(ascii) {
		w.put(ascii[i:i+1], 1, pen)
	}
}

func (w *wrapper) endSpan() {
	if w.span.Len() > 0 {
		w.line = append(w.line, theme.Span{Text: w.span.String(), Style: *w.pen})
		w.span.Reset()
	}
}

func (w *wrapper) endLine() {
	w.endSpan()
	w.lines, w.line, w.used = append(w.lines, w.line), nil, 0
}
