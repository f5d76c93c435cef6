// Package backlog makes tasks of a list that was kept elsewhere: a Markdown checklist, or GitHub's issues.
package backlog

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"ragtime/score"
)

// The limits of one import. Other changes wait while it is stored.
const (
	MaxSize  = 16 << 20
	MaxItems = 5000 // not counting those that are finished
)

// List is what a file holds.
type List struct {
	Name     string // the file's
	Items    []*Item
	Finished int // ticked boxes and closed issues
	Unboxed  int // items of a checklist that have no box, and are in no task's body
}

// Item is a task to be.
type Item struct {
	Line   int
	Title  string
	Fields score.Object // the rest of the task
	Parts  []*Item      // the items nested in it, which it needs

	// names are what a later import knows it by: any one is enough.
	names []string
	// nameInFile is one more, which holds only for the same file.
	nameInFile string
}

// startsAsJSON must not take a checklist that starts with a bare "[ ]", or with a link.
var startsAsJSON = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\{|\[\s*(\{|(\]\s*)?$))`) })

// Parse reads text with Unix line ends. An error starts with name and the line.
func Parse(name, text string) (*List, error) {
	list := &List{Name: name}
	read := list.readChecklist
	if startsAsJSON().MatchString(text) {
		read = list.readIssues
	}
	if err := read(text); err != nil {
		return nil, err
	}
	return list, nil
}

func (l *List) add(item *Item) error {
	if l.Items = append(l.Items, item); len(l.Items) > MaxItems {
		return l.tooMany(item.Line)
	}
	return nil
}

func (l *List) tooMany(line int) error {
	return l.errorf(line, "one import takes at most %d tasks: split the file", MaxItems)
}

func (l *List) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", l.Name, line, fmt.Errorf(format, args...))
}

// oneLine also turns a no-break space, as pasted from a web page, into a plain one.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// nameOf joins the parts of a name. Letter case makes no new item, and nor does the way an accent is encoded.
func nameOf(parts ...string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(parts, "\n")))
}

// repeats tells apart the items that have one name.
type repeats map[string]int

func (r repeats) numbered(name string) string {
	r[name]++
	return fmt.Sprint(name, "\n", r[name])
}
