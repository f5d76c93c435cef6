// Package backlog makes tasks of a list that was kept elsewhere: a plan in Markdown, GitHub's issues, or Backlog.md's task files.
package backlog

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"ragtime/score"
	"ragtime/term"
)

// The limits of one import. Other changes wait while it is stored.
const (
	MaxSize  = 16 << 20
	MaxItems = 5000 // not counting those that are finished

	maxLines = 1_000_000
)

// List is what a file holds.
type List struct {
	Name     string // the file's, for messages
	Path     string // where the file is, or "" for a pipe
	Items    []*Item
	Finished int   // ticked boxes, closed issues and the like
	Unboxed  int   // items among boxes that have none
	LeftOut  Spans // lines whose text is in no task
	// Remarks tell of what was unclear, and of what the import made of it.
	Remarks []string

	isPlan bool     // its items are known within it, and not in the whole project
	title  string   // a plan's first heading of the top level
	sum    string   // of a plan's text
	met    []string // the labels of finished items
}

// Item is a task to be.
type Item struct {
	Line   int
	Title  string
	Fields score.Object // the rest of the task
	Needs  []*Item

	// label is what other items call it, such as T012, and dependsOn the labels that it names.
	label     string
	dependsOn []string
	// names are what a later import knows it by: any one is enough.
	names []string
	// nameInFile is one more, which holds only for the same file.
	nameInFile string
	// unnumbered is one more, which holds after its plan is renumbered.
	unnumbered string
	// body is that of an item of a plan.
	body []line
	// parent is the item of a list that it is within, if any.
	parent *entry
	// parts are the items of a step's lists, each of which format 2 has as a task.
	parts []*Item
}

// Spans are runs of lines, each as its first and last.
type Spans [][2]int

func (s *Spans) add(line int) {
	if last := len(*s) - 1; last >= 0 && (*s)[last][1] == line-1 {
		(*s)[last][1] = line
	} else {
		*s = append(*s, [2]int{line, line})
	}
}

func (s Spans) String() string {
	var runs []string
	for _, span := range s {
		if runs = append(runs, fmt.Sprint(span[0])); span[1] > span[0] {
			runs[len(runs)-1] += fmt.Sprint("-", span[1])
		}
	}
	return term.Some(runs, 8)
}

// startsAsJSON must not take a checklist that starts with a bare "[ ]", or with a link.
var startsAsJSON = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\{|\[\s*(\{|(\]\s*)?$))`) })

// Parse reads text with Unix line ends. An error starts with name and the line.
func Parse(name, text string) (*List, error) {
	list := &List{Name: name}
	read := list.readPlan
	if startsAsJSON().MatchString(text) {
		read = list.readIssues
	} else if IsTaskFile(text) {
		read = list.readTaskFile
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

func (l *List) remark(line int, format string, args ...any) {
	l.Remarks = append(l.Remarks, l.errorf(line, format, args...).Error())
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
