// Package outer deals with the terminal that Ragtime runs in, and the desktop around it: the modes that it sets
// and restores, the questions that it asks, the clipboard and notifications. It is a leaf, so that the rt that
// attached can restore the terminal when the server cannot.
package outer

import (
	"fmt"
	"strconv"
	"strings"
)

// Enter takes the terminal over. The server writes it on attach, and rt on coming back from a suspend.
const Enter = "\x1b[?1049h" + // alternate screen
	"\x1b[8l" + // no reordering of Arabic or Hebrew, which would carry text across a divider
	"\x1b[?1006h" + // SGR form for the mouse reports that drawing turns on
	"\x1b[?1004h" + // focus reports
	"\x1b[?2004h" + // bracketed paste
	"\x1b[?2031h" + // reports of a change between dark and light
	"\x1b[>4;2m" + // modifyOtherKeys, for terminals without the kitty protocol
	"\x1b[>5u" // kitty keyboard: unambiguous keys, with their shifted and base forms

// Leave undoes Enter and all that drawing sets. It may follow half a frame.
const Leave = "\x18" + // cancel a sequence that was cut short
	"\x1b[?2026l" + // end a synchronized update
	"\x1b]8;;\x1b\\" + // end a link
	"\x1b[m\x1b[0 q\x1b[?7h\x1b[r\x1b[?25h" + // pen, cursor shape, wrapping, scroll region, cursor on
	"\x1b[<u\x1b[>4m" +
	"\x1b[?2031l\x1b[?2004l\x1b[?1004l" +
	"\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l" +
	"\x1b[8h\x1b[?1049l"

// Questions asks for the first 16 colours and the default two, and last for the device attributes.
// Every terminal answers that, and so shows that no other answer is still to come.
func Questions() string {
	var questions strings.Builder
	for index := range 16 {
		fmt.Fprintf(&questions, "\x1b]4;%d;?\x1b\\", index)
	}
	return questions.String() + "\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[c"
}

// PaletteAnswer reads the answer about one of the first 16 colours.
func PaletteAnswer(sequence string) (index int, color string, ok bool) {
	answer, ok := strings.CutPrefix(strings.TrimRight(sequence, "\a\x1b\\"), "\x1b]4;")
	number, color, _ := strings.Cut(answer, ";")
	n, err := strconv.ParseUint(number, 10, 4)
	return int(n), color, ok && err == nil
}
