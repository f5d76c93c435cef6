package diff

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"ragtime/term"
)

// SpellFirst returns the size of text's first character and, if a terminal would act on it or it is no UTF-8,
// how to spell it out, as in <U+001B>. To drop it would hide it from a reviewer.
func SpellFirst(text string) (spelled string, size int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("<%02X>", text[0]), size
	case !term.Printable(r):
		return fmt.Sprintf("<%U>", r), size
	}
	return "", size
}

// Spelled makes one line, or a file's name, safe to show with nothing left out.
func Spelled(text string) string {
	var out strings.Builder
	for text != "" {
		spelled, size := SpellFirst(text)
		if text[0] == '\n' {
			spelled = "<U+000A>"
		} else if spelled == "" {
			spelled = text[:size]
		}
		out.WriteString(spelled)
		text = text[size:]
	}
	return out.String()
}
