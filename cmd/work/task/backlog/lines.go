package backlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/score/markdown"
)

// People's lists are looser than CommonMark: an item is inside the nearest one above it that is
// indented less, by whatever amount, and the space around a box may be missing.
var syntax = sync.OnceValue(func() (s struct{ item, heading, underline, rule, fence, frontMatter *regexp.Regexp }) {
	s.item = regexp.MustCompile(`^(?:> ?)*\s*([-*+•–]|\d{1,9}[.)])?(\s*)(.*)$`)
	s.heading = regexp.MustCompile(`^(#{1,6}) +(.*?)(?: +#+)?$`)
	s.underline = regexp.MustCompile(`^(=+|--+)$`)
	s.rule = regexp.MustCompile(`^(?:[-*_] *){3,}$`)
	s.fence = regexp.MustCompile("^(?:(?:[-*+]|\\d+[.)]) +)?(?:(```+)[^`]*|(~~~+).*)$")
	s.frontMatter = regexp.MustCompile(`(?s)^\s*--- *\n\s*[\w-]+:.*?\n--- *\n`)
	return s
})

type box int

const (
	noBox box = iota
	emptyBox
	tickedBox
)

// A line of the file, as far as it can be understood by itself.
type line struct {
	number int
	raw    string
	indent int
	kind   lineKind
	box    box
	ranked bool   // an item with a number for its bullet
	words  string // of an item or a heading
	level  int    // of a heading
}

type lineKind int

const (
	prose lineKind = iota
	blank
	bullet
	heading
	rule
	fenceStart
	fenced
)

// cutBox returns the box that words start with. odd is a mark such as [-], which could mean either.
// A digit or a capital, as in [1] or [P], is a label.
func cutBox(words string) (b box, rest, odd string) {
	inside, rest, closed := strings.Cut(words, "]")
	mark, opened := strings.CutPrefix(inside, "[")
	if !opened || !closed || strings.HasPrefix(rest, "(") {
		return noBox, words, ""
	}
	switch mark = strings.TrimSpace(mark); {
	case mark == "":
		return emptyBox, rest, ""
	case slices.Contains([]string{"x", "X", "✓", "✔", "✔\ufe0f", "✅"}, mark):
		return tickedBox, rest, ""
	case len(mark) == 1 && (mark[0] < '0' || mark[0] > '9') && (mark[0] < 'A' || mark[0] > 'Z' || mark == "V"):
		return noBox, words, mark
	}
	return noBox, words, ""
}

func (l *List) classify(number int, raw string) (line, error) {
	words := oneLine(raw)
	ln := line{number: number, raw: raw, indent: indentOf(raw)}
	if words == "" {
		ln.kind = blank
		return ln, nil
	}
	if m := syntax().fence.FindStringSubmatch(words); m != nil {
		ln.kind, ln.words = fenceStart, m[1]+m[2]
		return ln, nil
	}
	if m := syntax().heading.FindStringSubmatch(words); m != nil {
		ln.kind, ln.level, ln.words = heading, len(m[1]), m[2]
		return ln, nil
	}
	if syntax().rule.MatchString(words) || syntax().underline.MatchString(words) {
		ln.kind, ln.words = rule, words
		return ln, nil
	}
	m := syntax().item.FindStringSubmatch(words)
	b, rest, odd := cutBox(m[3])
	switch bulleted := m[1] != "" && m[2] != ""; {
	case odd != "" && m[1] != "":
		return ln, l.errorf(number, "[%s] could mean done or to do: make it [x] or [ ]", odd)
	case b == emptyBox && strings.TrimSpace(rest) == "":
		return ln, l.errorf(number, "this box has no title: give it one, or delete the line")
	case b != noBox || bulleted:
		ln.kind, ln.box, ln.words = bullet, b, strings.TrimSpace(rest)
		ln.ranked = strings.ContainsAny(m[1], ".)")
	}
	return ln, nil
}

// indentOf counts columns, with a tab stop at every fourth.
func indentOf(raw string) (columns int) {
	for _, r := range raw {
		switch r {
		case '\t':
			columns += 4 - columns%4
		case ' ', '\u00a0':
			columns++
		default:
			return columns
		}
	}
	return columns
}

// readLines notes front matter and HTML comments as left out.
func (l *List) readLines(text string) (lines []line, err error) {
	front := syntax().frontMatter.FindString(text)
	number, comment := strings.Count(front, "\n"), 0
	if number > 0 {
		l.LeftOut = Spans{{1, number}}
	}
	var fence line
	for raw := range strings.Lines(text[len(front):]) {
		number++
		raw = strings.TrimSuffix(raw, "\n")
		words := strings.TrimSpace(raw)
		ln := line{number: number, raw: raw, kind: fenced}
		switch {
		case fence.kind == fenceStart:
			if strings.HasPrefix(words, fence.words) && strings.Trim(words, fence.words[:1]) == "" {
				fence = line{}
			}
		case comment > 0 || strings.HasPrefix(words, "<!--"):
			if comment = cmp.Or(comment, number); strings.Contains(words, "-->") {
				comment = 0
			}
			l.LeftOut.add(number)
			continue
		case words == "":
			if ln.kind = blank; lines == nil || lines[len(lines)-1].kind == blank {
				continue
			}
		default:
			if ln, err = l.classify(number, raw); err != nil {
				return nil, err
			}
			if ln.kind == fenceStart {
				fence = ln
			}
		}
		if last := len(lines) - 1; last >= 0 && underlines(ln, lines[last]) && (last == 0 || lines[last-1].kind != prose && lines[last-1].kind != bullet) {
			lines[last].kind, lines[last].words, lines[last].level = heading, oneLine(lines[last].raw), 1+strings.Count(ln.words[:1], "-")
		}
		if lines = append(lines, ln); len(lines) > maxLines {
			return nil, l.errorf(number, "a plan has at most %d lines: split the file", maxLines)
		}
	}
	if open := cmp.Or(fence.number, comment); open > 0 {
		return nil, l.errorf(open, "this block is never closed, so it would hide the rest of the file")
	}
	return lines, nil
}

func underlines(ln, above line) bool {
	return ln.kind == rule && above.kind == prose && above.indent == 0 && syntax().underline.MatchString(ln.words)
}

// textOf joins lines, without the indent that the first one has.
func textOf(lines []line) string {
	var text strings.Builder
	margin := -1
	for _, ln := range lines {
		indent := len(ln.raw) - len(strings.TrimLeft(ln.raw, " \t"))
		if margin < 0 && ln.kind != blank {
			margin = indent
		}
		text.WriteString(ln.raw[max(0, min(margin, indent)):] + "\n")
	}
	return markdown.Tidy(text.String())
}

// saysSomething reports whether there is more to a line than layout.
func (ln line) saysSomething() bool { return ln.kind != blank && ln.kind != rule }
