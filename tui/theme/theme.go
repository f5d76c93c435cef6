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
}

// New returns the theme for a mode.
func New(mode Mode) *Theme {
	text := lipgloss.NewStyle()
	bold := text.Bold(true)
	if mode == Plain {
		faint, chip := text.Faint(true), bold.Reverse(true)
		return &Theme{
			Mode: mode, Text: text, Strong: bold, Muted: faint, Accent: text, Heading: bold,
			Good: text, Warn: bold, Bad: bold, Border: faint, Focus: bold, Key: bold,
			Selected: text.Reverse(true), Bar: text, Chip: chip, WarnChip: chip, BadChip: chip,
		}
	}
	// The colours are from the 256-colour cube, so they look the same without true colour.
	pick := lipgloss.LightDark(mode == Dark)
	of := func(light, dark lipgloss.ANSIColor) color.Color { return pick(light, dark) }
	accent, warn, bad := of(25, 110), of(130, 179), of(124, 174)
	chip := bold.Foreground(of(231, 234))
	return &Theme{
		Mode: mode, Text: text, Strong: bold, Muted: text.Foreground(of(241, 246)),
		Accent: text.Foreground(accent), Heading: bold.Foreground(accent),
		Good: text.Foreground(of(28, 108)), Warn: text.Foreground(warn), Bad: text.Foreground(bad),
		Border: text.Foreground(of(250, 239)), Focus: text.Foreground(accent), Key: bold.Foreground(accent),
		Selected: text.Background(of(189, 237)), Bar: text.Background(of(254, 236)),
		Chip: chip.Background(accent), WarnChip: chip.Background(warn), BadChip: chip.Background(bad),
	}
}
