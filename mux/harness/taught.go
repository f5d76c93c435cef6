package harness

import (
	"regexp"
	"slices"
)

// Lesson teaches a CLI that has no file here. It has no hooks, so all that is
// known of it comes from its screen.
type Lesson struct {
	Name string // also the name of its executable
	// Prompt matches the cursor's line when the prompt is empty.
	Prompt *regexp.Regexp
	// Dialogs and Busy match the screen.
	Dialogs, Busy []*regexp.Regexp
}

// Teach returns the CLI that a lesson describes.
func Teach(l Lesson) *Harness {
	shows := func(s Screen, patterns []*regexp.Regexp) bool {
		text := s.text()
		return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
	}
	look := func(s Screen) Look {
		// A line has lost its last blanks, which a pattern may or may not ask for.
		switch line := s.line(s.Cursor.Y); {
		case shows(s, l.Dialogs):
			return Dialog
		case l.Prompt.MatchString(line), l.Prompt.MatchString(line + " "):
			return Empty
		}
		return Draft
	}
	return &Harness{
		Name:    l.Name,
		Program: l.Name,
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
