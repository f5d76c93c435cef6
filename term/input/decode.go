// Package input decodes what the user's terminal sends, and encodes it again in
// the form that a pane's program asked for.
package input

import (
	"bytes"
	"errors"
	"os"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

const (
	esc        = 0x1b
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	// How long to wait for the rest: of what is also a key by itself, such as Esc or
	// alt-[; of what can only be a sequence; and of a paste.
	keyWait      = 10 * time.Millisecond
	sequenceWait = 500 * time.Millisecond
	pasteWait    = 5 * time.Second

	maxSequence = 4096
)

// Event is one thing that the outer terminal said.
type Event struct {
	// Event is a uv.KeyPressEvent, a uv.MouseEvent, a whole uv.PasteEvent, a CutPaste,
	// uv.FocusEvent, uv.BlurEvent, or the reply to a query.
	Event uv.Event
	// Raw is the bytes it came as. It is empty for a paste.
	Raw string
}

// A CutPaste is the event for the rest of a paste that began before Read did.
type CutPaste struct{}

// A Reader decodes a terminal's input.
type Reader struct {
	// EscapeIsAlt is for a terminal that sends alt and an arrow as Esc and the arrow. From any
	// other, those bytes are two keys typed quickly.
	EscapeIsAlt bool
	// Pasting is told when a paste takes more than one read, and when it has ended. If the terminal goes to another
	// reader in between, that must have InPaste, or it would take the rest for keys.
	Pasting func(bool)
	InPaste bool
}

// Read decodes f until reading fails, and returns that error. It calls handle with
// the events of each read; the slice is valid during the call. f must support read
// deadlines, which are Read's to set: close f to stop it.
func (r Reader) Read(f *os.File, handle func([]Event)) error {
	d := decoder{escapeIsAlt: r.EscapeIsAlt, pasting: r.InPaste, cut: r.InPaste}
	buf := make([]byte, 16<<10)
	for {
		wait := d.wait()
		if wait > 0 {
			if err := f.SetReadDeadline(time.Now().Add(wait)); err != nil {
				return err
			}
		}
		n, err := f.Read(buf)
		if wait > 0 {
			_ = f.SetReadDeadline(time.Time{}) // if f is closed, the next read says so
		}
		timedOut := wait > 0 && errors.Is(err, os.ErrDeadlineExceeded)
		events := d.feed(buf[:n], timedOut)
		if d.pasting != r.InPaste {
			r.InPaste = d.pasting
			r.Pasting(d.pasting)
		}
		if len(events) > 0 {
			handle(events)
		}
		if err != nil && !timedOut {
			return err
		}
	}
}

// decoder finds where each sequence ends, however the bytes are split, and leaves
// their meaning to ultraviolet.
type decoder struct {
	uv          uv.EventDecoder
	escapeIsAlt bool
	pending     []byte
	pasting     bool
	cut         bool // the start of this paste is missing
	searched    int  // bytes of pending known not to start the end of the paste
	events      []Event
}

// wait is how long the pending bytes may wait for more, or 0 if there are none.
func (d *decoder) wait() time.Duration {
	switch {
	case d.pasting:
		return pasteWait
	case len(d.pending) == 0:
		return 0
	case len(d.pending) <= 2 && d.pending[0] == esc:
		return keyWait
	}
	return sequenceWait
}

// feed returns the events that p completes. With flush, nothing is left pending.
func (d *decoder) feed(p []byte, flush bool) []Event {
	clear(d.events)
	d.events = d.events[:0]
	d.pending = append(d.pending, p...)
	for len(d.pending) > 0 || d.pasting {
		var n int
		if d.pasting {
			n = d.paste(flush)
		} else {
			n = d.sequence(flush)
		}
		if n == 0 {
			break
		}
		d.pending = d.pending[n:]
	}
	if len(d.pending) == 0 {
		d.pending = nil
	}
	return d.events
}

func (d *decoder) paste(flush bool) int {
	length, taken := len(d.pending), len(d.pending)
	if i := bytes.Index(d.pending[d.searched:], []byte(pasteEnd)); i >= 0 {
		length = d.searched + i
		taken = length + len(pasteEnd)
	} else if !flush {
		d.searched = max(length-len(pasteEnd), 0)
		return 0
	}
	if d.cut {
		d.events = append(d.events, Event{Event: CutPaste{}})
	} else {
		d.events = append(d.events, Event{Event: uv.PasteEvent{Content: string(d.pending[:length])}})
	}
	d.pasting, d.cut, d.searched = false, false, 0
	return taken
}

func (d *decoder) sequence(flush bool) int {
	n := sequenceLength(d.pending)
	if n == 0 {
		if !flush && len(d.pending) < maxSequence {
			return 0
		}
		n = len(d.pending)
	}
	if bytes.HasPrefix(d.pending, []byte{esc, esc}) && (n != len("\x1b\x1b[A") || !d.escapeIsAlt) {
		n = 1
	}
	raw := string(d.pending[:n])
	if d.pasting = raw == pasteStart; d.pasting {
		return n
	}
	switch event := d.meaning(d.pending[:n]).(type) {
	case nil:
	case uv.MultiEvent: // F3 with modifiers looks like a cursor report, which we never ask for
		d.events = append(d.events, Event{event[0], raw})
	default:
		d.events = append(d.events, Event{event, raw})
	}
	return n
}

func (d *decoder) meaning(seq []byte) uv.Event {
	switch {
	case seq[0] != esc && !utf8.Valid(seq):
		return nil
	case len(seq) == 2 && seq[0] == esc:
		key, ok := d.meaning(seq[1:]).(uv.KeyPressEvent)
		if !ok {
			return nil
		}
		key.Mod, key.Text = key.Mod|uv.ModAlt, ""
		return key
	case len(seq) == 4 && string(seq[:3]) == "\x1b[[" && seq[3] >= 'A' && seq[3] <= 'E': // the Linux console
		return uv.KeyPressEvent{Code: uv.KeyF1 + rune(seq[3]-'A')}
	}
	_, event := d.uv.Decode(seq)
	return event
}
