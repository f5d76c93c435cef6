package tui

import (
	"cmp"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/term"
	"ragtime/tui/outer"
)

// clipboard has one copy under way at a time, so that the last is the one that stays.
type clipboard struct {
	declared bool // the terminal says that it takes OSC 52
	busy     bool
	next     *copied
}

type copied struct {
	text   string
	byUser bool // and not by a program, so the status bar says how it went
}

// setClipboard keeps the text for the paste command too, which works with no clipboard at all.
func (m *model) setClipboard(what copied) {
	c, board := m.client, &m.clipboard
	c.Clients.keep(what.text)
	if board.busy {
		board.next = &what
		return
	}
	board.busy, board.next = true, nil
	declared := board.declared
	m.Background(func() func() {
		reach := c.outer().Copy(what.text, c.screen.Send, declared)
		return func() {
			if what.byUser {
				m.Flash(describeCopy(what.text, reach, m.KeyFor("paste")))
			}
			if board.busy = false; board.next != nil {
				m.setClipboard(*board.next)
			}
		}
	})
}

func describeCopy(text string, reach outer.Reach, pasteKey string) string {
	amount := term.Count(utf8.RuneCountInString(text), "character")
	switch reach {
	case outer.Clipboard:
		return "Copied " + amount
	case outer.Tmux:
		return "Copied " + amount + " to tmux"
	case outer.Terminal:
		return "Sent " + amount + " to the terminal's clipboard, if it allows that"
	default:
		return "Kept for " + cmp.Or(pasteKey, "paste") + " only; the clipboard needs xclip or wl-copy"
	}
}

// pastePrimary is the middle button. With no primary selection to read, it pastes the last copy.
func (m *model) pastePrimary() {
	c, target := m.client, m.window.Current.Focused
	m.Background(func() func() {
		text := cmp.Or(c.outer().Primary(), c.Clients.kept())
		return func() {
			if text != "" && m.window.Current.Focused == target {
				m.paste(uv.PasteEvent{Content: text})
			}
		}
	})
}
