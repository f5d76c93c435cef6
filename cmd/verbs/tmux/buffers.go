package tmux

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"ragtime/term"
	"ragtime/term/input"
)

const (
	maxBuffer  = 16 << 20
	maxUnnamed = 50 // buffers, as with tmux's buffer-limit
)

// buffer is text that a script keeps between two commands. It is no part of the user's clipboard.
type buffer struct{ socket, name, text string }

// buffers has the latest first.
var buffers struct {
	sync.Mutex
	all []buffer
}

// store keeps text in the buffer that -b names, or in a new one.
func (r *run) store(text string) error {
	if len(text) > maxBuffer {
		return fmt.Errorf("a buffer can hold at most %d MiB", maxBuffer>>20)
	} else if text == "" {
		return nil
	}
	buffers.Lock()
	defer buffers.Unlock()
	made, unnamed := buffer{r.socket, r.Flag('b'), text}, 1
	older := slices.DeleteFunc(buffers.all, func(b buffer) bool {
		if b.socket != made.socket || b.name != made.name {
			return false
		}
		unnamed++
		return b.name != "" || unnamed > maxUnnamed
	})
	buffers.all = slices.Insert(older, 0, made)
	return nil
}

// stored is the text of the buffer that -b names, or of the latest with no name.
func (r *run) stored(remove bool) (string, error) {
	buffers.Lock()
	defer buffers.Unlock()
	i := slices.IndexFunc(buffers.all, func(b buffer) bool { return b.socket == r.socket && b.name == r.Flag('b') })
	if i < 0 && r.Has('b') {
		return "", fmt.Errorf("no buffer %s", r.Flag('b'))
	} else if i < 0 {
		return "", errors.New("no buffers")
	}
	text := buffers.all[i].text
	if remove {
		buffers.all = slices.Delete(buffers.all, i, i+1)
	}
	return text, nil
}

func setBuffer(r *run) error {
	if len(r.Args) == 0 {
		return errors.New("no data specified")
	}
	return r.store(r.Args[0])
}

func loadBuffer(r *run) error {
	if len(r.Args) == 0 || r.call.Open == nil {
		return errors.New("load-buffer works from a shell, with a file or -")
	}
	in := r.call.Stdin
	if r.Args[0] != "-" {
		in = r.call.Open(r.call.Caller.Abs(r.Args[0]))
	}
	data, err := io.ReadAll(io.LimitReader(in, maxBuffer+1))
	if err != nil {
		return err
	}
	return r.store(string(data))
}

func showBuffer(r *run) error {
	text, err := r.stored(false)
	r.call.Printf("%s", text)
	return err
}

func saveBuffer(r *run) error {
	if strings.Join(r.Args, "") != "-" {
		return errors.New("save-buffer writes only to standard output; give - and send that to the file")
	}
	return showBuffer(r)
}

func deleteBuffer(r *run) error {
	_, err := r.stored(true)
	return err
}

func pasteBuffer(r *run, at place) error {
	if r.call.Client != nil && !r.Has('b') && !r.Has('t') { // on a key, it means what the user last copied
		return r.asCaller("paste")
	}
	text, err := r.stored(false)
	if err != nil {
		return err
	}
	var modes term.Modes
	if r.Has('p') {
		at.pane.Read(func(e term.Emulator) { modes = e.Modes() })
	}
	if _, err := r.output("sh", "send", "--", at.pane.ID(), string(input.EncodePaste(text, modes))); err != nil || !r.Has('d') {
		return err
	}
	return deleteBuffer(r)
}
