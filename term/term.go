// Package term turns a program's output into a screen of cells.
//
// It knows no process, window or client. Its subpackages go the other ways:
// input turns keys into bytes, and paint turns cells into bytes.
package term

import (
	"fmt"
	"time"
)

// Emulator is one pane's terminal. It is not safe for concurrent use, not even
// by readers alone.
type Emulator interface {
	// Write takes output, split anywhere. It never fails or blocks.
	Write(p []byte) (int, error)
	// Resize reflows the main screen and the scrollback. Sizes are clamped to 1..MaxSize.
	Resize(cols, rows int)
	Size() (cols, rows int)

	// Row returns row y of the screen, from 0.
	Row(y int) Row
	// Recolored is the cells of Row(y) as they are to be drawn: with the program's own
	// palette and default colours, if it has set any.
	Recolored(y int) []Cell
	// RowVersion is Row(y).Version, without the cost of fetching the cells.
	RowVersion(y int) uint64
	// Lines numbers the scrollback and the screen as one list: first is the oldest
	// line kept, and top is row 0 of the screen. A line keeps its number as it
	// scrolls, until the width changes.
	Lines() (first, top int)
	// Line returns the line with that number, or an empty one if there is none.
	Line(n int) Row
	// Snapshot copies all the lines, packed: about a byte a character.
	Snapshot() *Snapshot
	Cursor() Cursor
	// Version changes whenever the rows or the cursor may have changed.
	Version() uint64

	Modes() Modes
	// Title is what the program set, made safe to print.
	Title() string
	// Dir is the directory that the program last said it is in (OSC 7), or "". It may be anything.
	Dir() string
	// Status is what the program last said of itself as a whole.
	Status() Status

	// SyncDeadline reports whether a synchronized update (mode 2026) is open. While
	// it is, the methods above show the screen as it was before, so that no reader
	// sees it half drawn. The owner calls EndSync if the deadline passes.
	SyncDeadline() (deadline time.Time, open bool)
	EndSync()

	// SetDisplay gives what the program is told of the user's terminal when it asks,
	// and tells it of a change between dark and light if it subscribed.
	SetDisplay(Display)
	// SetScrollback changes how many lines are kept.
	SetScrollback(lines int)
	// ClearScrollback forgets the lines above the screen.
	ClearScrollback()

	// Checkpoint returns the output that brings a blank terminal of this size to this one's state, with or
	// without its scrollback. It is nil in the middle of a sequence or of a synchronized update.
	Checkpoint(scrollback bool) []byte
	// Restore is Write for a checkpoint, of either emulator and of any version.
	Restore(checkpoint []byte)

	// packedLine is Line without the cost of making cells.
	packedLine(n int) (packed []byte, wrapped bool)
}

// MaxSize bounds a screen's columns and rows.
const MaxSize = 2000

// Row is one line of cells.
type Row struct {
	// Cells may be shorter than the screen is wide; the rest is blank. They belong
	// to the emulator, and are valid until its next method call.
	Cells []Cell
	// Wrapped says that the text runs on in the next line.
	Wrapped bool
	// Version is never 0 on the screen, and two rows of one emulator with the same
	// Version have the same cells. Each client tracks damage by remembering it.
	Version uint64
}

// Cursor is where the next character goes, and how that is shown.
type Cursor struct {
	X, Y    int
	Visible bool
	Shape   CursorShape
	Color   Color // zero for the user's own
}

// CursorShape is the parameter of DECSCUSR: 0 for the user's default, then
// blinking and steady forms of block (1, 2), underline (3, 4) and bar (5, 6).
type CursorShape uint8

// Modes are the settings that decide how input is encoded for the program.
type Modes struct {
	AltScreen       bool
	AppCursor       bool // DECCKM
	AppKeypad       bool // DECKPAM
	BracketedPaste  bool // 2004
	Focus           bool // 1004
	AltScroll       bool // 1007: the wheel sends arrows on the alternate screen
	MouseSGR        bool // 1006
	Mouse           MouseMode
	KittyKeys       uint8 // flags of the kitty keyboard protocol
	ModifyOtherKeys uint8 // xterm's level, 0 to 2
}

// MouseMode says which mouse events the program wants. Each includes those before it.
type MouseMode uint8

// The mouse modes.
const (
	MouseOff    MouseMode = iota
	MousePress            // 9
	MouseClick            // 1000
	MouseDrag             // 1002
	MouseMotion           // 1003
)

// Kind names an implementation of Emulator.
type Kind string

// The emulators. The empty Kind means Native.
const (
	Native Kind = "ragtime"
	VT10x  Kind = "vt10x"
)

// Options configure New.
type Options struct {
	Kind       Kind
	Cols, Rows int
	Scrollback int // lines
	Events     Events
}

// Events are called from inside Write and SetDisplay. They must not block or call
// the emulator. Any may be nil. All text but the clipboard's is safe to print.
type Events struct {
	// Reply carries an answer for the program's input. p is valid during the call.
	Reply func(p []byte)
	Bell  func()
	// Title reports a changed title.
	Title func(title string)
	// Clipboard reports OSC 52. A program can never read the clipboard.
	Clipboard func(text string)
	// Notify reports OSC 9 (no title), 99 and 777.
	Notify func(title, body string)
	// Status reports OSC 7501.
	Status func(Status)
}

// Status is what a program says of itself with OSC 7501.
type Status struct {
	State   string // idle, working, blocked, done, error or clear
	App     string
	Kind    string // why it is blocked, such as "permission"
	ID      string // set when the report is about a part of the program
	Message string
}

// New returns a blank terminal. Only an unknown Kind is an error.
func New(o Options) (Emulator, error) {
	switch o.Kind {
	case "", Native:
		return newNative(o), nil
	case VT10x:
		return newGuardedVT10x(o), nil
	}
	return nil, fmt.Errorf("unknown emulator %q: use %s or %s", o.Kind, Native, VT10x)
}

func clamp(n, lo, hi int) int { return max(lo, min(n, hi)) }
