package theme

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

func FuzzALineTakesExactlyItsWidth(f *testing.F) {
	for _, text := range []string{"", "plain", "漢字漢字", "\x1b[2J\x1b]0;x\a", "a\r\nb\tc", "\xff\u009b1m", "👩‍👩‍👧🇫🇷e\u0301", "\u202eabc"} {
		f.Add(text, "漢 right", uint8(7))
	}
	theme := New(Dark)
	f.Fuzz(func(t *testing.T, left, right string, width uint8) {
		line := Spread(Line{S(theme.Warn, left)}, Line{S(theme.Text, right)}, int(width))
		if line.Width() != int(width) {
			t.Errorf("%q is %d cells wide, want %d", line, line.Width(), width)
		}
		if text := line.String(); !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Errorf("%q is not clean", text)
		}
	})
}

func TestStatesDifferWithoutColour(t *testing.T) {
	theme := New(Plain)
	for states, mark := range map[string]func(string) Mark{
		"starting working needs-you idle finished limited exited shell":   theme.Agent,
		"inbox pending active blocked review queued checking done failed": theme.Directory,
	} {
		seen := map[string]string{}
		for state := range strings.FieldsSeq(states) {
			glyph := mark(state).Glyph
			if other, taken := seen[glyph]; taken || ansi.StringWidth(glyph) != 1 {
				t.Errorf("%s has the glyph %q, and so has %q", state, glyph, other)
			}
			seen[glyph] = state
		}
	}
}
