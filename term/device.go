package term

import "fmt"

const maxStack = 16 // of kitty keyboard flags, and of titles

// device is the part of a terminal that has no cells: modes, title, colours and the
// answers to queries. Both emulators have one.
type device struct {
	events Events
	settings
	title   string
	titles  []string
	dir     string
	display Display
	// reported is the last status of the program as a whole.
	reported Status
	// notice is a notification that is arriving in parts.
	notice struct{ id, title, body string }
	// colorsChanged says that every row is to be drawn again.
	colorsChanged bool
}

// settings are what a full reset undoes.
type settings struct {
	modes                            Modes
	autowrap                         bool
	reverseWrap, reverseWrapAnywhere bool // modes 45 and 1045
	sideMargins                      bool // DECLRMM
	reverseVideo                     bool
	cursorBlinks                     bool
	chosen                           map[colorSlot]Color // by the program
	origin                           bool
	insert                           bool
	newline                          bool
	cursorVisible                    bool
	cursorShape                      CursorShape
	synchronized                     bool
	reportScheme                     bool
	kitty                            [2][]uint8 // a stack of flags for the main screen, and one for the alternate
}

// place is what queries may ask about the screen.
type place struct{ x, y, cols, rows int }

func newDevice(events Events) device {
	d := device{events: events}
	d.reset()
	return d
}

func (d *device) reset() {
	d.settings = settings{autowrap: true, cursorVisible: true, modes: Modes{AltScroll: true}}
	d.colorsChanged = true
}

func (d *device) softReset() {
	d.autowrap, d.cursorVisible, d.origin, d.insert = true, true, false, false
	d.modes.AppCursor, d.modes.AppKeypad = false, false
	d.reverseWrap, d.reverseWrapAnywhere, d.sideMargins = false, false, false
}

func (d *device) Title() string  { return d.title }
func (d *device) Status() Status { return d.reported }
func (d *device) Dir() string    { return d.dir }

func (d *device) cursorAt(x, y int) Cursor {
	shape := d.cursorShape
	if d.cursorBlinks && shape%2 == 0 {
		shape = max(shape, 2) - 1
	}
	return Cursor{X: x, Y: y, Visible: d.cursorVisible, Shape: shape, Color: d.chosen[slotCursor]}
}

func (d *device) Modes() Modes {
	m := d.modes
	if stack := *d.kittyStack(); len(stack) > 0 {
		m.KittyKeys = stack[len(stack)-1]
	}
	return m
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
	case 5:
		return &d.reverseVideo
	case 6:
		return &d.origin
	case 7:
		return &d.autowrap
	case 12:
		return &d.cursorBlinks
	case 25:
		return &d.cursorVisible
	case 45:
		return &d.reverseWrap
	case 47, 1047, 1049:
		return &d.modes.AltScreen
	case 66:
		return &d.modes.AppKeypad
	case 69:
		return &d.sideMargins
	case 1004:
		return &d.modes.Focus
	case 1006:
		return &d.modes.MouseSGR
	case 1007:
		return &d.modes.AltScroll
	case 1045:
		return &d.reverseWrapAnywhere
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
	d.colorsChanged = d.colorsChanged || mode == 5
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
