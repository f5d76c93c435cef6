package backlog

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"ragtime/score"
)

// maxContext bounds the text around a task that is copied into it.
const maxContext = 256 << 10

// A section is a heading, with the lines up to the next one of any level.
type section struct {
	heading  line // zero for the whole file
	lines    []line
	parent   *section
	children []*section

	items    []*Item
	hasItems bool   // in it or below it, finished ones too
	hasTasks bool   // the same, of open ones
	loose    []line // text that is in none of its items
}

// sectionsOf returns the sections in the file's order, starting with the whole.
func sectionsOf(lines []line) []*section {
	all, hasList := []*section{{}}, false
	for _, ln := range lines {
		last := all[len(all)-1]
		if ln.kind != heading || ln.indent > 1 && hasList { // that one is within an item
			last.lines, hasList = append(last.lines, ln), hasList || isBullet(ln)
			continue
		}
		for last.heading.level >= ln.level {
			last = last.parent
		}
		s := &section{heading: ln, parent: last}
		last.children, all, hasList = append(last.children, s), append(all, s), false
	}
	return all
}

func isBullet(ln line) bool { return ln.kind == bullet }
func isBox(ln line) bool    { return ln.box != noBox }

// whole returns the heading and all that is under it.
func (s *section) whole() []line {
	lines := append([]line{s.heading}, s.lines...)
	for _, child := range s.children {
		lines = append(lines, child.whole()...)
	}
	return lines
}

func (s *section) name() string { return shorten(s.heading.words) }

// plan reads a Markdown file. Its tasks are its steps if it has a heading for each, else its boxes, else its outer items.
type plan struct {
	*List
	boxed  bool
	steps  map[*section]bool
	asides map[*section]bool // such as "Context", which tell about the work and are none
	places repeats
	titles map[string]int
	bare   map[string]int // how many items have each unnumbered name
	begun  []start
	ticked []*entry // those that have text
}

func (l *List) readPlan(text string) error {
	lines, err := l.readLines(text)
	if err != nil {
		return err
	}
	sections := sectionsOf(lines)
	p := plan{List: l, places: repeats{}, titles: map[string]int{}, bare: map[string]int{}}
	p.choose(sections)
	l.isPlan, l.sum = true, fmt.Sprintf("%.12x", sha256.Sum256([]byte(text)))
	if i := slices.IndexFunc(sections, func(s *section) bool { return s.heading.level == 1 }); i > 0 {
		l.title = nameOf(sections[i].name())
	}
	if err := p.read(sections[0]); err != nil {
		return err
	}
	if len(l.Items)+l.Finished == 0 {
		return l.errorf(1, "there is no list: write lines such as \"- [ ] Fix the login\", or save the output of `%s`", IssuesCommand)
	}
	for _, item := range l.Items {
		if p.titles[item.nameInFile] > 1 {
			item.nameInFile = ""
		}
		if p.bare[item.unnumbered] > 1 {
			item.unnumbered = ""
		}
	}
	p.share(sections[0], "")
	for _, e := range p.ticked {
		if !e.shared || e.text == "" {
			p.leaveOut(e.body)
		}
	}
	p.link()
	return nil
}

func (p *plan) read(s *section) error {
	if p.steps[s] {
		return p.readStep(s)
	}
	if err := p.readChecklist(s); err != nil {
		return err
	}
	for _, child := range s.children {
		if err := p.read(child); err != nil {
			return err
		}
		if p.asides[child] && !p.asides[s] && !child.hasItems {
			p.remark(child.heading.number, "%.60q is taken as context: give it a box, or a heading such as \"Step 1\", if it is work", child.heading.words)
		}
		s.hasItems, s.hasTasks = s.hasItems || child.hasItems, s.hasTasks || child.hasTasks
		if !child.hasItems {
			s.loose = append(s.loose, child.whole()...)
		} else if !child.hasTasks && slices.ContainsFunc(child.loose, line.saysSomething) { // it may still bind the open work
			s.loose = append(append(s.loose, child.heading), child.loose...)
		}
	}
	return nil
}

// begin counts an item that starts at a line of s, and returns nil if it is finished. under is the heading above it,
// and within the item that it is in.
func (p *plan) begin(s *section, ln line, under, within string, finished bool) (*Item, error) {
	among := s
	if p.steps[s] {
		among = s.parent
	}
	s.hasItems, p.begun = true, append(p.begun, start{ln, among})
	p.titles[nameOf(ln.words)]++
	bare := nameOf(unnumbered(under), unnumbered(within), unnumbered(ln.words))
	p.bare[bare]++
	place := p.places.numbered(nameOf(under, within, ln.words))
	if finished {
		p.Finished++
		return nil, nil
	}
	item := &Item{Line: ln.number, Title: ln.words, Fields: score.Object{}, names: []string{place}, nameInFile: nameOf(ln.words)}
	if bare != nameOf(under, within, ln.words) {
		item.unnumbered = bare
	}
	item.set("section", under)
	item.set("part_of", within)
	s.items, s.hasTasks = append(s.items, item), true
	return item, p.add(item)
}

func (item *Item) set(field, text string) {
	if text != "" {
		item.Fields[field] = text
	}
}

func (item *Item) setBody(lines []line) {
	item.body = lines
	item.set("body", textOf(lines))
}

// share gives each task the text around it, as its context: what is in no task, in its section and in those above.
func (p *plan) share(s *section, above string) {
	s.loose = slices.DeleteFunc(s.loose, func(ln line) bool { return ln.kind == rule })
	own := textOf(s.loose)
	if !s.hasTasks || len(above)+len(own) > p.room() {
		p.leaveOut(s.loose)
		own = ""
	}
	text := paragraphs(above, fmt.Sprintf("%.1000s", s.heading.raw), own)
	context := text
	if own == "" && (p.steps[s] || s.name() == s.heading.words) { // its title or its section has the heading
		context = above
	}
	for _, item := range s.items {
		item.set("context", paragraphs(context, p.textAbove(item.parent, p.room()-len(context))))
	}
	for _, child := range s.children {
		if child.hasTasks {
			p.share(child, text)
		}
	}
}

// room is how much context each task may have.
func (p *plan) room() int { return min(maxContext, MaxSize/max(1, len(p.Items))) }

func (p *plan) leaveOut(lines []line) {
	if !slices.ContainsFunc(lines, line.saysSomething) {
		return
	}
	for !lines[len(lines)-1].saysSomething() {
		lines = lines[:len(lines)-1]
	}
	for _, ln := range lines[slices.IndexFunc(lines, line.saysSomething):] {
		p.LeftOut.add(ln.number)
	}
}

// textAbove is that of the ticked items from e outwards, which no task has, as far as there is room for it.
func (p *plan) textAbove(e *entry, room int) (text string) {
	for ; e != nil; e = e.parent {
		if len(text)+len(e.text) <= room {
			text, e.shared = paragraphs(e.text, text), true
		} else {
			e.text = ""
		}
	}
	return text
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// InOrder makes each outer item wait for the one before it. A run of items that are marked [P] goes side by side.
func (l *List) InOrder() {
	var before, run []*Item
	isParallel := func(item *Item) bool { return strings.Contains(item.Title, "[P]") }
	// A nested item waits for what its outer one does.
	waitsFor := map[*Item][]*Item{}
	for _, item := range l.Items {
		needs, nested := waitsFor[item]
		if !nested {
			if run != nil && (!isParallel(item) || !isParallel(run[0]) || item.Fields.Text("section") != run[0].Fields.Text("section")) {
				before, run = run, nil
			}
			needs, run = before, append(run, item)
		}
		for _, part := range item.Needs {
			if part.Line > item.Line {
				waitsFor[part] = needs
			}
		}
		item.Needs = append(item.Needs, needs...)
	}
}

// shorten bounds what is copied into each task below a heading or an item.
func shorten(words string) string { return fmt.Sprintf("%.200s", words) }
