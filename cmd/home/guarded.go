package home

import (
	"errors"
	"io/fs"
	"os"
)

// guardMark exists while a rule decides on tool calls. It is a file so that a hook can know that with no server.
func (h Home) guardMark() string { return h.Path("guarded") }

// SetGuarded records whether any rule decides on tool calls.
func (h Home) SetGuarded(guarded bool) error {
	if guarded {
		return os.WriteFile(h.guardMark(), nil, 0o600)
	}
	if err := os.Remove(h.guardMark()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Guarded reports whether a tool call needs the server's word: a rule decides on them, and Ragtime has not been stopped.
func (h Home) Guarded() bool {
	if _, err := os.Stat(h.guardMark()); err != nil {
		return false
	}
	_, runs := h.Keeper()
	return runs
}
