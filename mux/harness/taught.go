package harness

import (
	"cmp"
	"regexp"
)

// Lesson teaches a CLI that has no file here. It has no hooks, so all that is
// known of it comes from its screen.
type Lesson struct {
	Name    string
	Program string // Name if empty
	// Prompt matches the cursor's line when the prompt is empty.
	Prompt *regexp.Regexp
	// Dialog and Busy match the screen. Either may be nil.
	Dialog, Busy *regexp.Regexp
}

// Teach returns the CLI that a lesson describes.
func Teach(l Lesson) *Harness {
	shows := func(s Screen, p *regexp.Regexp) bool { return p != nil && p.MatchString(s.text()) }
	look := func(s Screen) Look {
		switch {
		case shows(s, l.Dialog):
			return Dialog
		case l.Prompt.MatchString(s.line(s.Cursor.Y)):
			return Empty
		}
		return Draft
	}
	return &Harness{
		Name:    l.Name,
		Program: cmp.Or(l.Program, l.Name),
		syntax:  syntax{utility: []string{"-h", "--help", "--version"}},
		look:    look,
		activity: func(s Screen) Activity {
			if look(s) == Empty && !shows(s, l.Busy) {
				return Resting
			}
			return Busy
		},
	}
}
