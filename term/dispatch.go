package term

import (
	"bytes"
	"strings"
)

func (e *native) control(b byte) {
	c := &e.cursor
	switch b {
	case '\r':
		c.x, c.pendingWrap = 0, false
	case '\n', '\v', '\f':
		e.index()
		if e.newline {
			c.x = 0
		}
	case '\b':
		e.moveTo(c.x-1, c.y)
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
		e.cursor.x = 0
		e.index()
	case 'H':
		e.tabs[e.cursor.x] = true
	case 'M':
		e.reverseIndex()
	case 'c':
		e.reset()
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
		at := place{x: e.cursor.x, y: e.cursor.y, cols: e.cols, rows: e.rows}
		if e.origin {
			at.y = max(at.y-e.top, 0)
		}
		e.request(s, at)
	}
}

// move carries out s if it is about the cursor.
func (e *native) move(s *csi) bool {
	c, n := &e.cursor, s.arg(0, 1)
	switch s.final {
	case 'A':
		e.moveDown(-n)
	case 'B', 'e':
		e.moveDown(n)
	case 'C', 'a':
		e.moveTo(c.x+n, c.y)
	case 'D':
		e.moveTo(c.x-n, c.y)
	case 'E':
		c.x = 0
		e.moveDown(n)
	case 'F':
		c.x = 0
		e.moveDown(-n)
	case 'G', '`':
		e.moveTo(n-1, c.y)
	case 'H', 'f':
		e.address(s.arg(1, 1)-1, n-1)
	case 'd':
		e.address(c.x, n-1)
	case 'I':
		e.tab(n, 1)
	case 'Z':
		e.tab(n, -1)
	case 'g':
		e.clearTabs(s.arg(0, 0))
	case 'r':
		e.setRegion(n-1, s.arg(1, e.rows)-1)
	case 's':
		e.saveCursor()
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
		e.touch(c.y).insert(c.x, n, e.cols, c.pen.Bg)
		c.pendingWrap = false
	case 'P':
		e.touch(c.y).remove(c.x, n, e.cols, c.pen.Bg)
		c.pendingWrap = false
	case 'X':
		e.touch(c.y).erase(c.x, min(c.x+n, e.cols), c.pen.Bg)
		c.pendingWrap = false
	case 'L':
		e.atLineStart(e.insertLines, n)
	case 'M':
		e.atLineStart(e.deleteLines, n)
	case 'S':
		e.scrollUp(n)
	case 'T':
		e.insertLines(e.top, n)
	case 'b':
		e.repeat(n)
	default:
		return false
	}
	return true
}

// atLineStart carries out IL or DL, which act only inside the scroll region.
func (e *native) atLineStart(change func(y, n int), n int) {
	if y := e.cursor.y; y >= e.top && y <= e.bottom {
		change(y, n)
		e.moveTo(0, y)
	}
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
		e.top, e.bottom = 0, e.rows-1
		e.eraseRows(0, e.rows)
		e.moveTo(0, 0)
	case 6:
		e.address(0, 0)
	case 47, 1047, 1049:
		e.switchScreen(mode, on)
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
	e.top, e.bottom = 0, e.rows-1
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
	case request == "$q q":
		e.reply("\x1bP1$r%d q\x1b\\", e.cursorShape)
	case strings.HasPrefix(request, "$q"):
		e.reply("\x1bP0$r\x1b\\")
	case strings.HasPrefix(request, "+q"): // XTGETTCAP: the program falls back on terminfo
		e.reply("\x1bP0+r\x1b\\")
	}
}
