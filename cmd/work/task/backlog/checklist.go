package backlog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/score"
	"ragtime/score/markdown"
)

// People's lists are looser than CommonMark: an item is inside the nearest one above it that is
// indented less, by whatever amount, and the space around a box may be missing.
var syntax = sync.OnceValue(func() (s struct{ item, heading, underline, rule, fence, frontMatter *regexp.Regexp }) {
	s.item = regexp.MustCompile(`^(?:> ?)*\s*([-*+•–]|\d{1,9}[.)])?(\s*)(.*)$`)
	s.heading = regexp.MustCompile(`^#{1,6} +(.*?)(?: +#+)?$`)
	s.underline = regexp.MustCompile(`^(=+|--+)$`)
	s.rule = regexp.MustCompile(`^(?:[-*_] *){3,}$`)
	s.fence = regexp.MustCompile("^(?:(?:[-*+]|\\d+[.)]) +)?(?:(```+)[^`]*|(~~~+).*)$")
	s.frontMatter = regexp.MustCompile(`(?s)^\s*--- *\n[\w-]+:.*?\n--- *\n`)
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
	words  string // of an item or a heading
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
	case len(mark) == 1 && (mark[0] < '0' || mark[0] > '9'):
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
		ln.kind, ln.words = heading, m[1]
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

// eachLine leaves out front matter and HTML comments.
func (l *List) eachLine(text string, visit func(line) error) error {
	front := syntax().frontMatter.FindString(text)
	number, comment := strings.Count(front, "\n"), 0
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
			continue
		case words == "":
			ln.kind = blank
		default:
			var err error
			if ln, err = l.classify(number, raw); err != nil {
				return err
			}
			if ln.kind == fenceStart {
				fence = ln
			}
		}
		if err := visit(ln); err != nil {
			return err
		}
	}
	if open := cmp.Or(fence.number, comment); open > 0 {
		return l.errorf(open, "this block is never closed, so it would hide the rest of the file")
	}
	return nil
}

// An entry is an item of the list that later lines may be inside.
type entry struct {
	line
	task    *Item            // the nearest task at or above it
	body    *strings.Builder // where its text goes; nil outside any task
	margin  int              // the indent of the body's first line, once there is one
	owner   *entry           // the entry that has the body
	context string           // its words, cut short
}

// outline follows the nesting of a checklist.
type outline struct {
	*List
	boxed    bool // whether the file has any box. If not, each outer item is a task
	section  string
	open     []*entry
	previous line
	bodies   map[*Item]*strings.Builder
	places   repeats
	titles   map[string]int
}

func (l *List) readChecklist(text string) error {
	o := outline{List: l, bodies: map[*Item]*strings.Builder{}, places: repeats{}, titles: map[string]int{}}
	err := l.eachLine(text, func(ln line) error {
		o.boxed = o.boxed || ln.box != noBox
		return nil
	})
	if err == nil {
		err = l.eachLine(text, o.read)
	}
	if err != nil {
		return err
	}
	if len(l.Items)+l.Finished == 0 {
		return l.errorf(1, "there is no list: write lines such as \"- [ ] Fix the login\", or save the output of `%s`", IssuesCommand)
	}
	for _, item := range l.Items {
		if body := markdown.Tidy(o.bodies[item].String()); body != "" {
			item.Fields["body"] = body
		}
		if title := nameOf(item.Title); o.titles[title] == 1 { // so it is still known under another heading
			item.nameInFile = title
		}
	}
	return nil
}

func (o *outline) read(ln line) error {
	previous := o.previous
	o.previous = ln
	// Text that follows straight on belongs to the item, however it is indented.
	continues := ln.kind == blank || ln.kind == fenced || previous.kind != blank && (ln.kind == prose || ln.kind == fenceStart)
	for !continues && len(o.open) > 0 && o.open[len(o.open)-1].indent >= ln.indent {
		o.open = o.open[:len(o.open)-1]
	}
	outer := &entry{}
	if len(o.open) > 0 {
		outer = o.open[len(o.open)-1]
	}
	switch {
	case ln.kind == bullet:
		return o.begin(ln, outer)
	case outer.owner != nil:
		outer.owner.write(ln)
	case ln.kind == heading:
		o.section = shorten(ln.words)
	case ln.kind == rule && previous.kind == prose && syntax().underline.MatchString(ln.words):
		o.section = shorten(oneLine(previous.raw))
	}
	return nil
}

func (o *outline) begin(ln line, outer *entry) error {
	e := &entry{line: ln, task: outer.task, owner: outer.owner, context: shorten(ln.words)}
	o.open = append(o.open, e)
	switch {
	case ln.box == noBox && e.owner != nil:
		e.owner.write(ln)
		return nil
	case ln.box == noBox && o.boxed:
		o.Unboxed++
		return nil
	}
	e.owner, e.body = e, &strings.Builder{}
	o.titles[nameOf(ln.words)]++
	place := o.places.numbered(nameOf(o.section, outer.context, ln.words))
	if ln.box == tickedBox {
		o.Finished++
		return nil
	}
	e.task = &Item{Line: ln.number, Title: ln.words, Fields: score.Object{}, names: []string{place}}
	o.bodies[e.task] = e.body
	if o.section != "" {
		e.task.Fields["section"] = o.section
	}
	if outer.context != "" {
		e.task.Fields["part_of"] = outer.context
	}
	if outer.task != nil {
		outer.task.Parts = append(outer.task.Parts, e.task)
	}
	return o.add(e.task)
}

// write adds a line to the body, without the indent that the first one had.
func (e *entry) write(ln line) {
	if e.body.Len() == 0 {
		if ln.kind == blank {
			return
		}
		e.margin = len(ln.raw) - len(strings.TrimLeft(ln.raw, " \t"))
	}
	cut := min(e.margin, len(ln.raw)-len(strings.TrimLeft(ln.raw, " \t")))
	e.body.WriteString(ln.raw[cut:] + "\n")
}

// shorten bounds what is copied into each task below a heading or an item.
func shorten(words string) string { return fmt.Sprintf("%.200s", words) }
