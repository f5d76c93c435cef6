package term

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinshun/vt10x"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomOutput mixes text of every width with whole, malformed and cut sequences.
func randomOutput(r *rand.Rand, pieces int) string {
	var b strings.Builder
	for range pieces {
		switch r.IntN(8) {
		case 0, 1:
			b.WriteString(pick(r, "a", "hello ", "a longer run of plain text", "\r\n", "\n", "\r", "\t", "\b"))
		case 2, 3:
			b.WriteString(pick(r, "日本", "é", "e\u0301", "\u0301", "👩\u200d💻", "\u200d", "\ufe0f", "❤", "🇩", "🇪", "🏽", "─", "\u1100\u1161"))
		case 4, 5:
			fmt.Fprintf(&b, "\x1b[%d;%d%c", pick(r, 0, 1, 2, 3, 7, 99999), r.IntN(9), pick(r, []byte("@ABCDEFGHIJKLMPSTXZbdghlnrsu")...))
		case 6:
			b.WriteString("\x1b" + pick(r, "7", "8", "M", "D", "E", "H", "(0", "(B", "#8", "[m", "[1;31m", "[44m", "[4:3;58:5:9m", "[38;2;1;2;3m",
				"]8;;http://a\a", "]8;;\x1b\\", "]0;✳ title\a", "P$qm\x1b\\", "_Gi=1\x1b\\", "[>1u", "[!p"))
		case 7:
			b.WriteString(pick(r, "\x1b", "\x1b[", "\xe2\x94", "\xf0\x9f", "\xff", "\x80", "\xc2\x9b", "\x18",
				fmt.Sprintf("\x1b[?%d%c", pick(r, 6, 7, 45, 69, 69, 1045, 47, 1049, 2026, 25), pick(r, 'h', 'l'))))
		}
	}
	return b.String()
}

func TestAnySplitOfTheInputGivesTheSameScreen(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for seed := range uint64(500) {
			r := rand.New(rand.NewPCG(seed, 1))
			cols, rows, output := 1+r.IntN(20), 1+r.IntN(6), randomOutput(r, 80)
			whole, split := newProbe(kind, cols, rows).write(output), newProbe(kind, cols, rows)
			for piece := range slices.Chunk([]byte(output), 1+r.IntN(5)) {
				split.write(string(piece))
			}
			equal(t, fmt.Sprint("seed ", seed), split.state(), whole.state())
		}
	})
}

func TestOutputAndResizesKeepTheScreenWellFormed(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for seed := range uint64(400) {
			r := rand.New(rand.NewPCG(seed, 2))
			p := newProbe(kind, 10, 4)
			for range 8 {
				checkInvariants(t, p.write(randomOutput(r, 25)))
				p.Resize(1+r.IntN(20), 1+r.IntN(6))
				checkInvariants(t, p)
			}
		}
	})
}

func TestEqualVersionsMeanEqualContent(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for seed := range uint64(100) {
			r := rand.New(rand.NewPCG(seed, 3))
			p, rows, screens := newProbe(kind, 12, 4), map[uint64]string{}, map[uint64]string{}
			check := func(seen map[uint64]string, version uint64, content string) {
				if before, ok := seen[version]; ok && before != content {
					t.Fatalf("seed %d: version %d was %q and is %q", seed, version, before, content)
				}
				seen[version] = content
			}
			for range 100 {
				if p.write(randomOutput(r, 2)); r.IntN(20) == 0 {
					p.Resize(5+r.IntN(10), 4)
				}
				for y := range 4 {
					check(rows, p.RowVersion(y), styledLine(p.Row(y).Cells))
				}
				check(screens, p.Version(), fmt.Sprint(p.screen(), p.Cursor()))
			}
		}
	})
}

func TestReflowLosesNoText(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		p := newProbe(Native, 2+r.IntN(30), 1+r.IntN(8))
		for range 30 {
			p.write(pick(r, "word", " x", "日本語", "e\u0301", "👩\u200d💻", "\x1b[31mred\x1b[m", ".\r\n"))
		}
		p.write("$")
		options := CaptureOptions{Scrollback: true, Join: true}
		want := Capture(p, options)
		for range 5 {
			p.Resize(2+r.IntN(30), 1+r.IntN(8))
		}
		equal(t, fmt.Sprint("seed ", seed), Capture(p.write("!"), options), strings.TrimSuffix(want, "\n")+"!\n")
	}
}

// The sequences are those that vt10x gets right, and it runs here without our guard.
func TestAgreesWithVT10x(t *testing.T) {
	const cols, rows = 20, 6
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 5))
		ours, theirs := newProbe(Native, cols, rows), vt10x.New(vt10x.WithSize(cols, rows))
		var output string
		for range 60 {
			n := 1 + r.IntN(5)
			piece := pick(r,
				pick(r, "text", "é─λ", "a run that is longer than a row")+pick(r, "\r", "\r\n", "\b"),
				fmt.Sprintf("\x1b[%d;%dH", 1+r.IntN(rows+1), 1+r.IntN(cols+1)),
				fmt.Sprintf("\x1b[%d%c", n, pick(r, []byte("CDGd@PX")...)),
				fmt.Sprintf("\x1b[%d%c\r", n, pick(r, []byte("LMST")...)),
				fmt.Sprintf("\x1b[%d;%dr", n, n+1+r.IntN(rows-n)),
				"\x1b[r\x1b["+pick(r, "3B", "2E", "4B\x1b[A", "4B\x1b[2F"),
				"\x1b["+pick(r, "K", "1K", "2K", "J", "2J", "m", "35m", "92m", "38;5;200m", "38;2;9;8;7m", "39m"),
				pick(r, "\n", "\t", "\x1bM", "\x1bD", "\x1bE", "\x1b(0lqk\x1b(B\r"),
			)
			output += piece
			ours.write(piece)
			_, _ = theirs.Write([]byte(piece))
		}
		for i := range cols * rows {
			got, want := ours.cell(i%cols, i/cols), cellOfVT10x(theirs.Cell(i%cols, i/cols))
			if got != want && (!got.IsSpace() || !want.IsSpace()) {
				t.Fatalf("seed %d: cell %d is %+v, in vt10x %+v, after %q", seed, i, got, want, output)
			}
		}
		equal(t, fmt.Sprint("cursor, seed ", seed), ours.at(), [2]int{theirs.Cursor().X, theirs.Cursor().Y})
	}
}

func FuzzEmulators(f *testing.F) {
	for seed := range uint64(20) {
		f.Add([]byte(randomOutput(rand.New(rand.NewPCG(seed, 6)), 30)), uint8(seed), uint8(seed*7))
	}
	f.Fuzz(func(t *testing.T, output []byte, size, cut uint8) {
		cols, rows, at := 1+int(size%16), 1+int(size/16), min(int(cut), len(output))
		for _, kind := range []Kind{Native, VT10x} {
			whole := newProbe(kind, cols, rows).write(string(output))
			split := newProbe(kind, cols, rows).write(string(output[:at])).write(string(output[at:]))
			equal(t, "split", split.state(), whole.state())
			whole.Resize(rows, cols)
			checkInvariants(t, whole.write(string(output)))
		}
		for _, line := range ParseStyled(string(output)) {
			if text := (Row{Cells: line}).Text(); strings.ContainsFunc(text, isControl) {
				t.Errorf("ParseStyled let a control character through: %q", text)
			}
		}
	})
}
