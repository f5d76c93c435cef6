package mux

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ragtime/term/pty"
)

// BenchmarkFlood prints a file in a pane, with its log, and on a bare PTY.
func BenchmarkFlood(b *testing.B) {
	for name, line := range map[string]string{
		"plain":   strings.Repeat("some text ", 8) + "\n",
		"colours": strings.Repeat("\x1b[38;5;120msome\x1b[1m text \x1b[m", 8) + "\n",
	} {
		const size = 10 << 20
		dir := b.TempDir()
		if err := os.WriteFile(dir+"/text", []byte(strings.Repeat(line, size/len(line))), 0o600); err != nil {
			b.Fatal(err)
		}
		argv := []string{"cat", "text"}
		b.Run(name+"/bare", func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				process, err := pty.Start(pty.Command{Argv: argv, Dir: dir, Env: os.Environ()})
				if err != nil {
					b.Fatal(err)
				}
				room := make([]byte, pty.ReadSize)
				process.Run(pty.Output{Room: func() []byte { return room }, Chunk: func([]byte) {}, Batch: func() {}})
			}
		})
		b.Run(name+"/pane", func(b *testing.B) {
			m := New(Options{LogDir: b.TempDir()})
			b.SetBytes(size)
			for b.Loop() {
				p, err := m.Spawn(Spec{Argv: argv, Dir: dir, Temporary: true})
				if err != nil {
					b.Fatal(err)
				}
				_, _ = p.Wait(context.Background())
			}
		})
	}
}

// BenchmarkEchoBesideFloods times a key's way to the screen while other panes flood.
func BenchmarkEchoBesideFloods(b *testing.B) {
	flood := []string{"yes", strings.Repeat("\x1b[38;5;120msome\x1b[1m text \x1b[m", 8)}
	for floods := range 4 {
		b.Run(strconv.Itoa(floods), func(b *testing.B) {
			m := New(Options{LogDir: b.TempDir()})
			defer m.Close()
			var p *Pane
			for _, argv := range append(slices.Repeat([][]string{flood}, floods), script("stty -icanon; exec cat >/dev/null")) {
				var err error
				if p, err = m.Spawn(Spec{Argv: argv, Dir: "/"}); err != nil {
					b.Fatal(err)
				}
			}
			echoed := make(chan struct{}, 1)
			p.WatchOutput(func(*Pane) { echoed <- struct{}{} })
			var times []time.Duration
			for b.Loop() {
				time.Sleep(2 * time.Millisecond) // so that the key finds the reader parked
				start := time.Now()
				_ = p.Type([]byte("k"))
				<-echoed
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
			b.ReportMetric(float64(times[len(times)*9/10].Microseconds()), "p90-µs")
		})
	}
}
