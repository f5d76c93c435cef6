package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

// namedKey is a key that is not a character. Function keys are sent as CSI number final.
type namedKey struct {
	name   string
	code   rune
	number int
	final  byte
}

// The first name of a key is its own; later ones are also accepted.
var namedKeys = []namedKey{
	{name: "enter", code: uv.KeyEnter}, {name: "tab", code: uv.KeyTab}, {name: "space", code: uv.KeySpace},
	{name: "esc", code: uv.KeyEscape}, {name: "backspace", code: uv.KeyBackspace},
	{"up", uv.KeyUp, 1, 'A'}, {"down", uv.KeyDown, 1, 'B'}, {"right", uv.KeyRight, 1, 'C'}, {"left", uv.KeyLeft, 1, 'D'},
	{"begin", uv.KeyBegin, 1, 'E'}, {"end", uv.KeyEnd, 1, 'F'}, {"home", uv.KeyHome, 1, 'H'},
	{"insert", uv.KeyInsert, 2, '~'}, {"delete", uv.KeyDelete, 3, '~'},
	{"pgup", uv.KeyPgUp, 5, '~'}, {"pgdown", uv.KeyPgDown, 6, '~'},
	{"f1", uv.KeyF1, 1, 'P'}, {"f2", uv.KeyF2, 1, 'Q'}, {"f3", uv.KeyF3, 1, 'R'}, {"f4", uv.KeyF4, 1, 'S'},
	{"f5", uv.KeyF5, 15, '~'}, {"f6", uv.KeyF6, 17, '~'}, {"f7", uv.KeyF7, 18, '~'}, {"f8", uv.KeyF8, 19, '~'},
	{"f9", uv.KeyF9, 20, '~'}, {"f10", uv.KeyF10, 21, '~'}, {"f11", uv.KeyF11, 23, '~'}, {"f12", uv.KeyF12, 24, '~'},
	{"f13", uv.KeyF13, 25, '~'}, {"f14", uv.KeyF14, 26, '~'}, {"f15", uv.KeyF15, 28, '~'}, {"f16", uv.KeyF16, 29, '~'},
	{"f17", uv.KeyF17, 31, '~'}, {"f18", uv.KeyF18, 32, '~'}, {"f19", uv.KeyF19, 33, '~'}, {"f20", uv.KeyF20, 34, '~'},
	{name: "escape", code: uv.KeyEscape}, {name: "return", code: uv.KeyEnter},
	{name: "pageup", code: uv.KeyPgUp}, {name: "pagedown", code: uv.KeyPgDown},
}

type namedModifier struct {
	name, short string // the short one is tmux's
	mod         uv.KeyMod
}

var modifiers = []namedModifier{
	{"ctrl", "c", uv.ModCtrl}, {"alt", "m", uv.ModAlt}, {"shift", "s", uv.ModShift}, {"super", "cmd", uv.ModSuper},
}

func namedKeyOf(code rune) (namedKey, bool) {
	for _, key := range namedKeys {
		if key.code == code {
			return key, true
		}
	}
	return namedKey{}, false
}

// Canonical is the KeyName of the key with this name, in any spelling.
func Canonical(name string) string {
	key, _ := ParseKey(name)
	return KeyName(key)
}

// KeyName is the one name of a key, whichever encoding it arrived in. Shift is part
// of a character, as in "N" and "alt-%", except with ctrl and a letter: "ctrl-shift-a".
func KeyName(k uv.Key) string {
	p := pressOf(k)
	var name string
	switch key, named := namedKeyOf(p.code); {
	case named:
		name = key.name
	case p.char == 0:
		name = uv.Key{Code: p.code, Text: k.Text}.String()
	case p.mod.Contains(uv.ModCtrl) && unicode.IsLetter(p.code):
		name = string(p.code)
	default:
		name, p.mod = string(p.char), p.mod&^uv.ModShift
	}
	for _, m := range slices.Backward(modifiers) {
		if p.mod.Contains(m.mod) {
			name = m.name + "-" + name
		}
	}
	return name
}

// ParseKey reads a key's name, such as "ctrl-b", "alt-left", "shift-enter", "%" or "N".
// It also takes "C-b" and "Ctrl+B". Case matters only in a letter without ctrl.
func ParseKey(name string) (uv.Key, error) {
	mod, rest := cutModifiers(name)
	k := uv.Key{Mod: mod}
	char, size := utf8.DecodeRuneInString(rest)
	switch i := slices.IndexFunc(namedKeys, func(key namedKey) bool { return strings.EqualFold(key.name, rest) }); {
	case i >= 0:
		k.Code = namedKeys[i].code
	case rest != "" && size == len(rest) && unicode.IsPrint(char):
		k.Code = unicode.ToLower(char)
		if k.Code != char && !mod.Contains(uv.ModCtrl) {
			k.Mod, k.ShiftedCode = mod|uv.ModShift, char
		}
	default:
		return uv.Key{}, fmt.Errorf("unknown key %q: write a character or a name such as enter, esc, tab, space, up, "+
			"pgdown or f5, after any of ctrl-, alt- and shift-", name)
	}
	if p := pressOf(k); p.isText() {
		k.Text = string(p.char)
	}
	return k, nil
}

func cutModifiers(name string) (mod uv.KeyMod, rest string) {
	for {
		end := strings.IndexAny(name, "-+")
		if end <= 0 {
			return mod, name
		}
		word := strings.ToLower(name[:end])
		i := slices.IndexFunc(modifiers, func(m namedModifier) bool { return m.name == word || m.short == word })
		if i < 0 {
			return mod, name
		}
		mod, name = mod|modifiers[i].mod, name[end+1:]
	}
}
