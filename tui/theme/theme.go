// Package theme holds the UI's colours and glyphs, and makes untrusted text
// safe to draw. State is never told by colour alone: each has a glyph and a word.
package theme

import (
	"image/color"

	"charm.land/lipgloss/v2"
)

// Mode is the kind of terminal that a theme suits.
type Mode int

const (
	// Dark suits a dark background.
	Dark Mode = iota
	// Light suits a light background.
	Light
	// Plain has no colour, for NO_COLOR: only bold, faint and reverse video.
	Plain
)

// Theme is the styles that views draw with. Ordinary text keeps the terminal's
// own foreground and background.
type Theme struct {
	Mode Mode

	Text, Strong, Muted lipgloss.Style
	Accent, Heading     lipgloss.Style
	Good, Warn, Bad     lipgloss.Style
	// Border draws rules and frames, Focus the frame of what has the keys.
	Border, Focus lipgloss.Style
	// Key draws a key's name in a hint.
	Key lipgloss.Style
	// Selected and Bar are backgrounds: see Line.On.
	Selected, Bar lipgloss.Style
	// The chips are short labels on a filled background.
	Chip, WarnChip, BadChip lipgloss.Style
	// Added and Removed draw the lines of a diff, and their marks what changed within them.
	Added, Removed, AddedMark, RemovedMark lipgloss.Style
	// Code has the colour of each kind of word in source code.
	Code [CodeKinds]lipgloss.Style
}

// Code is a kind of word in source code.
type Code byte

// The kinds that have a colour of their own, and their number.
const (
	PlainCode Code = iota
	Keyword
	Quoted
	Constant
	Comment
	Function
	TypeName
	CodeKinds
)

// colors are a theme's, each for a light background and for a dark one.
type colors struct {
	accent, good, warn, bad, muted, border, selected, bar, onChip [2]lipgloss.ANSIColor
	keyword, quoted, constant, function, typeName                 [2]lipgloss.ANSIColor
}

// New returns the theme for a mode. Its colours are from the 256-colour cube, so they look the same without true colour.
func New(mode Mode) *Theme {
	type pair = [2]lipgloss.ANSIColor
	t := build(mode, colors{
		accent: pair{25, 110}, good: pair{28, 108}, warn: pair{130, 179}, bad: pair{124, 174}, muted: pair{241, 246},
		border: pair{250, 239}, selected: pair{189, 237}, bar: pair{254, 236}, onChip: pair{231, 234},
		keyword: pair{90, 176}, quoted: pair{94, 186}, constant: pair{130, 215}, function: pair{25, 111}, typeName: pair{23, 80},
	})
	on := func(text, background lipgloss.ANSIColor) lipgloss.Style {
		return t.Text.Foreground(text).Background(background)
	}
	switch mode {
	case Light:
		t.Added, t.AddedMark, t.Removed, t.RemovedMark = t.Text.Background(lipgloss.ANSIColor(194)), on(22, 120), on(88, 224), on(52, 217)
	case Dark: // the cube has no tint dark enough to lie under a whole line; without true colour these come out grey
		t.Added, t.AddedMark = t.Text.Background(color.RGBA{R: 0x14, G: 0x33, B: 0x1e, A: 0xff}), on(194, 22)
		t.Removed, t.RemovedMark = t.Removed.Background(color.RGBA{R: 0x3a, G: 0x1a, B: 0x1d, A: 0xff}), on(224, 88)
	}
	return t
}

// In16Colors is New for a terminal with no more. The nearest to New's greys would be the background itself.
func In16Colors(mode Mode) *Theme {
	type pair = [2]lipgloss.ANSIColor
	return build(mode, colors{
		accent: pair{4, 6}, good: pair{2, 2}, warn: pair{5, 3}, bad: pair{1, 9}, muted: pair{8, 7},
		border: pair{8, 8}, selected: pair{14, 4}, bar: pair{7, 0}, onChip: pair{15, 0},
		keyword: pair{5, 13}, quoted: pair{4, 11}, constant: pair{4, 11}, function: pair{4, 14}, typeName: pair{6, 6},
	})
}

func build(mode Mode, c colors) *Theme {
	text := lipgloss.NewStyle()
	bold := text.Bold(true)
	if mode == Plain {
		faint, chip := text.Faint(true), bold.Reverse(true)
		return &Theme{
			Mode: mode, Text: text, Strong: bold, Muted: faint, Accent: text, Heading: bold,
			Good: text, Warn: bold, Bad: bold, Border: faint, Focus: bold, Key: bold,
			Selected: text.Reverse(true), Bar: text, Chip: chip, WarnChip: chip, BadChip: chip,
			Added: text, Removed: faint, AddedMark: bold.Underline(true), RemovedMark: bold.Underline(true),
		}
	}
	of := func(pair [2]lipgloss.ANSIColor) color.Color {
		return lipgloss.LightDark(mode == Dark)(pair[0], pair[1])
	}
	accent, warn, bad := of(c.accent), of(c.warn), of(c.bad)
	chip := bold.Foreground(of(c.onChip))
	return &Theme{
		Mode: mode, Text: text, Strong: bold, Muted: text.Foreground(of(c.muted)),
		Accent: text.Foreground(accent), Heading: bold.Foreground(accent),
		Good: text.Foreground(of(c.good)), Warn: text.Foreground(warn), Bad: text.Foreground(bad),
		Border: text.Foreground(of(c.border)), Focus: text.Foreground(accent), Key: bold.Foreground(accent),
		Selected: text.Background(of(c.selected)), Bar: text.Background(of(c.bar)),
		Chip: chip.Background(accent), WarnChip: chip.Background(warn), BadChip: chip.Background(bad),
		Added: text.Foreground(of(c.good)), AddedMark: chip.Background(of(c.good)), Removed: text.Foreground(bad), RemovedMark: chip.Background(bad),
		Code: [CodeKinds]lipgloss.Style{
			Keyword: text.Foreground(of(c.keyword)), Quoted: text.Foreground(of(c.quoted)), Constant: text.Foreground(of(c.constant)),
			Comment: text.Foreground(of(c.muted)), Function: text.Foreground(of(c.function)), TypeName: text.Foreground(of(c.typeName)),
		},
	}
}
