package term

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// Display is what is known of the user's terminal. A zero field is unknown.
type Display struct {
	Fg, Bg                Color
	Palette               [16]Color
	CellWidth, CellHeight int // in pixels
}

// colorSlot is a colour that a program can set: the palette's 256, and then these.
type colorSlot int

const (
	slotFg colorSlot = 256 + iota
	slotBg
	slotCursor
)

func (d *device) SetDisplay(display Display) {
	before := d.scheme()
	d.display = display
	if d.reportScheme && d.scheme() != before {
		d.reply("\x1b[?997;%dn", d.scheme())
	}
}

// scheme is 1 for dark and 2 for light.
func (d *device) scheme() int {
	r, g, b, _ := d.color(slotBg).Std().RGBA()
	if 299*r+587*g+114*b < 1000*0x8000 {
		return 1
	}
	return 2
}

// color is the program's choice, else the user's terminal's, else xterm's on a black screen.
func (d *device) color(slot colorSlot) Color {
	switch chosen := d.chosen[slot]; {
	case chosen != 0:
		return chosen
	case slot == slotBg:
		return cmp.Or(d.display.Bg, RGB(0, 0, 0))
	case slot >= slotFg:
		return cmp.Or(d.chosen[slotFg], d.display.Fg, RGB(0xe5, 0xe5, 0xe5))
	case int(slot) < len(d.display.Palette):
		return cmp.Or(d.display.Palette[slot], Indexed(uint8(slot)))
	}
	return Indexed(uint8(slot))
}

// paletteCommand is OSC 4, with pairs of an index and a colour or "?".
func (d *device) paletteCommand(text, terminator string) {
	for fields := strings.Split(text, ";"); len(fields) > 1; fields = fields[2:] {
		if index, err := strconv.ParseUint(fields[0], 10, 8); err == nil {
			d.colorCommand(colorSlot(index), fields[1], fmt.Sprint("4;", index), terminator)
		}
	}
}

// defaultColorCommand is OSC 10, 11 or 12. Each further value is for the next of them.
func (d *device) defaultColorCommand(slot colorSlot, text, terminator string) {
	for value := range strings.SplitSeq(text, ";") {
		if slot > slotCursor {
			return
		}
		d.colorCommand(slot, value, fmt.Sprint(10+slot-slotFg), terminator)
		slot++
	}
}

func (d *device) colorCommand(slot colorSlot, value, name, terminator string) {
	if value == "?" {
		r, g, b, _ := d.color(slot).Std().RGBA()
		d.reply("\x1b]%s;rgb:%04x/%04x/%04x%s", name, r, g, b, terminator)
	} else if color := ParseColor(value); color != 0 {
		if d.chosen == nil {
			d.chosen = map[colorSlot]Color{}
		}
		d.chosen[slot], d.colorsChanged = color, true
	}
}

// resetPalette is OSC 104, for the indexes listed or else for all.
func (d *device) resetPalette(text string) {
	if text == "" {
		maps.DeleteFunc(d.chosen, func(slot colorSlot, _ Color) bool { return slot < slotFg })
		d.colorsChanged = true
	}
	for field := range strings.SplitSeq(text, ";") {
		if index, err := strconv.ParseUint(field, 10, 8); err == nil {
			d.resetColor(colorSlot(index))
		}
	}
}

func (d *device) resetColor(slot colorSlot) {
	delete(d.chosen, slot)
	d.colorsChanged = true
}

// ParseColor reads X's forms "rgb:R/G/B" and "#RGB", with 1 to 4 hex digits a part. Anything else is zero.
func ParseColor(s string) Color {
	var parts []string
	digits, scaled := strings.CutPrefix(s, "rgb:")
	if scaled {
		parts = strings.SplitN(digits, "/", 4)
	} else if digits, ok := strings.CutPrefix(s, "#"); ok && len(digits)%3 == 0 {
		n := len(digits) / 3
		parts = []string{digits[:n], digits[n : 2*n], digits[2*n:]}
	}
	if len(parts) != 3 {
		return 0
	}
	var rgb [3]uint8
	for i, part := range parts {
		value, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 {
			return 0
		}
		if rgb[i] = uint8(value << 8 >> (4 * len(part))); scaled && len(part) == 1 {
			rgb[i] |= uint8(value)
		}
	}
	return RGB(rgb[0], rgb[1], rgb[2])
}

// recolor puts the program's colours into a row. They are applied here, and never passed on
// to the user's terminal, where they would change every pane.
func (d *device) recolor(cells []Cell, cols int) []Cell {
	if len(d.chosen) == 0 && !d.reverseVideo {
		return cells
	}
	own := func(c Color, fallback colorSlot) Color {
		switch {
		case c == 0:
			return d.chosen[fallback]
		case c&colorIndexed != 0:
			return cmp.Or(d.chosen[colorSlot(uint8(c))], c)
		}
		return c
	}
	row := make([]Cell, cols)
	copy(row, cells)
	for x := range row {
		s := &row[x].Style
		s.Fg, s.Bg = own(s.Fg, slotFg), own(s.Bg, slotBg)
		if d.reverseVideo {
			s.Attrs ^= Reverse
		}
	}
	return row
}
