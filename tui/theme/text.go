package theme

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean makes untrusted text safe to draw on one line. Escape sequences and
// the characters that reorder text are dropped; other controls become spaces.
func Clean(text string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp):
			return ' '
		}
		return r
	}, ansi.Strip(text))
}

func unsafe(r rune) bool {
	if r >= ' ' && r <= '~' {
		return false
	}
	return r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Truncate cleans text and cuts it to at most width cells, marking a cut with "…".
func Truncate(text string, width int) string {
	return Line{{Text: Clean(text)}}.Truncate(width).String()
}

// Fit is Truncate, padded with spaces to exactly width cells.
func Fit(text string, width int) string {
	return Line{{Text: Clean(text)}}.Fit(width).String()
}

// Wrap cleans text and breaks it into lines of at most width cells, keeping
// its own line breaks.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = Clean(strings.TrimRight(line, "\r\n"))
		lines = append(lines, strings.Split(ansi.Wrap(line, max(width, 2), ""), "\n")...)
	}
	return lines
}
