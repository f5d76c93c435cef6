package term

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkFullScrollback(b *testing.B) {
	for name, word := range map[string]string{"plain": "word ", "coloured": "\x1b[32mword\x1b[m ", "unicode": "слово "} {
		var output []byte
		for n := range 10_000 {
			output = fmt.Appendf(output, "%s\r\n", strings.Repeat(word, 6+n%20))
		}
		e, _ := New(Options{Cols: 200, Rows: 50, Scrollback: 10_000})
		_, _ = e.Write(output)
		b.Run(name+"/write", func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				_, _ = e.Write(output)
			}
		})
		b.Run(name+"/capture", func(b *testing.B) {
			for b.Loop() {
				Capture(e, CaptureOptions{Scrollback: true})
			}
		})
		b.Run(name+"/resize", func(b *testing.B) {
			for n := 0; b.Loop(); n++ {
				e.Resize(100+n%2, 50)
			}
		})
	}
}
