package screen

import "ragtime/term"

const unknownMouse = term.MouseMotion + 1

// appendMouseMode asks the terminal for no more than is wanted now: reports of bare motion wake the server
// at every cell that the pointer crosses.
func (s *Screen) appendMouseMode(dst []byte) []byte {
	want := s.baseMouse
	for i := range s.panes {
		want = max(want, s.panes[i].mouse)
	}
	if want == s.mouse {
		return dst
	}
	s.mouse = want
	dst = append(dst, "\x1b[?1003l\x1b[?1002l"...)
	switch want {
	case term.MouseOff:
		return dst
	case term.MouseMotion:
		return append(dst, "\x1b[?1002h\x1b[?1003h"...)
	default:
		return append(dst, "\x1b[?1002h"...)
	}
}
