package mux

import (
	"bytes"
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
		if err := log.write(piece); err != nil {
			t.Fatal(err)
		}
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
