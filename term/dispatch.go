package term

import (
	"bytes"
	"strings"
)

func (e *native) control(b byte) {
	c := &e.cursor
	switch b {
	case '\r':
		e.carriageReturn()
	case '\n', '\v', '\f':
		e.index()
		if e.newline {
			e.carriageReturn()
		}
	case '\b':
		e.moveLeft(1)
	case '\t':
		e.tab(1, 1)
	case bel:
		e.bell()
	case 0x0e: // SO
		c.shift = 1
	case 0x0f: // SI
		c.shift = 0
	}
}

func (e *native) escape(intermediate, final byte) {
	switch intermediate {
	case 0:
		e.plainEscape(final)
	case '(', ')':
		e.cursor.graphics[intermediate-'('] = final == '0'
	case '#':
		if final == '8' {
			e.alignmentTest()
		}
	}
}

func (e *native) plainEscape(final byte) {
	switch final {
	case '7':
		e.saveCursor()
	case '8':
		e.restoreCursor()
	case 'D':
		e.index()
	case 'E':
		e.index()
		e.carriageReturn()
	case 'H':
		e.tabs[e.cursor.x] = true
	case 'M':
		e.reverseIndex()
	case 'c':
		e.reset()
	case 'l': // memory lock: the rows above the cursor stay
		if e.cursor.y < e.bottom {
			e.top = e.cursor.y
		}
	case 'm':
		e.top = 0
	case '=', '>':
		e.modes.AppKeypad = final == '='
	}
}

func (e *native) csi(s *csi) {
	switch {
	case s.final == 'm' && s.plain():
		e.cursor.pen.apply(s)
	case s.plain() && (e.move(s) || e.edit(s)):
	case s.prefix == '?' && s.intermediate == 0 && (s.final == 'h' || s.final == 'l'):
		for _, mode := range s.args() {
			e.setPrivateMode(mode, s.final == 'h')
		}
	case s.intermediate == '!' && s.final == 'p':
		e.softReset()
	default:
		x, y := e.addressed()
		e.request(s, place{x, y, e.cols, e.rows})
	}
}

// move carries out s if it is about the cursor.
func (e *native) move(s *csi) bool {
	c, n := &e.cursor, s.arg(0, 1)
	x, y := e.addressed()
	switch s.final {
	case 'A':
		e.moveDown(-n)
	case 'B':
		e.moveDown(n)
	case 'C':
		e.moveTo(min(c.x+n, e.lastColumn()), c.y)
	case 'D':
		e.moveLeft(n)
	case 'E':
		e.moveDown(n)
		e.carriageReturn()
	case 'F':
		e.moveDown(-n)
		e.carriageReturn()
	case 'G', '`':
		e.address(n-1, y)
	case 'a':
		e.address(x+n, y)
	case 'e':
		e.address(x, y+n)
	case 'H', 'f':
		e.address(s.arg(1, 1)-1, n-1)
	case 'd':
		e.address(x, n-1)
	case 'I':
		e.tab(n, 1)
	case 'Z':
		e.tab(n, -1)
	case 'g':
		e.clearTabs(s.arg(0, 0))
	case 'r':
		e.setRegion(n-1, s.arg(1, e.rows)-1)
	case 's':
		if e.sideMargins {
			e.setSides(n-1, s.arg(1, e.cols)-1)
		} else {
			e.saveCursor()
		}
	case 'u':
		e.restoreCursor()
	default:
		return false
	}
	return true
}

// edit carries out s if it changes cells.
func (e *native) edit(s *csi) bool {
	c, n := &e.cursor, s.arg(0, 1)
	switch s.final {
	case 'J':
		e.eraseInDisplay(s.arg(0, 0))
	case 'K':
		e.eraseInLine(s.arg(0, 0))
	case '@':
		e.shiftAtCursor(n)
	case 'P':
		e.shiftAtCursor(-n)
	case 'X':
		e.touch(c.y).erase(c.x, min(c.x+n, e.cols), c.pen.Bg)
		c.pendingWrap = false
	case 'L':
		e.scrollAtCursor(-n)
	case 'M':
		e.scrollAtCursor(n)
	case 'S':
		e.scrollUp(n)
	case 'T':
		e.scroll(e.top, -n)
	case 'b':
		e.repeat(n)
	default:
		return false
	}
	return true
}

func (e *native) clearTabs(mode int) {
	switch mode {
	case 0:
		e.tabs[e.cursor.x] = false
	case 3:
		clear(e.tabs)
	}
}

func (e *native) setPrivateMode(mode int, on bool) {
	e.setMode(mode, on)
	switch mode {
	case 3: // DECCOLM cannot change a pane's width, but it clears the screen
		e.clearMargins()
		e.eraseRows(0, e.rows)
		e.moveTo(0, 0)
	case 6:
		e.address(0, 0)
	case 47, 1047, 1049:
		e.switchScreen(mode, on)
	case 69:
		if !on {
			e.left, e.right = 0, e.cols-1
		}
	case 1048:
		if on {
			e.saveCursor()
		} else {
			e.restoreCursor()
		}
	case 2026:
		if on {
			e.beginSync()
		} else {
			e.EndSync()
		}
	}
}

// softReset is DECSTR.
func (e *native) softReset() {
	e.device.softReset()
	e.clearMargins()
	e.cursor, e.screen.saved = cursor{x: e.cursor.x, y: e.cursor.y}, cursor{}
}

func (e *native) osc(data []byte, terminator string) {
	if link, ok := bytes.CutPrefix(data, []byte("8;")); ok {
		e.cursor.pen.Link = parseLink(link)
		return
	}
	e.command(string(data), terminator)
}

// dcs answers DECRQSS, with which editors find out about true colour and curly underlines.
func (e *native) dcs(data []byte) {
	switch request := string(data); {
	case request == "$qm":
		pen := e.cursor.pen
		pen.Link = 0
		params := strings.Trim(string(Style{}.AppendChange(nil, pen)), "\x1b[m")
		e.reply("\x1bP1$r%sm\x1b\\", strings.TrimSuffix("0;"+params, ";"))
	case request == "$qr":
		e.reply("\x1bP1$r%d;%dr\x1b\\", e.top+1, e.bottom+1)
	case request == "$qs":
		e.reply("\x1bP1$r%d;%ds\x1b\\", e.left+1, e.right+1)
	case request == "$q q":
		e.reply("\x1bP1$r%d q\x1b\\", e.cursorShape)
	case strings.HasPrefix(request, "$q"):
		e.reply("\x1bP0$r\x1b\\")
	case strings.HasPrefix(request, "+q"): // XTGETTCAP: the program falls back on terminfo
		e.reply("\x1bP0+r\x1b\\")
	}
}
