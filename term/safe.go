package term

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SafeLine makes untrusted text fit to print on one line. Line breaks and tabs
// become spaces, and the rest is as in SafeText.
func SafeLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return safeRune(r)
	}, s)
}

// SafeText makes untrusted text fit to print. It keeps newlines and tabs, drops
// other control characters and those that reorder text, and replaces invalid UTF-8.
// What followed an ESC stays, as plain text.
func SafeText(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return safeRune(r)
	}, s)
}

// Printable reports whether SafeText keeps a character.
func Printable(r rune) bool { return r == '\n' || r == '\t' || safeRune(r) >= 0 }

func safeRune(r rune) rune {
	if isControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
		return -1
	}
	return r
}

func isControl(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }

// Summary shortens text to the start of it, as one safe line.
func Summary(text string) string { return Shortened(text, 200) }

// Shortened is Summary with a length in bytes.
func Shortened(text string, length int) string {
	if len(text) > length {
		text = strings.ToValidUTF8(text[:length], "") + "…"
	}
	return strings.TrimSpace(SafeLine(text))
}

// SafeJSON escapes what JSON allows to stand bare and SafeText would drop: DEL, the
// C1 controls and the marks that reorder text. The value stays the same.
func SafeJSON(encoded []byte) []byte {
	var escaped []byte
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r >= unicode.MaxASCII && safeRune(r) < 0 })
		if at < 0 {
			if escaped == nil {
				return encoded
			}
			return append(escaped, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		escaped, encoded = fmt.Appendf(append(escaped, encoded[:at]...), `\u%04x`, r), encoded[at+size:]
	}
}

// Count is a number of things, as in "1 file" and "2 files".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// Some lists names, and only counts those beyond a limit.
func Some(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
