package term

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestScreens(t *testing.T) {
	for _, c := range []struct {
		name, output, screen string
		cursor               [2]int
	}{
		{"a full row does not wrap yet", "0123456789\r\nx", "0123456789|x", [2]int{1, 1}},
		{"no wrap", "\x1b[?7l0123456789ab", "012345678b", [2]int{9, 0}},
		{"half a wide character is overwritten", "日本\x1b[2Gx", " x本", [2]int{2, 0}},
		{"half a wide character is deleted", "日本\x1b[1G\x1b[P", " 本", [2]int{0, 0}},
		{"a wide character is pushed off", "01234567日\r\x1b[@", " 01234567", [2]int{0, 0}},
		{"a wide character wraps whole", "012345678日", "012345678|日", [2]int{2, 1}},
		{"a selector widens", "❤\ufe0fx", "❤\ufe0fx", [2]int{3, 0}},
		{"a selector widens in the last column", "012345678❤\ufe0f", "012345678|❤\ufe0f", [2]int{2, 1}},
		{"an accent in the last column", "012345678e\u0301x", "012345678e\u0301|x", [2]int{1, 1}},
		{"flags pair up", "🇩🇪🇫🇷", "🇩🇪🇫🇷", [2]int{4, 0}},
		{"a skin tone joins", "👍🏽", "👍🏽", [2]int{2, 0}},
		{"a spacing mark has a column", "कि", "कि", [2]int{2, 0}},
		{"text cannot be reordered", "a\u202eb\u200bc", "abc", [2]int{3, 0}},
		{"invalid UTF-8", "a\xffb\xe2\x94c", "a�b��c", [2]int{6, 0}},
		{"line drawing", "\x1b)0\x0elqk\x0fq", "┌─┐q", [2]int{4, 0}},
		{"a control inside a sequence", "abc\x1b[\r1Cx", "axc", [2]int{2, 0}},
		{"a cancelled sequence", "\x1b[3\x18Cx", "Cx", [2]int{2, 0}},
		{"graphics are swallowed", "\x1b_Gi=31,a=q;AAAA\x1b\\\x1bPq#0~~\x1b\\ok", "ok", [2]int{2, 0}},
		{"origin mode", "\x1b[2;3r\x1b[?6h\x1b[9;2Hx", "|| x", [2]int{2, 2}},
		{"a full reset", "a\x1b[?1049h\x1b(0\x1bcq", "q", [2]int{1, 0}},
	} {
		p := newProbe(Native, 10, 4).write(c.output)
		equal(t, c.name, p.screen(), c.screen)
		equal(t, c.name+": cursor", p.at(), c.cursor)
	}
}

func TestStylesSurviveScrollbackAndCapture(t *testing.T) {
	for params, want := range map[string]Style{
		"1;2;3;5;7;8;9;53":       {Attrs: Bold | Dim | Italic | Blink | Reverse | Hidden | Strike | Overline},
		"1;2;3;22":               {Attrs: Italic},
		"31;104":                 {Fg: Indexed(1), Bg: Indexed(12)},
		"38;5;200;48;2;1;2;3;1":  {Fg: Indexed(200), Bg: RGB(1, 2, 3), Attrs: Bold},
		"38:2:1:2:3;48:5:0":      {Fg: RGB(1, 2, 3), Bg: Indexed(0)},
		"4:3;58:2::4:5:6":        {Underline: CurlyUnderline, UnderlineColor: RGB(4, 5, 6)},
		"21;58;5;9":              {Underline: DoubleUnderline, UnderlineColor: Indexed(9)},
		"4:5;31;;32;4:4;4:0;999": {Fg: Indexed(2)},
	} {
		p := newProbe(Native, 10, 1).write("\x1b[" + params + "mx\x1b[m\r\n")
		equal(t, params, p.Line(0).Cells[0].Style, want)
		captured := Capture(p, CaptureOptions{Scrollback: true, ANSI: true})
		equal(t, params+" captured", ParseStyled(captured)[0][0].Style, want)
	}
}

func TestErasingUsesTheBackgroundColour(t *testing.T) {
	p := newProbe(Native, 10, 2).write("abc\x1b[1;31;44m\x1b[2G\x1b[K\n\n")
	equal(t, "erased", p.Line(0).Cells[9], Cell{Style: Style{Bg: Indexed(4)}})
	equal(t, "scrolled in", p.cell(0, 1), Cell{Style: Style{Bg: Indexed(4)}})
}

func TestLinesLeavingARegionAtTheTopEnterScrollback(t *testing.T) {
	p := newProbe(Native, 10, 4).write("\x1b[4Hprompt\x1b[1;3r1\r\n2\r\n3\r\n4\x1b[S")
	equal(t, "history", p.history(), "1|2")
	equal(t, "screen", p.screen(), "3|4||prompt")
	equal(t, "after a lower region", p.write("\x1b[2;3r\x1b[S").history(), "1|2")
	equal(t, "after the alternate screen", p.write("\x1b[r\x1b[?1049hx\x1b[9S\x1b[?1049l").history(), "1|2")
}

func TestClearingKeepsTheScreenUnlessAskedToForget(t *testing.T) {
	p := newProbe(Native, 10, 4).write("a\r\nb\x1b[H\x1b[2J")
	equal(t, "history", p.history(), "a|b")
	equal(t, "after ED 3", p.write("\x1b[3J").history(), "")
}

func TestLinesKeepTheirNumbersAndTheOldestGo(t *testing.T) {
	p := newProbe(Native, 10, 4)
	for n := range 1000 {
		p.write(fmt.Sprint(n, "\r\n"))
	}
	first, top := p.Lines()
	equal(t, "lines", [2]int{first, top}, [2]int{697, 997})
	snapshot := p.Snapshot()
	for n := first; n < 1000; n++ {
		equal(t, "line", p.Line(n).Text(), fmt.Sprint(n))
	}
	equal(t, "a line that is gone", p.Line(first-1).Text(), "")
	p.SetScrollback(2)
	equal(t, "shortened", p.history(), "995|996")
	p.write(strings.Repeat("later\r\n", 1000))
	for n := first; n < 1000; n++ {
		equal(t, "line of the snapshot", snapshot.Line(n).Text(), fmt.Sprint(n))
	}
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, before    string
		cols, rows      int
		after           string
		history, screen string
	}{
		{"narrower", "0123456\r\n$ ", 4, 3, "x", "", "0123|456|$ x"},
		{"wider", "0123456789abc", 20, 3, "x", "", "0123456789abcx"},
		{"the cursor ends a row", "01234", 5, 3, "x", "", "01234|x"},
		{"shorter", "1\r\n2\r\n3", 10, 2, "x", "1", "2|3x"},
		{"taller", "1\r\n2\r\n3\r\n4\r\n5", 10, 4, "x", "1", "2|3|4|5x"},
		{"taller when cleared", "1\r\n2\x1b[H\x1b[2J$", 10, 5, "x", "1|2", "$x"},
		{"padding makes no lines", "a\x1b[44m\x1b[K\x1b[m\r\nb         \r\n", 4, 3, "x", "", "a|b|x"},
		{"under the alternate screen", "0123456\x1b[?1049hvim", 4, 3, "\x1b[?1049lx", "", "0123|456x"},
	} {
		p := newProbe(Native, 10, 3).write(c.before)
		p.Resize(c.cols, c.rows)
		equal(t, c.name, p.write(c.after).screen(), c.screen)
		equal(t, c.name+": history", p.history(), c.history)
	}
}

func TestNarrowingForAMomentCostsNoScrollback(t *testing.T) {
	p := newProbe(Native, 40, 3).write(strings.Repeat("a line of thirty-one characters\r\n", 400))
	want := p.history()
	p.Resize(5, 3)
	p.Resize(40, 3)
	equal(t, "history", p.history(), want)

	p.Resize(5, 3)
	first, top := p.write(strings.Repeat("\n", 3000)).Lines()
	equal(t, "lines kept in the end", top-first, 300)
}

func TestASynchronizedUpdateIsNeverShownHalfDrawn(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		p := newProbe(kind, 10, 2).write("old\x1b[?2026h\x1b[2J\x1b[Hne")
		equal(t, "during", p.screen(), "old")
		equal(t, "cursor", p.at(), [2]int{3, 0})
		version := p.Version()
		equal(t, "version", p.write("w\x1b[6n").Version(), version)
		equal(t, "queries are answered", p.replies, "\x1b[1;4R")
		equal(t, "back to back", p.write("\x1b[?2026l\x1b[?2026her").screen(), "new")

		deadline, open := p.SyncDeadline()
		equal(t, "open", open, true)
		again, _ := p.write("\x1b[?2026h").SyncDeadline()
		equal(t, "the deadline cannot be put off", again, deadline)
		p.EndSync()
		equal(t, "timed out", p.screen(), "newer")
	})
}

func TestScrollingTextAllocatesNothing(t *testing.T) {
	e, _ := New(Options{Cols: 80, Rows: 24, Scrollback: 1000})
	output := []byte(strings.Repeat("plain \x1b[1;32mgreen\x1b[m 日本語 é\r\n", 2000))
	_, _ = e.Write(output)
	equal(t, "allocations", testing.AllocsPerRun(3, func() { _, _ = e.Write(output) }), 0)
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	for name, c := range map[string][2]string{
		"an endless OSC":       {"\x1b]0;", "a"},
		"an endless DCS":       {"\x1bP", "a"},
		"endless parameters":   {"\x1b[", "1;"},
		"endless accents":      {"e", "\u0301"},
		"endless pushes":       {"", "\x1b[>1u\x1b[22t"},
		"an endless line":      {"", "text"},
		"rewriting one row":    {"", "\x1b[31ma\x1b[32mb\r"},
		"a style at each cell": {"", "\x1b[41ma\x1b[42mb"},
	} {
		output := []byte(c[0] + strings.Repeat(c[1], 4<<20/len(c[1])))
		before := heap()
		p := newProbe(Native, 500, 10)
		_, _ = p.Write(output)
		if grown := heap() - before; grown > 2<<20 {
			t.Errorf("%s: holds %d bytes", name, grown)
		}
		runtime.KeepAlive(output)
		equal(t, name+": recovers", p.write("\x1bcok").screen(), "ok")
	}
}

func TestAForgottenIDNeverResolvesToAnotherString(t *testing.T) {
	table := internTable{capacity: 2}
	a, b := table.intern([]byte("a")), table.intern([]byte("b"))
	equal(t, "again", table.intern([]byte("a")), a)
	c := table.intern([]byte("c"))
	equal(t, "lookups", [3]string{table.lookup(a), table.lookup(b), table.lookup(c)}, [3]string{"", "b", "c"})
}

func TestAFloodOfClustersLeavesOtherPanesAlone(t *testing.T) {
	const text = "e\u0301 👍🏽 x"
	panes := map[string]*probe{
		"printed":      newProbe(Native, 20, 3).write(text),
		"edited":       newProbe(Native, 20, 3).write(text).write("\bx"),
		"under vim":    newProbe(Native, 20, 3).write(text + "\x1b[?1049h"),
		"synchronized": newProbe(Native, 20, 3).write(text + "\x1b[?2026h"),
		"resized":      newProbe(Native, 20, 3).write(text),
	}
	panes["resized"].Resize(30, 4)
	flood := newProbe(Native, 80, 3)
	for i := range rune(clusters.capacity) + 1 {
		flood.write(string([]rune{0x4e00 + i/64, 0x300 + i%64}))
	}
	panes["under vim"].write("\x1b[?1049l")
	for name, p := range panes {
		equal(t, name, p.screen(), text)
	}
}

func TestSafeText(t *testing.T) {
	const text = "a\x1b[2J\u009b\u202e\xff\r\n\t日本\x7f"
	equal(t, "text", SafeText(text), "a[2J�\n\t日本")
	equal(t, "line", SafeLine(text), "a[2J�  日本")
}
