package term

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// settingsOutput changes what no cell shows.
func settingsOutput(r *rand.Rand) string {
	return "\x18" + pick(r, fmt.Sprintf("\x1b[?%d%c", pick(r, 1, 5, 9, 12, 1000, 1002, 1003, 1004, 1006, 1007, 2004, 2031), pick(r, 'h', 'l')),
		"\x1b=", "\x1b[>4;2m", "\x1b[>5u", "\x1b[<u", "\x1b[4 q", "\x1b[22t", "\x1b[23t", "\x1b]2;other\a", "\x1b]7;file://h/a%20b\a",
		"\x1b]4;1;#102030\a", "\x1b]11;#fff\a", "\x1b]12;#abc\a", "\x1b)0\x0e", "\x0f", "\x1b[?2026l")
}

// whole is all that a reader or the program can learn of an emulator.
func (p *probe) whole() string {
	p.replies, p.events = "", nil
	p.write("\x18\x1b[?2026l\x1b[6n\x1bP$qm\x1b\\\x1bP$qr\x1b\\\x1b]4;1;?\a\x1b]11;?\a\x1b[?5$p\x1b[?2031$p")
	return p.state() + p.history() + p.screen() + p.Title() + p.Dir()
}

func TestATerminalGoesOnFromACheckpointAsIfNothingHadHappened(t *testing.T) {
	taken := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 7))
		cols, rows := 1+r.IntN(20), 1+r.IntN(6)
		output := func() string {
			return settingsOutput(r) + randomOutput(r, 20) + settingsOutput(r) + randomOutput(r, 20)
		}
		original := newProbe(Native, cols, rows).write(output() + output())
		checkpoint := original.Checkpoint(true)
		if checkpoint == nil {
			continue
		}
		taken++
		restored := newProbe(Native, cols, rows)
		restored.Restore(checkpoint)
		for _, next := range []string{"", output(), "\x18\x1b8x\x1b[?1049lx\x1b[23t"} {
			if equal(t, fmt.Sprint("seed ", seed), restored.write(next).whole(), original.write(next).whole()); t.Failed() {
				t.Fatalf("after %q\nand %q", checkpoint, next)
			}
		}
	}
	if taken < 2000 {
		t.Errorf("only %d checkpoints could be taken", taken)
	}
}

func TestEitherEmulatorReadsTheOthersCheckpoint(t *testing.T) {
	eachKind(t, func(t *testing.T, from Kind) {
		eachKind(t, func(t *testing.T, to Kind) {
			original := newProbe(from, 20, 4).write("\x1b[?1049h\x1b[?1002;1006;2004h\x1b]0;title\a\x1b[>1uone\r\n\x1b[31mtwo\x1b[5Cthree\x1b[4;3H")
			restored := newProbe(to, 20, 4)
			restored.Restore(original.Checkpoint(true))
			seen := func(p *probe) string {
				return fmt.Sprint(p.write("x").screen(), p.cell(2, 3), p.Cursor(), p.Modes(), p.Title())
			}
			equal(t, "the screen", seen(restored), seen(original))
		})
	})
}

func FuzzRestore(f *testing.F) {
	f.Add(newProbe(Native, 5, 3).write(randomOutput(rand.New(rand.NewPCG(1, 8)), 60) + "\x18\x1b[?2026l").Checkpoint(true))
	f.Fuzz(func(t *testing.T, checkpoint []byte) {
		p := newProbe(Native, 5, 3)
		p.Restore(checkpoint)
		p.write("\x1b[bx").Resize(3, 5)
		checkInvariants(t, p)
	})
}
