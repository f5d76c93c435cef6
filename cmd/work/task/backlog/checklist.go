package backlog

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An entry is an item of a list, which later lines may be inside.
type entry struct {
	line
	item  *Item  // its own task, unless it is finished or has no box
	task  *Item  // the nearest task at or above it
	owner *entry // the nearest entry at or above it that is a task, finished or not
	body  []line
	// These are set for an owner.
	parent *entry // the owner that it is within
	text   string // its line and its body, if it is finished and has one
	shared bool   // a task has that text
}

// checklist follows the nesting of the list in one section.
type checklist struct {
	*plan
	*section
	hasBox bool // in this section
	open   []*entry
	owners []*entry
	// stray is the text since the latest outer task that is in none.
	stray []line
	// explained is set once such text has stood between two tasks: in this list, text goes with the task above it.
	explained bool
}

func (p *plan) readChecklist(s *section) error {
	c := checklist{plan: p, section: s, hasBox: slices.ContainsFunc(s.lines, isBox)}
	previous := line{kind: blank}
	for _, ln := range s.lines {
		if err := c.read(ln, previous); err != nil {
			return err
		}
		previous = ln
	}
	c.placeStray(c.explained)
	for _, e := range c.owners {
		if e.item != nil {
			e.unwrap()
			e.item.setBody(e.body)
		} else if slices.ContainsFunc(e.body, line.saysSomething) {
			e.text, p.ticked = textOf(append([]line{e.line}, e.body...)), append(p.ticked, e)
		}
	}
	return nil
}

func (c *checklist) read(ln, previous line) error {
	// Text that follows straight on belongs to the item, however it is indented.
	continues := ln.kind == blank || ln.kind == fenced || previous.kind != blank && (ln.kind == prose || ln.kind == fenceStart)
	for !continues && len(c.open) > 0 && c.open[len(c.open)-1].indent >= ln.indent {
		c.open = c.open[:len(c.open)-1]
	}
	outer := &entry{}
	if len(c.open) > 0 {
		outer = c.open[len(c.open)-1]
	}
	if ln.kind == bullet {
		e := &entry{line: ln, task: outer.task, owner: outer.owner}
		c.open = append(c.open, e)
		// Beside headings that are the tasks, a plain list is no more than text.
		if ln.box != noBox || outer.owner == nil && !c.boxed && len(c.steps) == 0 && !c.asides[c.section] {
			return c.beginTask(e, outer)
		}
	}
	if outer.owner != nil {
		outer.owner.body = append(outer.owner.body, ln)
	} else {
		c.stray = append(c.stray, ln)
	}
	return nil
}

func (c *checklist) beginTask(e, outer *entry) (err error) {
	if outer.owner == nil {
		c.placeStray(true)
	}
	e.owner, e.parent, c.owners = e, outer.owner, append(c.owners, e)
	if e.item, err = c.begin(c.section, e.line, c.name(), shorten(outer.words), e.box == tickedBox); e.item != nil {
		if e.task, e.item.parent = e.item, e.parent; outer.task != nil {
			outer.task.Needs = append(outer.task.Needs, e.item)
		}
	}
	return err
}

// placeStray gives the text to the task above it, if it may and that is plainly where it belongs, or else to the section.
func (c *checklist) placeStray(toTask bool) {
	stray := c.stray
	c.stray = nil
	if !slices.ContainsFunc(stray, line.saysSomething) {
		return
	}
	// A ruled line, or a label above the next list, parts text from the task above it.
	last := stray[len(stray)-1]
	for i := len(stray) - 1; last.kind == blank; i-- {
		last = stray[i]
	}
	parted := slices.ContainsFunc(stray, func(ln line) bool { return ln.kind == rule }) || last.kind == bullet || strings.HasSuffix(strings.TrimRight(last.raw, "*_ "), ":")
	if above := c.lastOuter(); above != nil && toTask && !parted && (above.item != nil || slices.ContainsFunc(stray, isCode)) {
		above.body, c.explained = append(above.body, stray...), true
		return
	}
	for _, ln := range stray {
		if ln.kind == bullet && c.hasBox {
			c.Unboxed++
		}
	}
	c.loose = append(c.loose, stray...)
}

func isCode(ln line) bool { return ln.kind == fenceStart }

// lastOuter returns the latest task that is within no other.
func (c *checklist) lastOuter() (outer *entry) {
	for _, e := range slices.Backward(c.owners) {
		if outer == nil || e.indent < outer.indent {
			outer = e
		}
		if outer.indent <= c.owners[0].indent {
			break
		}
	}
	return outer
}

// unwrap takes the rest of a hard-wrapped title out of the body.
func (e *entry) unwrap() {
	title := []string{e.item.Title}
	for last := e.line; len(e.body) > 0 && wrapsInto(last, e.body[0]) && len(title) < 10; last, e.body = e.body[0], e.body[1:] {
		title = append(title, oneLine(e.body[0].raw))
	}
	e.item.Title = strings.Join(title, " ")
}

// wrapsInto reports whether a line stops in mid-sentence, and the next goes on with it.
func wrapsInto(ln, next line) bool {
	words := strings.TrimRight(oneLine(ln.raw), "*_")
	if next.kind != prose || next.number != ln.number+1 || strings.LastIndexAny(words, ".!?:") == len(words)-1 {
		return false
	}
	first, _ := utf8.DecodeRuneInString(oneLine(next.raw))
	width := utf8.RuneCountInString(words)
	return strings.HasSuffix(words, ",") || width >= 30 && unicode.IsLower(first) || width >= 60 && width <= 120
}
