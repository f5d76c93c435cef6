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

// Palette is the colours of a Mode. All are nil in Plain. Ordinary text keeps
// the terminal's own foreground and background.
type Palette struct {
	Accent, Muted, Border color.Color
	Good, Warn, Bad       color.Color
	// Surface is the status bar's background, Selection that of a chosen row.
	Surface, Selection color.Color
	// OnFill is text on a background of Accent, Warn or Bad.
	OnFill color.Color
}

// Theme is the styles that views draw with.
type Theme struct {
	Mode    Mode
	Palette Palette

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

// palette takes its colours from the 256-colour cube, so that they look the
// same on a terminal without true colour.
func palette(mode Mode) Palette {
	c := func(dark, light lipgloss.ANSIColor) color.Color {
		if mode == Light {
			return light
		}
		return dark
	}
	return Palette{
		Accent: c(110, 25), Muted: c(246, 241), Border: c(239, 250),
		Good: c(108, 28), Warn: c(179, 130), Bad: c(174, 124),
		Surface: c(236, 254), Selection: c(237, 189), OnFill: c(234, 231),
	}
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
	p := palette(mode)
	chip := bold.Foreground(p.OnFill)
	return &Theme{
		Mode: mode, Palette: p,
		Text: text, Strong: bold, Muted: text.Foreground(p.Muted),
		Accent: text.Foreground(p.Accent), Heading: bold.Foreground(p.Accent),
		Good: text.Foreground(p.Good), Warn: text.Foreground(p.Warn), Bad: text.Foreground(p.Bad),
		Border: text.Foreground(p.Border), Focus: text.Foreground(p.Accent), Key: bold.Foreground(p.Accent),
		Selected: text.Background(p.Selection), Bar: text.Background(p.Surface),
		Chip: chip.Background(p.Accent), WarnChip: chip.Background(p.Warn), BadChip: chip.Background(p.Bad),
	}
}
