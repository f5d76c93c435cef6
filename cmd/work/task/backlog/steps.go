package backlog

import (
	"regexp"
	"slices"
	"sync"
)

var stepHeadings = sync.OnceValue(func() (h struct{ task, step, numbered *regexp.Regexp }) {
	h.task = regexp.MustCompile(`(?i)^\W*task #?\d`)
	h.step = regexp.MustCompile(`(?i)^\W*step #?\d`)
	h.numbered = regexp.MustCompile(`(?i)^\W*(?:(?:phase|stage|part|milestone) )?\d{1,3}\b`)
	return h
})

// stepsAmong returns the sections that are each one task. Boxes come before any heading but one such as "Task 3",
// and so do plain lists, unless there is other text under the headings too.
func stepsAmong(sections []*section, boxed bool) map[*section]bool {
	headed := sections[1:]
	named := func(pattern *regexp.Regexp) []*section {
		return slices.DeleteFunc(slices.Clone(headed), func(s *section) bool { return !pattern.MatchString(s.heading.words) })
	}
	steps := named(stepHeadings().task)
	if len(steps) == 0 && !boxed {
		if steps = named(stepHeadings().step); len(steps) == 0 {
			steps = siblings(named(stepHeadings().numbered))
		}
		if !slices.ContainsFunc(steps, hasProse) && !slices.ContainsFunc(steps, lacksList) {
			steps = nil
		}
		if all := siblings(headed); steps == nil && slices.ContainsFunc(all, func(s *section) bool { return lacksList(s) && hasProse(s) }) {
			steps = all
		}
	}
	chosen := map[*section]bool{}
	for _, s := range steps {
		chosen[s] = true
	}
	return chosen
}

// siblings returns those of the outermost level that has more than one.
func siblings(sections []*section) []*section {
	for level := 1; level <= 6; level++ {
		if at := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.heading.level != level }); len(at) > 1 {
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
