package mux

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

func TestTheLogIsAlwaysTheLatestOutputWithinItsLimit(t *testing.T) {
	const limit = 1000
	path := t.TempDir() + "/output.log"
	log := &OutputLog{path: path, limit: limit}
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var all []byte
	for range 500 {
		piece := make([]byte, random.IntN(1+random.IntN(limit)))
		_, _ = source.Read(piece)
		all = append(all, piece...)
		log.write(piece)
		if random.IntN(10) == 0 { // a new server takes over
			log.close()
			log = &OutputLog{path: path, limit: limit}
			log.measure()
		}
		kept, err := io.ReadAll(io.NewSectionReader(log, 0, 2*limit))
		if err != nil || len(kept) != int(log.Size()) || len(kept) > limit || len(kept) < min(len(all), limit/2) || !bytes.HasSuffix(all, kept) {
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
	for range 3 {
		log.write(make([]byte, 2*pendingLimit))
	}
	equal(t, "reports", reports, 1)
}
