package mux

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"ragtime/term/pty"
)

// print is what a pane's reader does.
func (l *OutputLog) print(output []byte) {
	for piece := range slices.Chunk(output, pty.ReadSize) {
		l.took(copy(l.room(), piece))
		l.showed()
	}
}

func TestTheLogIsTheLatestOutputWithinItsLimitWhereverACrashFalls(t *testing.T) {
	const limit = 4 * spoolSize
	path := t.TempDir() + "/output.log"
	spool, err := newSpoolFile()
	if err != nil {
		t.Fatal(err)
	}
	defer spool.Close()
	takeOver := func() *OutputLog {
		log := &OutputLog{path: path, limit: limit}
		log.measure()
		if err := log.open(spool, true); err != nil {
			t.Fatal(err)
		}
		return log
	}
	log := takeOver()
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var all []byte
	text := func(most int) []byte {
		piece := make([]byte, random.IntN(1+random.IntN(most)))
		_, _ = source.Read(piece)
		piece = append(piece, '.')
		all = append(all, piece...)
		return piece
	}
	for range 500 {
		log.print(text(spoolSize))
		var unshown []byte
		switch pending := log.spool.unlogged(); random.IntN(6) {
		case 0: // as a read returns
			unshown = text(pty.ReadSize - 1)
			copy(log.room(), unshown)
		case 1: // in the middle of a write
			if log.newer+int64(len(pending)) <= limit/2 {
				_ = log.appendFile(pending[:random.IntN(len(pending)+1)])
			}
		case 2:
			if log.newer > limit/2-spoolSize {
				_ = log.rotate()
			}
		case 3: // as the spool is emptied
			log.flush()
			clear(log.spool.data[:log.spool.filled/2])
		default:
			continue
		}
		log.closeFile()
		log.spool.close()
		log = takeOver()
		from := max(len(all)-len(unshown)-random.IntN(spoolSize), 0)
		if seen, unseen, end := log.since(int64(from)); end != int64(len(all)) || !bytes.Equal(unseen, unshown) || !bytes.Equal(slices.Concat(seen, unseen), all[from:]) {
			t.Fatalf("of %d bytes from %d it replays %d and %d, up to %d", len(all), from, len(seen), len(unseen), end)
		}
		kept, err := io.ReadAll(io.NewSectionReader(log, 0, 2*limit))
		if err != nil || len(kept) != int(log.Size()) || len(kept) > limit || len(kept) < min(len(all), limit/2-spoolSize) || !bytes.HasSuffix(all, kept) {
			t.Fatalf("after %d bytes it keeps %d, with size %d, or the wrong ones: %v", len(all), len(kept), log.Size(), err)
		}
	}
	log.close()
}

func TestSmallAndLargeWritesReachTheFileInOrder(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script("printf first; read go; seq 50000; printf last; cat")})
	onDisk := func() string { return f.file("logs/" + p.ID() + "/output.log") }
	f.eventually("a quiet pane's output is on disk", func() bool { return onDisk() == "first" })
	f.typeIn(p, "\r")
	want := []byte("first\r\n")
	for i := range 50000 {
		want = fmt.Appendf(want, "%d\r\n", i+1)
	}
	f.shows(p, "last")
	f.ok(f.Kill(p))
	equal(t, "the log is whole", onDisk() == string(want)+"last", true)
}

func TestALogThatCannotBeWrittenIsReportedOnce(t *testing.T) {
	reports := 0
	log := &OutputLog{path: t.TempDir() + "/gone/output.log", limit: 1 << 20, failed: func(error) { reports++ }}
	spool, err := newSpoolFile()
	if err = cmp.Or(err, log.open(spool, false)); err != nil {
		t.Fatal(err)
	}
	log.print(make([]byte, 3*spoolSize))
	log.close()
	equal(t, "reports", reports, 1)
}
