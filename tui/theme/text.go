package theme

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ragtime/term"
)

// longestLine is more bytes than any screen shows of one line. Cutting there
// keeps a record of a megabyte as quick to draw as a small one.
const longestLine = 4096

// Clean makes untrusted text safe to draw on one line.
func Clean(text string) string {
	return term.SafeLine(text[:min(len(text), longestLine)])
}

// Truncate cleans text and cuts it to at most width cells, marking a cut with "…".
func Truncate(text string, width int) string {
	return Line{{Text: Clean(text)}}.Truncate(width).String()
}

// Wrap cleans text and breaks it into lines of at most width cells, keeping
// its own line breaks.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = term.SafeLine(strings.TrimRight(line, "\r\n"))
		lines = append(lines, strings.Split(ansi.Wrap(line, max(width, 2), ""), "\n")...)
	}
	return lines
}
