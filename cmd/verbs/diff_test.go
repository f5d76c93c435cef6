package verbs

import (
	"strings"
	"testing"
)

func TestSpellerHoweverTheTextIsCut(t *testing.T) {
	const text = "é\t界\r\nx\ry\x1b[2J\u009b\u202e\xff\x7f😀\r"
	const want = "é\t界\r\nx<U+000D>y<U+001B>[2J<U+009B><U+202E><FF><U+007F>😀<U+000D>"
	for cut := range len(text) {
		var got strings.Builder
		s := &speller{to: &got}
		_, _ = s.Write([]byte(text[:cut]))
		_, _ = s.Write([]byte(text[cut:]))
		if err := s.flush(true); err != nil || got.String() != want {
			t.Errorf("cut at %d: %q, %v", cut, &got, err)
		}
	}
}
