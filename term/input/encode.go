package input

import (
	"fmt"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"ragtime/term"
)

// Encode returns the bytes of a key, paste or focus event for a program with those
// modes, or nothing if it takes no such event.
func Encode(e Event, m term.Modes) []byte {
	switch event := e.Event.(type) {
	case uv.KeyPressEvent:
		// Esc and a character may be alt, or two keys typed quickly. Vim tells which.
		if m.KittyKeys == 0 && len(e.Raw) == 2 && e.Raw[0] == esc && e.Raw[1] >= ' ' {
			return []byte(e.Raw)
		}
		return EncodeKey(uv.Key(event), m)
	case uv.PasteEvent:
		return EncodePaste(event.Content, m)
	case uv.FocusEvent:
		return EncodeFocus(true, m)
	case uv.BlurEvent:
		return EncodeFocus(false, m)
	}
	return nil
}

// EncodePaste returns the bytes of a paste. Line ends become CR, as terminals send
// them. What could end the paste early is dropped: ESC, the 8-bit controls, and the
// keys with which a terminal signals, ends or pauses its program.
func EncodePaste(text string, m term.Modes) []byte {
	const dropped = "\x1b\x03\x1a\x1c\x04\x13" // Esc, and ctrl with c, z, \, d and s
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r':
			return '\r'
		case unicode.IsControl(r) && (r > unicode.MaxASCII || strings.ContainsRune(dropped, r)):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\r"))
	if m.BracketedPaste {
		text = pasteStart + text + pasteEnd
	}
	return []byte(text)
}

// EncodeFocus returns the report of gaining or losing focus, if the program wants it.
func EncodeFocus(focused bool, m term.Modes) []byte {
	switch {
	case !m.Focus:
		return nil
	case focused:
		return []byte("\x1b[I")
	}
	return []byte("\x1b[O")
}

// EncodeMouse returns the report of a mouse event at column x and row y of the
// pane, if the program wants it.
func EncodeMouse(e uv.MouseEvent, x, y int, m term.Modes) []byte {
	mouse := e.Mouse()
	_, release := e.(uv.MouseReleaseEvent)
	_, motion := e.(uv.MouseMotionEvent)
	needs := term.MousePress
	switch {
	case motion && mouse.Button == uv.MouseNone:
		needs = term.MouseMotion
	case motion:
		needs = term.MouseDrag
	case release:
		needs = term.MouseClick
	}
	if m.Mouse < needs {
		return nil
	}
	if m.Mouse == term.MousePress {
		mouse.Mod = 0
	}
	if release && !m.MouseSGR {
		mouse.Button = uv.MouseNone
	}
	button := ansi.EncodeMouseButton(mouse.Button, motion,
		mouse.Mod.Contains(uv.ModShift), mouse.Mod.Contains(uv.ModAlt), mouse.Mod.Contains(uv.ModCtrl))
	x, y = max(x, 0), max(y, 0)
	if m.MouseSGR {
		return []byte(ansi.MouseSgr(button, x, y, release))
	}
	const lastCell = 255 - 33 // that one byte can name
	return append([]byte("\x1b[M"), button+32, byte(min(x, lastCell)+33), byte(min(y, lastCell)+33))
}

func csi(format string, args ...any) []byte { return fmt.Appendf([]byte("\x1b["), format, args...) }
