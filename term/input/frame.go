package input

import (
	"bytes"
	"unicode/utf8"
)

// sequenceLength is the length of the key or sequence that b starts with, or 0 if
// more bytes could still belong to it.
func sequenceLength(b []byte) int {
	switch {
	case b[0] != esc:
		return runeLength(b, 0)
	case len(b) == 1:
		return 0
	}
	switch b[1] {
	case '[':
		return csiLength(b)
	case 'O':
		return finalAfter(b, func(c byte) bool { return c >= '0' && c <= '9' })
	case ']':
		return stringLength(b, "0123456789")
	case 'P':
		return stringLength(b, "01>!")
	case '_':
		return stringLength(b, "G")
	case esc:
		return doubleEscapeLength(b)
	}
	return runeLength(b, 1)
}

func runeLength(b []byte, at int) int {
	if !utf8.FullRune(b[at:]) {
		return 0
	}
	_, size := utf8.DecodeRune(b[at:])
	return at + size
}

func csiLength(b []byte) int {
	// rxvt ends a key with shift in "$", which elsewhere is never the last byte.
	if rest := bytes.TrimLeft(b[2:], "0123456789"); len(rest) > 0 && len(rest) < len(b)-2 && rest[0] == '$' {
		return len(b) - len(rest) + 1
	}
	n := finalAfter(b, func(c byte) bool { return c >= ' ' && c < '@' })
	if n == 3 {
		switch b[2] {
		case 'M': // a mouse report from a terminal without the SGR form
			n = 6
		case '[': // a function key of the Linux console
			n = 4
		}
	}
	if n > len(b) {
		return 0
	}
	return n
}

// finalAfter finds the final byte after the introducer and the parameters. Anything
// else ends the sequence early, and is not part of it.
func finalAfter(b []byte, isParameter func(byte) bool) int {
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c >= '@' && c <= '~':
			return i + 1
		case !isParameter(c):
			return i
		}
	}
	return 0
}

// stringLength measures a reply that starts with one of the bytes in starts.
// Anything else is a key with alt.
func stringLength(b []byte, starts string) int {
	if len(b) == 2 {
		return 0
	}
	if !bytes.ContainsAny(b[2:3], starts) {
		return 2
	}
	for i := 2; i < len(b); i++ {
		switch {
		case b[i] == '\a':
			return i + 1
		case b[i] == esc && i+1 == len(b):
			return 0
		case b[i] == esc && b[i+1] == '\\':
			return i + 2
		case b[i] < ' ':
			return i
		}
	}
	return 0
}

// doubleEscapeLength tells alt with an arrow, as some terminals send it, from Esc
// followed by anything else.
func doubleEscapeLength(b []byte) int {
	switch {
	case len(b) == 2:
		return 0
	case b[2] != '[' && b[2] != 'O':
		return 1
	case len(b) == 3:
		return 0
	case b[3] >= 'A' && b[3] <= 'D':
		return 4
	}
	return 1
}
