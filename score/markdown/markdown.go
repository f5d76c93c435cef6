// Package markdown turns a record's fields into a page of Markdown, and back:
//
//	---
//	priority: high
//	---
//	# The title
//
//	The body.
//
// Whatever could not be read back from the prose stays in the front matter, so
// a round trip changes nothing but the blank space around the body: see Tidy.
package markdown

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"

	"ragtime/score/store"
	"ragtime/term"
)

// Layout names the fields that the prose holds.
type Layout struct {
	Heading string // that of the first heading; "" leaves headings in the text
	Text    string // that of the rest
}

// ErrUnclosed is the error of a page that ends inside its front matter.
var ErrUnclosed = errors.New("the front matter has no closing ---")

// Render returns the page for a record's fields.
func (l Layout) Render(fields store.Object) []byte {
	title, text := fields.Text(l.Heading), Tidy(fields.Text(l.Text))
	front := maps.Clone(fields)
	var prose string
	if l.Heading != "" && title != "" && term.SafeLine(title) == title {
		if heading, _ := cutHeading("# " + title); heading == title {
			prose = "# " + title + "\n"
			delete(front, l.Heading)
		}
	}
	_, titled := fields[l.Heading]
	heading, _ := cutHeading(text)
	if text != "" && term.SafeText(text) == text && (titled || heading == "" || l.Heading == "") {
		prose += "\n" + text + "\n"
		delete(front, l.Text)
	}
	return []byte("---\n" + renderFront(front) + "---\n" + prose)
}

// Parse returns the fields of a page. It also reports whether the page has any prose.
func (l Layout) Parse(page string) (fields store.Object, hasProse bool, err error) {
	page = unixLines(page)
	front, text, err := cutFront(page)
	if err == nil {
		fields, err = parseFront(front)
	}
	if text = Tidy(text); err != nil || text == "" {
		return fields, false, err
	}
	if _, titled := fields[l.Heading]; !titled && l.Heading != "" {
		var title string
		if title, text = cutHeading(text); title != "" {
			fields[l.Heading] = title
		}
	}
	if text == "" {
		return fields, true, nil
	}
	if _, twice := fields[l.Text]; twice {
		return nil, true, fmt.Errorf("the front matter has a field %q, and there is text below it too: keep one of them", l.Text)
	}
	fields[l.Text] = text
	return fields, true, nil
}

// Tidy returns text as Parse reads it: with Unix line ends, and no blank lines around it.
func Tidy(text string) string {
	text = strings.TrimRight(unixLines(text), " \t\n")
	firstWord := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:firstWord], '\n')+1:]
}

// unixLines knows the three ends that Markdown allows a line.
func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// cutFront splits a page after its front matter. The lines up to the opening
// rule come as blank ones, so that an error has the line number of the page.
func cutFront(page string) (front, prose string, err error) {
	start, read := 0, 0
	for line := range strings.Lines(page) {
		read += len(line)
		switch mark := strings.TrimRight(line, " \t\n"); {
		case start > 0 && (mark == "---" || mark == "..."):
			return strings.Repeat("\n", strings.Count(page[:start], "\n")) + page[start:read-len(line)], page[read:], nil
		case start > 0 || mark == "":
		case mark == "---":
			start = read
		default:
			return "", page, nil
		}
	}
	if start > 0 {
		return "", "", ErrUnclosed
	}
	return "", "", nil
}

var (
	hashHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}#{1,6}[ \t\x{a0}]+(\S.*?)(?:[ \t]+#+)?\s*$`) })
	underline   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}=+\s*$`) })
	codeFence   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^ {0,3}(?:(```+)[^`]*|(~~~+)(?s:.*))$") })
)

// cutHeading takes out the first heading that is not in a block of code.
func cutHeading(text string) (heading, rest string) {
	var fence, previous string
	read := 0
	for line := range strings.Lines(text) {
		start := read
		read += len(line)
		words := strings.TrimSpace(line)
		if fence != "" {
			if strings.HasPrefix(words, fence) && strings.Trim(words, fence[:1]) == "" {
				fence = ""
			}
			continue
		}
		if m := codeFence().FindStringSubmatch(line); m != nil {
			fence, line = m[1]+m[2], ""
		} else if m := hashHeading().FindStringSubmatch(line); m != nil {
			heading = m[1]
		} else if underline().MatchString(line) {
			heading, start = strings.TrimSpace(previous), start-len(previous)
		}
		if heading != "" {
			return heading, Tidy(Tidy(text[:start]) + "\n\n" + Tidy(text[read:]))
		}
		previous = line
	}
	return "", text
}
