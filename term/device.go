package term

import "fmt"

const maxStack = 16 // of kitty keyboard flags, and of titles

// device is the part of a terminal that has no cells: modes, title, colours and the
// answers to queries. Both emulators have one.
type device struct {
	events Events
	settings
	title  string
	titles []string
	fg, bg Color
}

// settings are what a full reset undoes.
type settings struct {
	modes         Modes
	autowrap      bool
	origin        bool
	insert        bool
	newline       bool
	cursorVisible bool
	cursorShape   CursorShape
	synchronized  bool
	reportScheme  bool
	kitty         [2][]uint8 // a stack of flags for the main screen, and one for the alternate
}

// place is what queries may ask about the screen.
type place struct{ x, y, cols, rows int }

func newDevice(events Events) device {
	d := device{events: events, fg: RGB(0xe5, 0xe5, 0xe5), bg: RGB(0, 0, 0)}
	d.reset()
	return d
}

func (d *device) reset() {
	d.settings = settings{autowrap: true, cursorVisible: true, modes: Modes{AltScroll: true}}
}

func (d *device) softReset() {
	d.autowrap, d.cursorVisible, d.origin, d.insert = true, true, false, false
	d.modes.AppCursor, d.modes.AppKeypad = false, false
}

func (d *device) Title() string { return d.title }

func (d *device) Modes() Modes {
	m := d.modes
	if stack := *d.kittyStack(); len(stack) > 0 {
		m.KittyKeys = stack[len(stack)-1]
	}
	return m
}

func (d *device) SetColors(fg, bg Color) {
	before := d.scheme()
	if fg != 0 {
		d.fg = fg
	}
	if bg != 0 {
		d.bg = bg
	}
	if d.reportScheme && d.scheme() != before {
		d.reply("\x1b[?997;%dn", d.scheme())
	}
}

// scheme is 1 for dark and 2 for light.
func (d *device) scheme() int {
	r, g, b, _ := d.bg.Std().RGBA()
	if 299*r+587*g+114*b < 1000*0x8000 {
		return 1
	}
	return 2
}

func (d *device) reply(format string, args ...any) {
	if d.events.Reply != nil {
		d.events.Reply(fmt.Appendf(nil, format, args...))
	}
}

func (d *device) bell() {
	if d.events.Bell != nil {
		d.events.Bell()
	}
}

// flag returns where a DEC private mode is kept, or nil.
func (d *device) flag(mode int) *bool {
	switch mode {
	case 1:
		return &d.modes.AppCursor
	case 6:
		return &d.origin
	case 7:
		return &d.autowrap
	case 25:
		return &d.cursorVisible
	case 47, 1047, 1049:
		return &d.modes.AltScreen
	case 66:
		return &d.modes.AppKeypad
	case 1004:
		return &d.modes.Focus
	case 1006:
		return &d.modes.MouseSGR
	case 1007:
		return &d.modes.AltScroll
	case 2004:
		return &d.modes.BracketedPaste
	case 2026:
		return &d.synchronized
	case 2031:
		return &d.reportScheme
	}
	return nil
}

func (d *device) ansiFlag(mode int) *bool {
	switch mode {
	case 4:
		return &d.insert
	case 20:
		return &d.newline
	}
	return nil
}

func mouseMode(mode int) MouseMode {
	switch mode {
	case 9:
		return MousePress
	case 1000:
		return MouseClick
	case 1002:
		return MouseDrag
	case 1003:
		return MouseMotion
	}
	return MouseOff
}

func (d *device) setMode(mode int, on bool) {
	if flag := d.flag(mode); flag != nil {
		*flag = on
	} else if mouse := mouseMode(mode); mouse != MouseOff {
		d.modes.Mouse = MouseOff
		if on {
			d.modes.Mouse = mouse
		}
	}
	if !d.modes.AltScreen {
		d.kitty[1] = nil // the next program on the alternate screen starts clean
	}
}

func (d *device) kittyStack() *[]uint8 {
	if d.modes.AltScreen {
		return &d.kitty[1]
	}
	return &d.kitty[0]
}

// push adds to a stack, and forgets its oldest entry past maxStack.
func push[T any](stack []T, v T) []T {
	return append(stack[max(len(stack)+1-maxStack, 0):], v)
}
