package term

import "cmp"

// request carries out a control sequence that changes no cell: a query or a setting.
func (d *device) request(s *csi, at place) {
	type key struct{ prefix, intermediate, final byte }
	n := s.arg(0, 0)
	switch (key{s.prefix, s.intermediate, s.final}) {
	case key{0, 0, 'h'}, key{0, 0, 'l'}:
		for _, mode := range s.args() {
			if flag := d.ansiFlag(mode); flag != nil {
				*flag = s.final == 'h'
			}
		}
	case key{0, 0, 'c'}: // a VT220 with colour and OSC 52
		d.replyIf(n == 0, "\x1b[?62;22;52c")
	case key{'>', 0, 'c'}:
		d.replyIf(n == 0, "\x1b[>1;10;0c")
	case key{'>', 0, 'q'}:
		d.replyIf(n == 0, "\x1bP>|Ragtime\x1b\\")
	case key{0, 0, 'n'}:
		d.replyIf(n == 5, "\x1b[0n")
		d.replyIf(n == 6, "\x1b[%d;%dR", at.y+1, at.x+1)
	case key{'?', 0, 'n'}:
		d.replyIf(n == 6, "\x1b[?%d;%dR", at.y+1, at.x+1)
		d.replyIf(n == 996, "\x1b[?997;%dn", d.scheme())
	case key{0, '$', 'p'}:
		d.reply("\x1b[%d;%d$y", n, modeReport(d.ansiFlag(n)))
	case key{'?', '$', 'p'}:
		flag := d.flag(n)
		if mouse := mouseMode(n); mouse != MouseOff {
			flag = new(d.modes.Mouse == mouse)
		}
		d.reply("\x1b[?%d;%d$y", n, modeReport(flag))
	case key{0, ' ', 'q'}:
		if n <= 6 {
			d.cursorShape, d.cursorBlinks = CursorShape(n), n%2 == 1
		}
	case key{0, 0, 't'}:
		d.window(n, at)
	case key{'>', 0, 'm'}:
		if n == 4 || s.count == 0 {
			d.modes.ModifyOtherKeys = uint8(min(s.arg(1, 0), 2))
		}
	case key{'>', 0, 'n'}:
		if n == 4 {
			d.modes.ModifyOtherKeys = 0
		}
	case key{'?', 0, 'm'}:
		d.replyIf(n == 4, "\x1b[>4;%dm", d.modes.ModifyOtherKeys)
	case key{'?', 0, 'u'}, key{'>', 0, 'u'}, key{'<', 0, 'u'}, key{'=', 0, 'u'}:
		d.kittyKeyboard(s)
	}
}

func (d *device) replyIf(asked bool, format string, args ...any) {
	if asked {
		d.reply(format, args...)
	}
}

// modeReport is DECRPM's value: unknown, set or reset.
func modeReport(flag *bool) int {
	switch {
	case flag == nil:
		return 0
	case *flag:
		return 1
	}
	return 2
}

// window is XTWINOPS. The title is never reported: that would let output type.
func (d *device) window(operation int, at place) {
	width, height := cmp.Or(d.display.CellWidth, 8), cmp.Or(d.display.CellHeight, 16)
	switch operation {
	case 14, 15: // the window, and the screen, which to a pane are the same
		d.reply("\x1b[%d;%d;%dt", operation-10, at.rows*height, at.cols*width)
	case 16:
		d.reply("\x1b[6;%d;%dt", height, width)
	case 18, 19:
		d.reply("\x1b[%d;%d;%dt", operation-10, at.rows, at.cols)
	case 22:
		d.titles = push(d.titles, d.title)
	case 23:
		if last := len(d.titles) - 1; last >= 0 {
			d.setTitle(d.titles[last])
			d.titles = d.titles[:last]
		}
	}
}

func (d *device) kittyKeyboard(s *csi) {
	const allFlags = 0b11111
	stack, current, flags := d.kittyStack(), d.Modes().KittyKeys, uint8(s.arg(0, 0)&allFlags)
	switch s.prefix {
	case '?':
		d.reply("\x1b[?%du", current)
	case '>':
		*stack = push(*stack, flags)
	case '<':
		*stack = (*stack)[:max(len(*stack)-s.arg(0, 1), 0)]
	case '=':
		switch s.arg(1, 1) {
		case 2:
			flags |= current
		case 3:
			flags = current &^ flags
		}
		*stack = append((*stack)[:max(len(*stack)-1, 0)], flags)
	}
}
