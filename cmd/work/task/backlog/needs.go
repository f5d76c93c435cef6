package backlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var references = sync.OnceValue(func() (r struct{ label, dependsOn, clause, each, joins, counted, wordsAfterLine *regexp.Regexp }) {
	// A label is such as T012, T014a, 1.2 or Task 3. Its groups are the word or letters, and the number.
	const label = `((?i:task|step|phase|stage|part|milestone)s? #?|[A-Z]+-?)?(\d+(?:\.\d+)*[a-z]?)\b`
	const markup = "[ *_`\\[\\]#:]*"
	r.label = regexp.MustCompile(`^[^\pL\pN]*` + label)
	r.dependsOn = regexp.MustCompile(`(?im)((?:^|[(\[,;.|—–-])[^\pL\pN\n]*)?\bdepends\s+on\b`)
	r.clause = regexp.MustCompile(`^(?:[^().\n]|\([^()]*\)|\.\.|\.\S|\n[^\n)])*`)
	r.each = regexp.MustCompile(`\b` + label + `(?:` + markup + `(?:-|–|\.\.|to|through)` + markup + label + `)?`)
	r.joins = regexp.MustCompile(`(?i)(?:^|(?:[,;&+/]|\band)\s*)` + markup + `(?:tasks? ` + markup + `)?$`)
	r.counted = regexp.MustCompile(`^ (?:[^a\PL]|a[^n]|an[^d])`) // as in "2 things", but not "2 and 3"
	r.wordsAfterLine = regexp.MustCompile(`\n.*\pL`)
	return r
})

// A start is where an item begins, finished or not.
type start struct {
	line
	among *section // that has it and its fellows
}

type label struct{ prefix, number string }

func labelOf(prefix, number string) label {
	if word, _, ok := strings.Cut(prefix, " "); ok {
		prefix = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	return label{prefix, strings.TrimLeft(number, "0")}
}

// cutLabel returns the label that words start with, and the rest. A number by itself must be one as in "1." or "1:".
func cutLabel(words string) (l label, rest string, ok bool) {
	m := references().label.FindStringSubmatch(words)
	if m == nil {
		return label{}, words, false
	}
	if rest = words[len(m[0]):]; m[1] == "" && !strings.Contains(m[2], ".") && strings.IndexAny(rest, ".):]") != 0 {
		return label{}, words, false
	}
	return labelOf(m[1], m[2]), rest, true
}

// unnumbered is what stays of words when a plan is renumbered: all but the numbers of their label and of their needs.
func unnumbered(words string) string {
	if l, rest, ok := cutLabel(words); ok {
		words = l.prefix + "#" + rest
	}
	if at := references().dependsOn.FindStringIndex(words); at != nil {
		words = words[:at[1]] + references().each.ReplaceAllString(words[at[1]:], "#")
	}
	return words
}

// labels has the lines that each label is at, in each section, and under nil in the whole plan.
type labels map[labelIn][]int

type labelIn struct {
	label
	among *section
}

func labelsOf(begun []start) labels {
	all := labels{}
	for _, at := range begun {
		l, _, ok := cutLabel(at.words)
		if !ok {
			continue
		}
		prefixes := []string{l.prefix}
		switch l.prefix { // "Task 1" and "1." may stand for each other
		case "":
			prefixes = append(prefixes, "task", "step")
		case "task", "step", "phase", "stage", "part", "milestone":
			prefixes = append(prefixes, "")
		}
		for _, l.prefix = range prefixes {
			for _, key := range []labelIn{{l, nil}, {l, at.among}} {
				all[key] = append(all[key], at.number)
			}
		}
	}
	return all
}

// line returns 0 unless one item has the label, in the section or else in the plan.
func (all labels) line(l label, among *section) int {
	for _, among := range []*section{among, nil} {
		if lines := all[labelIn{l, among}]; len(lines) == 1 {
			return lines[0]
		}
	}
	return 0
}

// link makes needs of words such as "T014 Build the service (depends on T009-T011, T013)".
func (p *plan) link() {
	all := labelsOf(p.begun)
	from := func(line int) int {
		i, _ := slices.BinarySearchFunc(p.Items, line, func(item *Item, line int) int { return item.Line - line })
		return i
	}
	for _, at := range p.begun {
		i := from(at.number)
		if i == len(p.Items) || p.Items[i].Line != at.number {
			continue
		}
		item := p.Items[i]
		spans, unclear := all.namedIn(item.prose(), at.among)
		if unclear != nil {
			p.remark(item.Line, "no need is made of %.80q, which is not plainly one task that this depends on: add it with `rt task edit` if it is",
				strings.Join(unclear, ", "))
		}
		slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
		next := 0
		for _, span := range spans {
			for next = max(next, from(span[0])); next < len(p.Items) && p.Items[next].Line <= span[1]; next++ {
				if next != i && !item.isWithin(p.Items[next]) {
					item.Needs = append(item.Needs, p.Items[next])
				}
			}
		}
	}
}

// isWithin reports whether it is a part of another item, which therefore waits for it.
func (item *Item) isWithin(other *Item) bool {
	for e := item.parent; e != nil; e = e.parent {
		if e.item == other {
			return true
		}
	}
	return false
}

// prose is the title and the body, less its code.
func (item *Item) prose() string {
	lines := []string{item.Title}
	for _, ln := range item.body {
		if isBullet(ln) { // whose number is no label
			lines = append(lines, "- "+ln.words)
		} else if ln.kind != fenced {
			lines = append(lines, strings.TrimSpace(ln.raw))
		}
	}
	return strings.Join(lines, "\n")
}

// namedIn returns the lines of the items that text depends on, and the words that may name more.
func (all labels) namedIn(text string, among *section) (spans Spans, unclear []string) {
	r := references()
	marks := r.dependsOn.FindAllStringSubmatchIndex(text, -1)
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		clause := r.clause.FindString(text[mark[1]:end])
		// Within a sentence it may be another that depends, as in "T5 depends on T4", or none.
		plain := mark[2] >= 0
		prefix, read := "", 0
		for _, at := range r.each.FindAllStringSubmatchIndex(clause, -1) {
			group := func(n int) string { return clause[max(0, at[2*n]):max(0, at[2*n+1])] }
			gap := clause[read:at[0]]
			if r.wordsAfterLine.MatchString(strings.Replace(gap, "and", "", 1)) {
				break
			}
			if read == 0 && !strings.ContainsFunc(gap, unicode.IsLetter) {
				gap = ""
			}
			read, prefix = at[1], cmp.Or(group(1), prefix) // as in "Tasks 1 and 2"
			first := all.line(labelOf(prefix, group(2)), among)
			last := all.line(labelOf(cmp.Or(group(3), prefix), cmp.Or(group(4), group(2))), among)
			isCount := group(1) == "" && !strings.Contains(group(2), ".") && r.counted.MatchString(clause[read:])
			switch plain = plain && r.joins.MatchString(gap); {
			case plain && !isCount && first > 0 && last >= first:
				spans = append(spans, [2]int{first, last})
			case plain || all[labelIn{label: labelOf(prefix, group(2))}] != nil:
				unclear = append(unclear, group(0))
			}
		}
	}
	return spans, unclear
}
