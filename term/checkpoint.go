package term

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"unicode/utf8"
)

// A checkpoint is escape sequences, so that any later version can read it. What no standard sequence
// can say, it says with these, which only Restore knows. It also takes CUF to leave blanks in the pen's style.
const (
	// CSI = n ; ... z
	ownLine   = 1 // the cursor's line: wrapped, revisited
	ownCursor = 2 // pending wrap, origin mode
	ownChar   = 3 // the last character, in two halves
	// ownCluster is an OSC: a width, and the characters of one cell.
	ownCluster = "7727;"
)

// keptModes are the private modes that are only a flag.
var keptModes = [...]int{1, 5, 7, 12, 25, 45, 66, 1004, 1006, 1007, 1045, 2004, 2031}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}

func (e *native) Checkpoint(scrollback bool) []byte {
	if e.parser.state != inText || e.held.open {
		return nil
	}
	h := e.history
	if !scrollback {
		h = history{}
	}
	out := make([]byte, 0, h.bytes*9/8+2*(h.end-h.first)+e.cols*e.rows)
	for n := h.first; n < h.end; n++ {
		packed, wrapped := h.at(n)
		out = append(appendExact(out, packed, wrapped, false), "\r\n"...)
	}
	out = appendKitty(e.main.appendTo(out), e.kitty[0])
	out = append(e.mainCursor.appendTo(out, false), "\x1b[?47h"...)
	out = append(cursor{}.appendTo(append(out, resetPen...), false), "\x1b[2J"...)
	out = appendKitty(e.alt.appendTo(out), e.kitty[1])
	if e.screen == &e.main {
		out = append(out, "\x1b[?47l"...)
	}
	out = append(out, "\x1b[3g"...)
	for x, stop := range e.tabs[:e.cols] {
		if stop {
			out = fmt.Appendf(out, "\x1b[%dG\x1bH", x+1)
		}
	}
	out = fmt.Appendf(out, "\x1b[%d;%dr", e.top+1, e.bottom+1)
	if e.sideMargins {
		out = fmt.Appendf(out, "\x1b[?69h\x1b[%d;%ds", e.left+1, e.right+1)
	}
	out = fmt.Appendf(out, "\x1b[=%d;%d;%dz", ownChar, e.lastChar>>12, e.lastChar&0xfff)
	return e.appendTo(e.cursor.appendTo(out, e.origin))
}

// appendTo draws the lines from the cursor down, and saves the saved cursor.
func (s *screen) appendTo(out []byte) []byte {
	for y, l := range s.lines {
		if y > 0 {
			out = append(out, "\r\n"...)
		}
		out = appendExact(out, l.pack(), l.wrapped, l.revisited)
	}
	return append(s.saved.appendTo(out, s.saved.origin), "\x1b7"...)
}

const resetPen = "\x1b[m\x1b]8;;\x1b\\"

func (c cursor) appendTo(out []byte, origin bool) []byte {
	out = fmt.Appendf(out, "\x1b[=%dz\x1b[%d;%dH\x1b[=%[1]d;%[4]d;%dz", ownCursor, c.y+1, c.x+1, bit(c.pendingWrap), bit(origin))
	out = fmt.Appendf(out, "\x1b(%c\x1b)%c%c", "B0"[bit(c.graphics[0])], "B0"[bit(c.graphics[1])], 0x0f-c.shift)
	return appendPen(append(out, resetPen...), Style{}, c.pen)
}

// appendPen is AppendChange that leaves a link the id that the program gave it.
func appendPen(out []byte, from, to Style) []byte {
	if from.Link != to.Link {
		out, from.Link = fmt.Appendf(out, "\x1b]8;%s\a", cmp.Or(links.lookup(uint32(to.Link)), ";")), to.Link
	}
	return from.AppendChange(out, to)
}

// appendExact is appendLine that keeps apart what looks the same, such as a space and a cell that was never written.
func appendExact(out, packed []byte, wrapped, revisited bool) []byte {
	var pen Style
	for r := (pieces{rest: packed}); r.next(); {
		if r.style != pen {
			out, pen = appendPen(out, pen, r.style), r.style
		}
		switch {
		case r.unwritten():
			more := len(r.rest) - len(bytes.TrimLeft(r.rest, "\x00"))
			out, r.rest = append(strconv.AppendInt(append(out, "\x1b["...), int64(1+more), 10), 'C'), r.rest[more:]
		case !r.isRun() && r.packed[r.width-1] == markCluster:
			out = fmt.Appendf(out, "\x1b]%s%d%s\a", ownCluster, r.width, r.text)
		default:
			out = append(out, r.text...)
		}
	}
	if wrapped || revisited {
		out = fmt.Appendf(out, "\x1b[=%d;%d;%dz", ownLine, bit(wrapped), bit(revisited))
	}
	return pen.AppendChange(out, Style{})
}

func appendKitty(out []byte, stack []uint8) []byte {
	for _, flags := range stack {
		out = fmt.Appendf(out, "\x1b[>%du", flags)
	}
	return out
}

// appendTo comes last, since some of the modes would change how text is drawn.
func (d *device) appendTo(out []byte) []byte {
	out = fmt.Appendf(out, "\x1b[%d q\x1b[>4;%dm", d.cursorShape, d.modes.ModifyOtherKeys)
	for _, mode := range keptModes {
		out = fmt.Appendf(out, "\x1b[?%d%c", mode, "lh"[bit(*d.flag(mode))])
	}
	if mouse := d.modes.Mouse; mouse != MouseOff {
		out = fmt.Appendf(out, "\x1b[?%dh", [...]int{MousePress: 9, 1000, 1002, 1003}[mouse])
	}
	out = fmt.Appendf(out, "\x1b[4%c\x1b[20%c", "lh"[bit(d.insert)], "lh"[bit(d.newline)])
	for slot, color := range d.chosen {
		name := fmt.Sprint("4;", slot)
		if slot >= slotFg {
			name = fmt.Sprint(10 + slot - slotFg)
		}
		out = fmt.Appendf(out, "\x1b]%s;#%06x\a", name, uint32(color&0xffffff))
	}
	for _, title := range d.titles {
		out = fmt.Appendf(out, "\x1b]2;%s\a\x1b[22t", title)
	}
	out = fmt.Appendf(out, "\x1b]2;%s\a", d.title)
	if d.dir != "" {
		out = fmt.Appendf(out, "\x1b]7;file:///%s\a", url.PathEscape(d.dir[1:]))
	}
	if s := d.reported; s.State != "" {
		out = fmt.Appendf(out, "\x1b]7501;state=%s:app=%s:kind=%s:msg=%s\a", s.State, s.App, s.Kind, base64.StdEncoding.EncodeToString([]byte(s.Message)))
	}
	return out
}

func (e *native) Restore(checkpoint []byte) {
	new(parser).parse(checkpoint, restorer{e})
	_, _ = e.Write(nil)
}

// restorer is the native emulator as it reads a checkpoint.
type restorer struct{ *native }

// char joins nothing: each cell comes by itself.
func (e restorer) char(r rune) { e.putCell(glyph(r), runeWidth(r) == 2) }

func (e restorer) putCell(g glyph, wide bool) {
	if wide {
		g |= glyphWide
	}
	e.put(g, &e.cursor.pen, false)
}

func (e restorer) osc(data []byte, terminator string) {
	if cell, ok := bytes.CutPrefix(data, []byte(ownCluster)); !ok {
		e.native.osc(data, terminator)
	} else if len(cell) > 1 && len(cell) <= 1+maxClusterBytes && !bytes.ContainsFunc(cell, isControl) {
		e.putCell(glyphCluster|glyph(clusters.intern(cell[1:])), cell[0] == '2')
	}
}

func (e restorer) csi(s *csi) {
	own, first, second := s.arg(0, 0), s.arg(1, 0), s.arg(2, 0)
	switch {
	case s.final == 'C':
		for range min(s.arg(0, 1), e.cols) {
			e.putCell(0, false)
		}
	case s.final != 'z':
		e.native.csi(s)
	case own == ownLine:
		l := e.touch(e.cursor.y)
		l.wrapped, l.revisited = first == 1, second == 1
	case own == ownCursor:
		e.cursor.pendingWrap, e.origin = first == 1, second == 1
	case own == ownChar:
		if e.lastChar = rune(first<<12 | second); isControl(e.lastChar) || !utf8.ValidRune(e.lastChar) {
			e.lastChar = 0
		}
	}
}

// Checkpoint has what vt10x shows and the device's modes. It does not give out its scroll region or its other screen.
func (e *guardedVT10x) Checkpoint(bool) []byte {
	if e.parser.state != inText || e.synchronized {
		return nil
	}
	out := appendKitty(nil, e.kitty[0])
	if e.modes.AltScreen {
		out = appendKitty(append(out, "\x1b[?1049h"...), e.kitty[1])
	}
	_, rows := e.Size()
	for y := range rows {
		packed, _ := e.packedLine(y)
		out = appendLine(fmt.Appendf(out, "\x1b[%dH", y+1), packed, true, false)
	}
	at := e.vt.Cursor()
	return e.appendTo(cursor{x: at.X, y: at.Y, pen: cellOfVT10x(at.Attr).Style}.appendTo(out, false))
}

func (e *guardedVT10x) Restore(checkpoint []byte) { _, _ = e.Write(checkpoint) }
