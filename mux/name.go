package mux

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	maxNameLength = 64
	idSpace       = 1 << 24 // six hex digits
)

// CheckName says why a session cannot have this name, which must be safe as a
// directory, as a word in a shell and in a glob.
func CheckName(name string) error {
	switch {
	case name == "" || len(name) > maxNameLength:
		return fmt.Errorf("a name must be 1 to %d bytes long, and this one has %d", maxNameLength, len(name))
	case slices.Contains([]string{"human", "all", "ragtime"}, strings.ToLower(name)):
		return fmt.Errorf("the name %q is reserved for addressing messages; choose another", name)
	case strings.ContainsAny(name[:1], ".-") || strings.ContainsFunc(name, unfitForName):
		return fmt.Errorf("%q cannot be a name: use letters, digits, '_', and after the first of them '-' and '.'", name)
	}
	return nil
}

func unfitForName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("_-.", r)
}

// commandName is the part of a default name that comes from the command.
func commandName(argv []string) string {
	letters := slices.DeleteFunc([]rune(filepath.Base(argv[0])), unfitForName)
	name := strings.TrimLeft(string(letters), ".-")
	if name == "" {
		return "pane"
	}
	return strings.ToValidUTF8(name[:min(len(name), maxNameLength/2)], "")
}

// shellID spells a serial number so that neighbours look unlike each other.
// Multiplying by an odd number permutes the low digits, so no id comes twice.
func shellID(serial uint32) string {
	return fmt.Sprintf("%06x", serial&^(idSpace-1)|serial*0x9e3779%idSpace)
}

// nextID takes a shell id and makes its directory. A directory that exists
// shows an id that was given out just before a crash, and never stored.
func (m *Mux) nextID() (string, error) {
	if err := os.MkdirAll(m.options.LogDir, 0o700); err != nil {
		return "", err
	}
	for {
		m.serial++
		id := shellID(m.serial)
		if m.lookup(id) != nil || m.reserved[id] {
			continue
		}
		if err := os.Mkdir(filepath.Join(m.options.LogDir, id), 0o700); !errors.Is(err, fs.ErrExist) {
			return id, err
		}
	}
}
