package terminal

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/term"
)

func TestModifiedKeysArriveInTheEncodingThatThePaneAskedFor(t *testing.T) {
	const kitty, xterm = "\x1b[13;2u", "\x1b[27;2;13~"
	for name, c := range map[string]struct{ asks, typed, want string }{
		"kitty":           {"\x1b[>1u", kitty + xterm + "\r", kitty + kitty + "\r"},
		"modifyOtherKeys": {"\x1b[>4;2m", kitty + xterm + "\r", xterm + xterm + "\r"},
		"legacy":          {"", "\x1b[99;5u\x1b[27;5;100~\x1b[27u", "\x03\x04\x1b"},
		"cursor keys":     {"\x1b[?1h", "\x1b[A", "\x1bOA"},
		"a lone esc":      {"", "\x1b", "\x1b"},
		"prefix twice":    {"", prefix + prefix + "\x1b[98;5u\x1b[98;5ux", prefix + prefix + "x"},
		"pasted prefix":   {"\x1b[?2004h", "\x1b[200~a" + prefix + "d\x1b[201~", "\x1b[200~a" + prefix + "d\x1b[201~"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newUser(t, noSidebar)
			received := recorder(r, "keys", c.asks)
			b := attach(r, 80, 24)
			b.wait(`is ready`)
			b.with(func(e term.Emulator) {
				if m := e.Modes(); m.KittyKeys&1 == 0 || m.ModifyOtherKeys != 2 || !m.BracketedPaste {
					t.Errorf("the terminal was asked for %+v", m)
				}
			})
			b.send(c.typed)
			await(t, received, c.want)
		})
	}
}

func TestShiftEnterSurvivesTmux(t *testing.T) {
	r := newUser(t, noSidebar)
	received := recorder(r, "keys", "\x1b[>1u")
	outer := r.Terminal(80, 24, "rt")
	outer.Wait(`is ready`)
	outer.Keys("S-Enter")
	await(t, received, "\x1b[13;2u")
}

func TestALargePasteArrivesWhole(t *testing.T) {
	r := newUser(t, noSidebar)
	received := recorder(r, "keys", "")
	b := attach(r, 80, 24)
	b.wait(`is ready`)
	text := strings.Repeat("a line of 日本語\r", 50_000)
	b.send("\x1b[200~", text, "\x1b[201~!")
	rig.Eventually(t, "the whole paste arriving", func() bool { return received() == text+"!" })
}

func TestAPaneIsToldWhenItGainsAndLosesTheFocus(t *testing.T) {
	r := newUser(t, noSidebar)
	received := recorder(r, "focus", "\x1b[?1004h")
	b := attach(r, 80, 24)
	b.wait(`is ready`)
	const in, out = "\x1b[I", "\x1b[O"
	b.send(out, in, prefix, "c", prefix, "p", prefix, "d")
	await(t, received, strings.Repeat(in+out, 3))
}

func TestTheTerminalsColoursChooseTheThemeAndReachPanes(t *testing.T) {
	r := newUser(t, noSidebar)
	b := newBare(r, 80, 24)
	b.with(func(e term.Emulator) {
		e.SetDisplay(term.Display{Fg: term.RGB(1, 2, 3), Bg: term.RGB(0xfa, 0xfb, 0xfc)})
	})
	b.run("rt")
	barIs := func(want term.Color) func() bool {
		return func() (is bool) {
			b.with(func(e term.Emulator) { cells := e.Row(23).Cells; is = len(cells) > 40 && cells[40].Style.Bg == want })
			return is
		}
	}
	rig.Eventually(t, "a light bar", barIs(term.Indexed(254)))
	await(t, recorder(r, "asker", "\x1b]11;?\x1b\\"), "\x1b]11;rgb:fafa/fbfb/fcfc\x1b\\")
	b.with(func(e term.Emulator) { e.SetDisplay(term.Display{Fg: term.RGB(200, 200, 200), Bg: term.RGB(0, 0, 0)}) })
	rig.Eventually(t, "a dark bar", barIs(term.Indexed(236)))
}
