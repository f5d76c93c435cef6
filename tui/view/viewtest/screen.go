package viewtest

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Hostile is text that would disturb a screen if it were drawn as it is.
const Hostile = "漢字\x1b[2J\x1b]0;owned\a\r\n\t👩‍👩‍👧 e\u0301\u202e\u009b31m wide 漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字"

// Text checks that what a view rendered fits its size and has no control
// characters but styles, and returns it without the styles.
func Text(t testing.TB, rendered string, width, height int) string {
	t.Helper()
	text := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(rendered, "")
	lines := strings.Split(text, "\n")
	if len(lines) > height {
		t.Fatalf("%d rows in a height of %d:\n%s", len(lines), height, text)
	}
	for i, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("a control character in %q", line)
		}
		if ansi.StringWidth(line) > width {
			t.Fatalf("%d cells in a width of %d: %q", ansi.StringWidth(line), width, line)
		}
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// Want requires that text matches each pattern, in which ^ and $ mean each line.
func Want(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Fatalf("no match for /%s/ in:\n%s", pattern, text)
		}
	}
}

// WantNo requires that text does not match the pattern.
func WantNo(t testing.TB, text, pattern string) {
	t.Helper()
	if regexp.MustCompile("(?m)" + pattern).MatchString(text) {
		t.Fatalf("a match for /%s/ in:\n%s", pattern, text)
	}
}

// EverySize checks the view on top at sizes from one cell up.
func (h *Host) EverySize() {
	h.t.Helper()
	for _, width := range []int{1, 2, 3, 5, 8, 13, 25, 26, 36, 79, 80, 200} {
		for _, height := range []int{1, 2, 3, 4, 6, 9, 23, 49} {
			h.Screen(width, height)
		}
	}
}
