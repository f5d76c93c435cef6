package tmux

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/term/pty"
)

// maxRepeat bounds send-keys -N.
const maxRepeat = 1000

// ParseKey reads tmux's name of a key, such as "C-a", "M-Left" or "BSpace". Any other word is text to tmux.
func ParseKey(word string) (key uv.Key, ok bool) {
	if digits, hex := strings.CutPrefix(word, "0x"); hex {
		switch code, err := strconv.ParseUint(digits, 16, 20); {
		case err != nil:
		case code < ' ':
			word = "^" + strings.ToLower(string(rune(code+'@')))
		default:
			word = string(rune(code))
		}
	}
	if len(word) == 2 && word[0] == '^' {
		word = "C-" + word[1:]
	}
	modifiers := ""
	for len(word) > 2 && word[1] == '-' && strings.ContainsAny(word[:1], "CMScms") {
		modifiers, word = modifiers+strings.ToLower(word[:2]), word[2:]
	}
	name := keyName(word)
	if same := strings.Index("mi[", strings.ToLower(name)); modifiers == "c-" && len(name) == 1 && same >= 0 {
		modifiers, name = "", []string{"enter", "tab", "esc"}[same] // which are the same bytes to tmux
	}
	key, err := input.ParseKey(modifiers + name)
	return key, name != "" && err == nil
}

func keyName(word string) string {
	switch name := strings.ToLower(word); name {
	case "enter", "escape", "tab", "space", "up", "down", "left", "right", "home", "end", "insert", "delete", "pageup", "pagedown", "pgup",
		"f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12":
		return name
	case "bspace":
		return "backspace"
	case "btab":
		return "shift-tab"
	case "ic":
		return "insert"
	case "dc":
		return "delete"
	case "ppage":
		return "pgup"
	case "npage", "pgdn":
		return "pgdown"
	case "kpenter":
		return "enter"
	}
	if utf8.RuneCountInString(word) == 1 {
		return word
	}
	return ""
}

func sendKeys(r *run, at place) error {
	times, err := strconv.Atoi(append(r.flags['N'], "1")[0])
	if err != nil || times < 1 || times > maxRepeat {
		return fmt.Errorf("send-keys -N must be 1 to %d", maxRepeat)
	}
	for _, p := range at.window.Panes {
		if p != at.pane && (!at.window.Synced || p.Info().State != mux.Running) {
			continue
		}
		typed, err := r.encodeKeys(p)
		if err == nil && len(typed)*times > pty.InputLimit {
			err = pty.ErrInputFull
		}
		if err == nil && len(typed) > 0 {
			_, err = r.output("sh", "send", "--", p.ID(), strings.Repeat(string(typed), times))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) encodeKeys(p *mux.Pane) (typed []byte, err error) {
	var modes term.Modes
	p.Read(func(e term.Emulator) { modes = e.Modes() })
	for _, word := range r.Args {
		if r.Has('H') {
			n, err := strconv.ParseUint(strings.TrimPrefix(word, "0x"), 16, 8)
			if err != nil {
				return nil, fmt.Errorf("send-keys -H: %q is not a byte in hexadecimal", word)
			}
			typed = append(typed, byte(n))
		} else if key, ok := ParseKey(word); ok && !r.Has('l') {
			typed = append(typed, input.EncodeKey(key, modes)...)
		} else {
			typed = append(typed, word...)
		}
	}
	return typed, nil
}
