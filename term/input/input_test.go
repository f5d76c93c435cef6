package input

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/term"
)

// decode feeds the bytes in pieces of that size, and then lets the wait run out.
func decode(in string, size int) (events []Event) {
	var d decoder
	for piece := range slices.Chunk([]byte(in), size) {
		events = append(events, d.feed(piece, false)...)
	}
	return append(events, d.feed(nil, true)...)
}

func describe(events []Event) string {
	var names []string
	for _, e := range events {
		switch event := e.Event.(type) {
		case uv.KeyPressEvent:
			names = append(names, KeyName(uv.Key(event)))
		case uv.PasteEvent:
			names = append(names, fmt.Sprintf("paste%q", event.Content))
		default:
			names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", event), "uv."))
		}
	}
	return strings.Join(names, " ")
}

var decodings = map[string]string{
	"aN%é日 ":                              "a N % é 日 space",
	"\x02\x1b[98;5u\x1b[27;5;98~":         "ctrl-b ctrl-b ctrl-b",
	"\x1b[98;133u\x1b[1080::98;5u":        "ctrl-b ctrl-b",
	"\x1b[13;2u\x1b[27;2;13~":             "shift-enter shift-enter",
	"\x1b[53:37;2u\x1b[27;2;37~":          "% %",
	"\x1bN\x1b[110:78;4u\x1b[27;4;78~":    "alt-N alt-N alt-N",
	"\x1b[97:65;6u\x1b[27;6;65~":          "ctrl-shift-a ctrl-shift-a",
	"\x1b[A\x1bOA\x1b[1;5A\x1b\x1b[A":     "up up ctrl-up esc up",
	"\x1b[3$\x1b[3^\x1bOd\x1b[a\x1b[7~x":  "shift-delete ctrl-delete ctrl-left shift-up home x",
	"\x1b[27;5;1089~\x1b[1089::99;5u":     "ctrl-c ctrl-c",
	"\x1bOP\x1b[15~\x1b[1;2R\x1b[[B":      "f1 f5 shift-f3 f2",
	"\x1b[57414u\x1b[57400u\x1b[57419u":   "enter 1 up",
	"\x1b":                                "esc",
	"\x1b\x1b":                            "esc esc",
	"\x1b[":                               "alt-[",
	"\x1bOx\x1bO":                         "8 alt-O",
	"\x1b]a\x1bPa\x1b_a\x1bX\x1b^":        "alt-] a alt-P a alt-_ a alt-X alt-^",
	"\x1b\x1b[<0;5;6M\x1b[M !!":           "esc MouseClickEvent MouseClickEvent",
	"\x1b[I\x1b[O\x1b[?997;2n":            "FocusEvent BlurEvent LightColorSchemeEvent",
	"\x1b]11;rgb:00/00/00\x1b\\x":         "BackgroundColorEvent x",
	"\x1b[200~\x02d\x1b[A\x1b[201~\x02":   `paste"\x02d\x1b[A" ctrl-b`,
	"\x1b[200~\x1b[201~\x1b[200~cut\x1b[": `paste"" paste"cut\x1b["`,
	"\xff\x9ba":                           "a",
}

func TestDecodingDoesNotDependOnTheSplit(t *testing.T) {
	for in, want := range decodings {
		for size := 1; size <= len(in); size++ {
			if got := describe(decode(in, size)); got != want {
				t.Errorf("%q in pieces of %d: got %s, want %s", in, size, got, want)
				break
			}
		}
	}
}

func TestALargePasteIsOneEvent(t *testing.T) {
	text := strings.Repeat("a line of 日本語\r", 200_000)
	events := decode(pasteStart+text+pasteEnd, 1000)
	if len(events) != 1 || events[0].Event != (uv.PasteEvent{Content: text}) {
		t.Errorf("got %d events", len(events))
	}
}

func TestALoneEscArrivesWithNoFurtherInput(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	fmt.Fprint(w, "\x1b")
	var got string
	_ = Reader{}.Read(r, func(events []Event) {
		got = describe(events)
		r.Close()
	})
	if got != "esc" {
		t.Errorf("got %q", got)
	}
}

func TestModifiedKeysArriveInTheEncodingThePaneAskedFor(t *testing.T) {
	modes := []term.Modes{{}, {ModifyOtherKeys: 1}, {ModifyOtherKeys: 2}, {KittyKeys: 5}}
	// Each form of a key, as input, must give every other form as output.
	for _, forms := range [][4]string{
		{"\r", "\x1b[27;2;13~", "\x1b[27;2;13~", "\x1b[13;2u"},
		{"\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u"},
		{"\x01", "\x1b[27;6;65~", "\x1b[27;6;65~", "\x1b[97:65;6u"},
		{"\x1bb", "\x1bb", "\x1b[27;3;98~", "\x1b[98;3u"},
		{"\x1b\x7f", "\x1b\x7f", "\x1b[27;3;127~", "\x1b[127;3u"},
		{"\x00", "\x00", "\x1b[27;5;32~", "\x1b[32;5u"},
		{"\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[9;2u"},
		{"\x1b", "\x1b", "\x1b", "\x1b[27u"},
		{"\x1bOR", "\x1bOR", "\x1bOR", "\x1b[13~"},
		{"\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D"},
		{"\x1b[3;2~", "\x1b[3;2~", "\x1b[3;2~", "\x1b[3;2~"},
		{"\r", "\r", "\r", "\r"},
		{"É", "É", "É", "É"},
	} {
		for _, in := range forms[2:] {
			for i, m := range modes {
				if got := string(Encode(decode(in, 99)[0], m)); got != forms[i] {
					t.Errorf("%q for %+v: got %q, want %q", in, m, got, forms[i])
				}
			}
		}
	}
}

func TestEveryLegacyKeyReachesAPlainPaneUnchanged(t *testing.T) {
	for b := range byte(128) {
		for _, in := range []string{string(b), "\x1b" + string(b)} {
			var got []byte
			for _, e := range decode(in, 2) {
				got = append(got, Encode(e, term.Modes{})...)
			}
			if string(got) != in {
				t.Errorf("%q became %q", in, got)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	click, wheel := uv.MouseClickEvent{Button: uv.MouseLeft, Mod: uv.ModCtrl}, uv.MouseWheelEvent{Button: uv.MouseWheelDown}
	release, drag := uv.MouseReleaseEvent{Button: uv.MouseRight}, uv.MouseMotionEvent{Button: uv.MouseLeft}
	sgr := func(mode term.MouseMode) term.Modes { return term.Modes{Mouse: mode, MouseSGR: true} }
	for i, c := range []struct {
		got  []byte
		want string
	}{
		{EncodeKey(uv.Key{Code: uv.KeyUp}, term.Modes{AppCursor: true}), "\x1bOA"},
		{EncodeKey(uv.Key{Code: 'a', Mod: uv.ModShift, Text: "A"}, term.Modes{KittyKeys: 31}), "\x1b[97:65;2;65u"},
		{EncodeKey(uv.Key{Code: 'c', Mod: uv.ModSuper}, term.Modes{}), ""},
		{EncodePaste("a\r\n\x02b\n", term.Modes{}), "a\r\x02b\r"},
		{EncodePaste("\x1b[20\x1b[201~1~\x03\u009b\t", term.Modes{BracketedPaste: true}), "\x1b[200~[20[201~1~\t\x1b[201~"},
		{EncodeFocus(true, term.Modes{}), ""},
		{EncodeFocus(false, term.Modes{Focus: true}), "\x1b[O"},
		{EncodeMouse(click, 1, 2, term.Modes{}), ""},
		{EncodeMouse(click, 300, 2, sgr(term.MouseClick)), "\x1b[<16;301;3M"},
		{EncodeMouse(wheel, 0, 0, sgr(term.MouseClick)), "\x1b[<65;1;1M"},
		{EncodeMouse(release, 0, 0, sgr(term.MouseClick)), "\x1b[<2;1;1m"},
		{EncodeMouse(release, 300, 0, term.Modes{Mouse: term.MouseClick}), "\x1b[M#\xff!"},
		{EncodeMouse(drag, 0, 0, sgr(term.MouseClick)), ""},
		{EncodeMouse(drag, -4, 0, sgr(term.MouseDrag)), "\x1b[<32;1;1M"},
		{EncodeMouse(uv.MouseMotionEvent{}, 0, 0, sgr(term.MouseDrag)), ""},
		{EncodeMouse(uv.MouseMotionEvent{}, 0, 0, sgr(term.MouseMotion)), "\x1b[<35;1;1M"},
	} {
		if string(c.got) != c.want {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
}

func TestKeyNames(t *testing.T) {
	for name, want := range map[string]string{
		"ctrl-b": "ctrl-b", "C-b": "ctrl-b", "Ctrl+B": "ctrl-b", "alt-ctrl-Left": "ctrl-alt-left", "M--": "alt--",
		"-": "-", "+": "+", "N": "N", "shift-n": "N", "shift-tab": "shift-tab", "Escape": "esc", " ": "space",
		"ctrl-space": "ctrl-space", "F12": "f12", "ß": "ß",
	} {
		if key, err := ParseKey(name); err != nil || KeyName(key) != want {
			t.Errorf("%q: got %q, %v; want %q", name, KeyName(key), err, want)
		}
	}
	for _, name := range []string{"", "ctrl-", "ctl-b", "entr", "\x01"} {
		if _, err := ParseKey(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for in := range decodings {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		in = in[:min(len(in), maxSequence-1)]
		events := decode(in, maxSequence)
		if whole, split := describe(events), describe(decode(in, 1)); whole != split {
			t.Errorf("whole: %s\nsplit: %s", whole, split)
		}
		for _, e := range events {
			Encode(e, term.Modes{KittyKeys: 31})
			Encode(e, term.Modes{ModifyOtherKeys: 1})
		}
	})
}

func TestEscapeBeforeAnArrowIsAltOnlyWhereTheTerminalSendsItSo(t *testing.T) {
	d := decoder{escapeIsAlt: true}
	if events := d.feed([]byte("\x1b\x1b[D"), false); len(events) != 1 || KeyName(uv.Key(events[0].Event.(uv.KeyPressEvent))) != "alt-left" {
		t.Errorf("got %v", events)
	}
}

func TestKeysOfOtherLayoutsHaveTheirUSNames(t *testing.T) {
	for _, layout := range layouts {
		if n := len([]rune(layout)); n != len(usKeys) {
			t.Errorf("%q has %d keys", layout, n)
		}
	}
	for typed, want := range map[string]string{
		"с": "c", "х": "[", "Ж": ":", "Т": "N", "\x1bт": "alt-n", "ї": "]", "ψ": "c", "ב": "c", "แ": "c",
		"\x1b[2325::107;3u": "alt-k", "é": "é", "%": "%", "\x1b[A": "up",
	} {
		var d decoder
		if got := KeyName(Latin(uv.Key(d.feed([]byte(typed), true)[0].Event.(uv.KeyPressEvent)))); got != want {
			t.Errorf("%q is %s, want %s", typed, got, want)
		}
	}
}

func TestNoPartOfAPasteIsTakenForKeysByTheNextReader(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(w, "\x1b[200~one\r")
	var next Reader
	_ = Reader{Pasting: func(now bool) { next.InPaste = now; w.Close() }}.Read(r, func(events []Event) { t.Errorf("got %s", describe(events)) })
	r.Close()
	if r, w, err = os.Pipe(); err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	fmt.Fprint(w, "two\r\x1b[201~x")
	w.Close()
	var got []Event
	next.Pasting = func(now bool) { next.InPaste = now }
	_ = next.Read(r, func(events []Event) { got = append(got, events...) })
	if len(got) != 2 || got[0].Event != (CutPaste{}) || got[1].Raw != "x" || next.InPaste {
		t.Errorf("got %v, and in a paste: %t", got, next.InPaste)
	}
}
