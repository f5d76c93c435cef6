package paint

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"ragtime/term"
)

func TestATerminalShowsWhatWasPainted(t *testing.T) {
	pieces := []string{
		"a", "text", " ", "            ", "\n", "日本", "👩\u200d💻", "🙂", "e\u0301", "❤\ufe0f", "─", "𝐀",
		"\x1b[m", "\x1b[m", "\x1b[1;31m", "\x1b[22;2m", "\x1b[48;2;1;2;3m", "\x1b[4:3;58:5:9m", "\x1b[24;39m",
		"\x1b]8;;http://a\a", "\x1b]8;;\a",
	}
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		cols, rows := 2+r.IntN(30), 1+r.IntN(5)
		frame, painter := NewFrame(cols, rows), NewPainter(colorprofile.TrueColor)
		outer, _ := term.New(term.Options{Cols: cols, Rows: rows})
		for range 30 {
			var text strings.Builder
			for range r.IntN(15) {
				text.WriteString(pieces[r.IntN(len(pieces))])
			}
			drawString(frame, image.Rect(r.IntN(cols+4)-2, r.IntN(rows+2)-1, r.IntN(cols+4), r.IntN(rows+2)), text.String())
			frame.Cursor = term.Cursor{X: r.IntN(cols), Y: r.IntN(rows), Visible: r.IntN(2) == 0, Shape: term.CursorShape(r.IntN(7))}
			paintAndCheck(t, painter, frame, outer)
		}
	}
}

// paintAndCheck returns how many bytes it took to make outer show the frame.
func paintAndCheck(t *testing.T, painter *Painter, frame *Frame, outer term.Emulator) int {
	t.Helper()
	out := painter.Paint(nil, frame)
	_, _ = outer.Write(out)
	for y := range frame.rows {
		shown := make([]term.Cell, frame.cols)
		copy(shown, outer.Row(y).Cells)
		for x, want := range frame.Row(y) {
			got := shown[x]
			if got.Text() != want.Text() || got.Style.Link.URL() != want.Style.Link.URL() || unlinked(got) != unlinked(want) {
				t.Fatalf("(%d,%d) is %+v, want %+v, after %q", x, y, got, want, out)
			}
		}
	}
	if outer.Cursor() != frame.Cursor {
		t.Fatalf("cursor %+v, want %+v, after %q", outer.Cursor(), frame.Cursor, out)
	}
	if again := painter.Paint(nil, frame); len(again) > 0 {
		t.Fatalf("an unchanged frame cost %q", again)
	}
	return len(out)
}

func TestScrollingBesideASidebarCostsTheNewLines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	lines := make([]string, 200)
	for i := range lines {
		lines[i] = fmt.Sprintf("\x1b[4%dm%x 日本 %x\x1b[m %x", i%8, r.Uint64(), r.Uint64(), r.Uint64())
	}
	frame, painter := NewFrame(80, 42), NewPainter(colorprofile.TrueColor)
	outer, _ := term.New(term.Options{Cols: 80, Rows: 42})
	drawString(frame, frame.Bounds(), "title\nagents\n日本"+strings.Repeat("\n", 39)+"bar")
	showFrom := func(first int) int {
		drawString(frame, image.Rect(20, 1, 80, 41), strings.Join(lines[first:], "\n"))
		return paintAndCheck(t, painter, frame, outer)
	}
	whole := showFrom(100)
	for _, first := range []int{101, 104, 103, 100} {
		if cost := showFrom(first); cost > whole/6 {
			t.Errorf("scrolling to line %d cost %d bytes, and the whole screen %d", first, cost, whole)
		}
	}
	for range 100 {
		showFrom(80 + r.IntN(40))
	}
}

func unlinked(c term.Cell) term.Style {
	c.Style.Link = 0
	return c.Style
}

// change returns the bytes that take a terminal from one text to another.
func change(profile colorprofile.Profile, from, to string, cursorFrom, cursorTo int) string {
	frame, painter := NewFrame(20, 2), NewPainter(profile)
	drawString(frame, frame.Bounds(), from)
	frame.Cursor = term.Cursor{X: cursorFrom, Visible: true}
	painter.Paint(nil, frame)
	drawString(frame, frame.Bounds(), to)
	frame.Cursor.X = cursorTo
	return string(painter.Paint(nil, frame))
}

func TestBytes(t *testing.T) {
	const fancy = "\x1b[4:3;38;2;255;0;0;58;5;1mx"
	for name, c := range map[string][2]string{
		"an echo is the character": {change(colorprofile.TrueColor, "$ l", "$ ls", 3, 4), "s"},
		"two rows are one update": {
			change(colorprofile.TrueColor, "", "a\nb", 0, 0),
			beginUpdate + hideCursor + "a\x1b[2;1Hb\x1b[1;1H" + showCursor + endUpdate,
		},
		"what follows an emoji is addressed": {change(colorprofile.TrueColor, "", "🙂x", 0, 3), "\x1b[2X🙂\x1b[3Gx"},
		"what a cluster may cover is redrawn": {
			change(colorprofile.TrueColor, "..abcdef", "👍🏽abcdef", 0, 4), "\x1b[2X👍🏽\x1b[3Gab",
		},
		"256 colours":   {change(colorprofile.ANSI256, "", fancy, 0, 1), "\x1b[4;38;5;196mx"},
		"16 colours":    {change(colorprofile.ANSI, "", fancy, 0, 1), "\x1b[4;91mx"},
		"no colours":    {change(colorprofile.ASCII, "", fancy, 0, 1), "\x1b[4mx"},
		"text is inert": {change(colorprofile.TrueColor, "", "a\x1b[2J\x1b]52;c;eA==\a\a\rb", 0, 2), "ab"},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %q, want %q", name, c[0], c[1])
		}
	}
}

func TestInvalidatePaintsEverythingAgain(t *testing.T) {
	frame, painter := NewFrame(8, 2), NewPainter(colorprofile.TrueColor)
	frame.Fill(image.Rect(1, 1, 99, 99), term.NewCell("─", term.Style{}))
	frame.Restyle(image.Rect(7, 0, 9, 9), func(s term.Style) term.Style { s.Attrs |= term.Bold; return s })
	painter.Paint(nil, frame)
	painter.Invalidate()
	outer, _ := term.New(term.Options{Cols: 8, Rows: 2})
	_, _ = outer.Write(painter.Paint([]byte("\x1b[41mjunk"), frame))
	want := "       \x1b[1m \x1b[m\n ──────\x1b[1m─\x1b[m\n"
	if got := term.Capture(outer, term.CaptureOptions{ANSI: true}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// drawString fills r with lines of styled text, cut or padded to fit.
func drawString(f *Frame, r image.Rectangle, s string) {
	lines := term.ParseStyled(s)
	for i := range r.Dy() {
		var cells []term.Cell
		if i < len(lines) {
			cells = lines[i]
		}
		f.SetRow(r.Min.X, r.Min.Y+i, r.Dx(), cells)
	}
}

func TestATerminalWithoutUTF8GetsASCIIInTheSameColumns(t *testing.T) {
	frame, painter := NewFrame(12, 1), NewPainter(colorprofile.ANSI)
	painter.UseASCII()
	frame.SetRow(0, 0, 12, term.ParseStyled("┌─日e\u0301│x")[0])
	if out := string(painter.Paint(nil, frame)); !strings.Contains(out, "+-? e|x") {
		t.Errorf("painted %q", out)
	}
}

func TestACursorColourIsPassedOnAndTakenBack(t *testing.T) {
	frame, painter := NewFrame(2, 1), NewPainter(colorprofile.TrueColor)
	frame.Cursor.Color = term.RGB(1, 2, 3)
	out := string(painter.Finish(painter.Paint(nil, frame)))
	if !strings.Contains(out, "\x1b]12;rgb:0101/0202/0303\a") || !strings.HasSuffix(out, "\x1b]112\a") {
		t.Errorf("painted %q", out)
	}
}
