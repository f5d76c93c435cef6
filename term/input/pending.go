// Package input decodes what the user's terminal sends, and encodes it again in
// the form that a pane's program asked for.
package input

import (
	"os"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/term"
)

// Event is one thing that the outer terminal said.
type Event struct {
	// Event is a uv.KeyPressEvent, a uv.MouseEvent, a whole uv.PasteEvent,
	// uv.FocusEvent, uv.BlurEvent, or the reply to a query.
	Event uv.Event
	// Raw is the bytes it came as. It is empty for a paste.
	Raw string
}

// Read decodes f until reading fails, and returns that error. It calls handle with
// the events of each read; the slice is valid during the call. f must support deadlines.
func Read(f *os.File, handle func([]Event)) error { panic("lands next") }

// Encode returns the bytes of a key, paste or focus event for a program with those
// modes, or nothing if it takes no such event.
func Encode(e Event, m term.Modes) []byte { panic("lands next") }

// EncodeKey returns the bytes of a key press.
func EncodeKey(k uv.Key, m term.Modes) []byte { panic("lands next") }

// EncodePaste returns the bytes of a paste. The text cannot end the paste early.
func EncodePaste(text string, m term.Modes) []byte { panic("lands next") }

// EncodeFocus returns the report of gaining or losing focus, if the program wants it.
func EncodeFocus(focused bool, m term.Modes) []byte { panic("lands next") }

// EncodeMouse returns the report of a mouse event at column x and row y of the
// pane, if the program wants it.
func EncodeMouse(e uv.MouseEvent, x, y int, m term.Modes) []byte { panic("lands next") }

// ParseKey reads a key's name, such as "ctrl-b", "alt-left", "shift-enter", "%" or "N".
func ParseKey(name string) (uv.Key, error) { panic("lands next") }

// KeyName is the one name of a key, whichever encoding it arrived in.
func KeyName(k uv.Key) string { panic("lands next") }
