package input

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/term"
)

// The flags of the kitty keyboard protocol that change how a press is sent.
const (
	kittyDisambiguate = 1
	kittyAlternates   = 4
	kittyAllKeys      = 8
	kittyText         = 16
)

// press is a key in one form, whichever encoding it came in.
type press struct {
	code rune      // the key, unshifted where that is known
	char rune      // the character that it stands for, with shift; 0 if none
	mod  uv.KeyMod // without the locks
}

func pressOf(k uv.Key) press {
	if k.Mod.Contains(uv.ModCtrl) {
		k = Latin(k) // ctrl-c works on any layout
	}
	p := press{code: k.Code, mod: k.Mod &^ (uv.ModCapsLock | uv.ModNumLock | uv.ModScrollLock)}
	if plain := keypadKey(p.code); plain != 0 {
		p.code = plain
	}
	if p.code > unicode.MaxRune || unicode.IsControl(p.code) {
		return p
	}
	p.char = p.code
	switch {
	case k.Text != "":
		p.char, _ = utf8.DecodeRuneInString(k.Text)
	case !p.mod.Contains(uv.ModShift):
	case k.ShiftedCode != 0 && k.ShiftedCode != k.BaseCode:
		p.char = k.ShiftedCode
	default:
		p.char = unicode.ToUpper(p.code)
	}
	if lower := unicode.ToLower(p.code); lower != p.code {
		p.code, p.mod = lower, p.mod|uv.ModShift
	}
	return p
}

// keypadKey is the ordinary key that a key of the keypad doubles, or 0.
func keypadKey(code rune) rune {
	doubles := [...]rune{
		uv.KeyEnter, '=', '*', '+', ',', '-', '.', '/', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', ',',
		uv.KeyUp, uv.KeyDown, uv.KeyLeft, uv.KeyRight, uv.KeyPgUp, uv.KeyPgDown, uv.KeyHome, uv.KeyEnd,
		uv.KeyInsert, uv.KeyDelete, uv.KeyBegin,
	}
	if code < uv.KeyKpEnter || code > uv.KeyKpBegin {
		return 0
	}
	return doubles[code-uv.KeyKpEnter]
}

// isText reports whether the key just types its character.
func (p press) isText() bool { return p.char != 0 && p.mod&^uv.ModShift == 0 }

// modParam is the modifiers as both xterm and kitty number them.
func (p press) modParam() int {
	n := 1
	for i, mod := range [...]uv.KeyMod{uv.ModShift, uv.ModAlt, uv.ModCtrl, uv.ModSuper, uv.ModHyper, uv.ModMeta} {
		if p.mod.Contains(mod) {
			n += 1 << i
		}
	}
	return n
}

// EncodeKey returns the bytes of a key press. Repeats are sent as presses, and
// releases never, since the outer terminal is not asked for them.
func EncodeKey(k uv.Key, m term.Modes) []byte {
	p := pressOf(k)
	kitty := m.KittyKeys&(kittyDisambiguate|kittyAllKeys) != 0
	switch {
	case p.code > unicode.MaxRune && k.Text != "":
		return []byte(k.Text)
	case p.code > unicode.MaxRune:
		return p.functionKey(m.AppCursor && !kitty, kitty)
	case kitty:
		return p.kitty(m.KittyKeys)
	case p.isOtherKey(m.ModifyOtherKeys):
		return csi("27;%d;%d~", p.modParam(), p.charOrCode())
	}
	return p.legacy()
}

func (p press) charOrCode() rune {
	if p.char != 0 {
		return p.char
	}
	return p.code
}

func (p press) kitty(flags uint8) []byte {
	if flags&kittyAllKeys == 0 && (p.isText() || p.mod == 0 && p.code != uv.KeyEscape) {
		return p.legacy()
	}
	seq := csi("%d", p.code)
	if flags&kittyAlternates != 0 && p.mod.Contains(uv.ModShift) && p.charOrCode() != p.code {
		seq = fmt.Appendf(seq, ":%d", p.char)
	}
	if flags&kittyText != 0 && p.isText() {
		seq = fmt.Appendf(seq, ";%d;%d", p.modParam(), p.char)
	} else if p.mod != 0 {
		seq = fmt.Appendf(seq, ";%d", p.modParam())
	}
	return append(seq, 'u')
}

// isOtherKey reports whether modifyOtherKeys applies: at level 2 to every modified
// key, and at level 1 to those whose modifiers the legacy form would lose.
func (p press) isOtherKey(level uint8) bool {
	switch {
	case level == 0 || p.mod == 0 || p.isText() || p.code == uv.KeyTab && p.mod == uv.ModShift:
		return false
	case level > 1:
		return true
	}
	_, hasControl := controlByte(p.char)
	mod := p.mod &^ uv.ModAlt
	hasLegacyForm := mod == 0 || mod == uv.ModCtrl && hasControl || mod == uv.ModShift && p.char != 0
	return !hasLegacyForm
}

func (p press) legacy() []byte {
	if p.char != 0 && p.mod&(uv.ModSuper|uv.ModHyper) != 0 {
		return nil // a shortcut that missed, not text
	}
	var seq []byte
	if p.mod&(uv.ModAlt|uv.ModMeta) != 0 {
		seq = append(seq, esc)
	}
	ctrl := p.mod.Contains(uv.ModCtrl)
	switch control, ok := controlByte(p.char); {
	case ctrl && ok:
		return append(seq, control)
	case ctrl && p.code == uv.KeyBackspace:
		return append(seq, '\b')
	case p.code == uv.KeyTab && p.mod.Contains(uv.ModShift):
		return append(seq, "\x1b[Z"...)
	}
	return utf8.AppendRune(seq, p.charOrCode())
}

// controlByte is what a character sends with ctrl, as in xterm.
func controlByte(char rune) (byte, bool) {
	switch {
	case char >= '@' && char <= '~' || char == ' ':
		return byte(char) & 0x1f, true
	case char >= '2' && char <= '8':
		return "\x00\x1b\x1c\x1d\x1e\x1f\x7f"[char-'2'], true
	case char == '/' || char == '-':
		return 0x1f, true
	case char == '?':
		return 0x7f, true
	}
	return 0, false
}

func (p press) functionKey(appCursor, kitty bool) []byte {
	if p.code >= uv.KeyF13 && p.code <= uv.KeyF35 && kitty {
		const kittyF13 = 57376
		return csi("%d;%du", kittyF13+p.code-uv.KeyF13, p.modParam())
	}
	key, ok := namedKeyOf(p.code)
	if kitty && p.code == uv.KeyF3 {
		key.number, key.final = 13, '~' // CSI R would be a cursor report
	}
	switch {
	case !ok:
		return nil
	case p.mod != 0:
		return csi("%d;%d%c", key.number, p.modParam(), key.final)
	case key.final == '~':
		return csi("%d~", key.number)
	case appCursor || key.final >= 'P' && !kitty:
		return []byte{esc, 'O', key.final}
	}
	return csi("%c", key.final)
}
