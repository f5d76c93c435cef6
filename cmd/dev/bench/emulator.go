package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
	"unicode/utf8"

	"github.com/hinshun/vt10x"

	"ragtime/term"
)

func init() { suites["emulator"] = benchEmulator }

// The size of the terminal in the emulator and terminal suites.
const screenCols, screenRows = 200, 50

// workload makes lines of random words, of up to about 100 columns.
type workload struct {
	name  string
	words func(r *rand.Rand) string
}

func plainWord(r *rand.Rand) string {
	word := make([]byte, 2+r.IntN(8))
	for i := range word {
		word[i] = byte('a' + r.IntN(26))
	}
	return string(word)
}

var (
	plainText    = workload{"plain text", plainWord}
	colouredText = workload{"coloured text", func(r *rand.Rand) string {
		pen := [...]string{"32", "1;31", fmt.Sprint("38;5;", r.IntN(256)), fmt.Sprintf("38;2;%d;128;%d", r.IntN(256), r.IntN(256))}
		return "\x1b[" + pen[r.IntN(len(pen))] + "m" + plainWord(r) + "\x1b[0m"
	}}
	unicodeText = workload{"Unicode text", func(r *rand.Rand) string {
		words := [...]string{"日本語", "한국어", "naïve", "привет", "├──────", "✓", "🙂", "λόγος", plainWord(r), plainWord(r)}
		if r.IntN(50) == 0 {
			return "👩\u200d💻 e\u0301"
		}
		return words[r.IntN(len(words))]
	}}
)

func (w workload) generate(size int, newline string) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	for text.Len() < size {
		for range 6 + r.IntN(10) {
			text.WriteString(w.words(r) + " ")
		}
		text.WriteString(newline)
	}
	return text.Bytes()
}

// benchEmulator compares with vt10x as published, without our guard. Only ours keeps scrollback.
func benchEmulator(b *bench) error {
	size, rounds := 8<<20, 5
	if b.quick {
		size, rounds = 2<<20, 3
	}
	for _, w := range []workload{plainText, colouredText, unicodeText} {
		text := w.generate(size, "\r\n")
		var ours, theirs []float64
		for range rounds {
			e, err := term.New(term.Options{Cols: screenCols, Rows: screenRows, Scrollback: scrollbackLines})
			if err != nil {
				return err
			}
			ours = append(ours, throughput(e, text))
			theirs = append(theirs, throughput(vt10x.New(vt10x.WithSize(screenCols, screenRows)), text))
		}
		r := result{what: "emulator alone, " + w.name, unit: "MB/s", ours: median(ours), peerName: "vt10x", peer: median(theirs)}
		if w.name == plainText.name {
			r.atLeast = 8
		}
		r.print()
	}
	return nil
}

// throughput writes in pieces as large as a PTY's, cut between characters as vt10x needs.
func throughput(emulator io.Writer, text []byte) float64 {
	start := time.Now()
	for rest := text; len(rest) > 0; {
		n := min(len(rest), 4096)
		for n < len(rest) && !utf8.RuneStart(rest[n]) {
			n--
		}
		_, _ = emulator.Write(rest[:n]) // neither can fail
		rest = rest[n:]
	}
	return float64(len(text)) / 1e6 / time.Since(start).Seconds()
}
