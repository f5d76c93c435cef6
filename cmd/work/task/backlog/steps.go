package backlog

import (
	"regexp"
	"slices"
	"sync"
)

var stepHeadings = sync.OnceValue(func() (h struct{ task, step, numbered, checks, aside *regexp.Regexp }) {
	h.task = regexp.MustCompile(`(?i)^\W*task #?\d`)
	h.step = regexp.MustCompile(`(?i)^\W*step #?\d`)
	h.numbered = regexp.MustCompile(`(?i)^\W*(?:(?:phase|stage|part|milestone) )?\d{1,3}\b`)
	const checks = `(?:verification|validation)(?: plan| steps| checklist)?|test plan`
	const criteria = `(?:acceptance|success) criteria|definition of done`
	h.checks = regexp.MustCompile(`(?i)^\PL*(?:` + checks + `|` + criteria + `)\PL*$`)
	// With a number before them, these are steps.
	const unnumbered = checks + `|(?:new|test) files`
	h.aside = regexp.MustCompile(`(?i)^(?:[^\pL\pN]*(?:` + unnumbered + `)|\PL*(?:` + criteria + `|context|background|overview|summary|description|problem|(?:non-)?goals?|why|notes|risks|` +
		`references|out of scope|(?:(?:critical|key|relevant|affected|changed|modified) )?files(?: to (?:modify|change|create)\S*| changed| modified)?))\PL*$`)
	return h
})

// under returns the sections whose heading matches, below the top level, and those within them.
func under(sections []*section, pattern *regexp.Regexp) map[*section]bool {
	found := map[*section]bool{}
	for _, s := range sections {
		if found[s.parent] || s.heading.level > 1 && pattern.MatchString(s.heading.words) {
			found[s] = true
		}
	}
	return found
}

func where(sections []*section, keep func(*section) bool) []*section {
	return slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return !keep(s) })
}

// choose settles what the tasks are. Boxes come before any heading but "Task 3", and "Step 3" if it has none.
// So do plain lists, unless there is other text under the headings too.
func (p *plan) choose(sections []*section) {
	h, headed := stepHeadings(), sections[1:]
	asides, checks := under(sections, h.aside), under(sections, h.checks)
	isWork := func(s *section) bool { return !asides[s] }
	named := func(pattern *regexp.Regexp) []*section {
		return where(headed, func(s *section) bool { return pattern.MatchString(s.heading.words) })
	}
	anyHas := func(sections []*section, is func(line) bool) bool {
		return slices.ContainsFunc(sections, func(s *section) bool { return slices.ContainsFunc(s.lines, is) })
	}
	work, numbered := where(sections, isWork), named(h.step)
	if len(numbered) == 0 {
		numbered = where(siblings(named(h.numbered)), isWork)
	}
	// Boxes that only check the work do not stand for it, if it is numbered elsewhere.
	hasNumbers := len(numbered) > 0 || anyHas(work, func(ln line) bool { return ln.ranked })
	p.boxed = anyHas(where(sections, func(s *section) bool { return !hasNumbers || !checks[s] }), isBox)

	isText := func(s *section) bool { return lacksList(s) && hasProse(s) }
	steps, outer := named(h.task), siblings(headed)
	if !anyHas(work, isBullet) && !slices.ContainsFunc(where(outer, isWork), isText) { // there is nothing else
		asides = nil
	}
	switch outer = where(outer, isWork); {
	case len(steps) > 0:
	case p.boxed:
		steps = withoutBox(named(h.step), sections)
	case slices.ContainsFunc(numbered, hasProse) || slices.ContainsFunc(numbered, lacksList):
		steps, p.asides = numbered, map[*section]bool{}
		for _, s := range named(h.numbered) { // the user may have meant these as steps too
			p.asides[s] = asides[s]
		}
	case len(numbered) == 0 && slices.ContainsFunc(outer, isText):
		steps = outer
		fallthrough
	default:
		p.asides = asides
	}
	p.steps = map[*section]bool{}
	for _, s := range steps {
		p.steps[s] = true
	}
}

// withoutBox returns the steps that have no box, either under them or elsewhere as "- [ ] Step 3".
func withoutBox(steps, all []*section) []*section {
	listed := map[string]bool{}
	for _, s := range all {
		for _, ln := range s.lines {
			if isBox(ln) && stepHeadings().step.MatchString(ln.words) {
				l, _, _ := cutLabel(ln.words)
				listed[l.number] = true
			}
		}
	}
	return where(steps, func(s *section) bool {
		l, _, _ := cutLabel(s.heading.words)
		return !listed[l.number] && !slices.ContainsFunc(s.whole(), isBox)
	})
}

// siblings returns those of the outermost level that has more than one.
func siblings(sections []*section) []*section {
	for level := 1; level <= 6; level++ {
		if at := where(sections, func(s *section) bool { return s.heading.level == level }); len(at) > 1 {
			return at
		}
	}
	return nil
}

func hasProse(s *section) bool {
	return slices.ContainsFunc(s.whole(), func(ln line) bool { return ln.indent == 0 && (ln.kind == prose || ln.kind == fenceStart) })
}

func lacksList(s *section) bool { return !slices.ContainsFunc(s.whole(), isBullet) }

// readStep makes one task of a heading and all that is under it. It is finished if it has boxes, all are ticked,
// and no numbered item stands beside them.
func (p *plan) readStep(s *section) error {
	body := s.whole()[1:]
	for len(body) > 0 && !body[len(body)-1].saysSomething() {
		body = body[:len(body)-1]
	}
	for len(body) > 0 && !body[0].saysSomething() {
		body = body[1:]
	}
	first := slices.IndexFunc(body, isBox)
	finished := first >= 0 && !slices.ContainsFunc(body, func(ln line) bool {
		return ln.box == emptyBox || ln.box == noBox && ln.ranked && ln.indent <= body[first].indent
	})
	item, err := p.begin(s, s.heading, s.parent.name(), "", finished)
	if finished {
		p.leaveOut(slices.DeleteFunc(body, isBox))
	} else {
		item.setBody(body)
		var under string
		for _, ln := range s.whole() {
			if ln.kind == heading {
				under = shorten(ln.words)
			} else if isBullet(ln) {
				item.parts = append(item.parts, &Item{names: []string{repeats{}.numbered(nameOf(under, "", ln.words))}, nameInFile: nameOf(ln.words)})
			}
		}
	}
	return err
}
