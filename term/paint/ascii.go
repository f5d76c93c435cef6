package paint

import (
	"strings"
	"unicode/utf8"
)

// lookalikes each start with the ASCII character that stands for the rest.
var lookalikes = [...]string{"-─╌┄–—", "=━═", "|│┃║▌▎▏", ".·…", "*•●◆★", "o○◌◦", ">›❯▶▸→", "<‹◀←", "^↑▲", "v↓▼✓✔", "x×✗✕", "'‘’", `"“”`}

func nearestASCII(r rune) byte {
	if r < utf8.RuneSelf {
		return byte(r)
	}
	for _, set := range lookalikes {
		if strings.ContainsRune(set, r) {
			return set[0]
		}
	}
	switch {
	case r >= 0x2500 && r < 0x2580: // corners and crossings
		return '+'
	case r >= 0x2580 && r < 0x25a0: // blocks
		return '#'
	}
	return '?'
}
