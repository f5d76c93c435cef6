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

func TestPainterTellsHeadingsFromLinesHoweverTheTextIsCut(t *testing.T) {
	names := strings.NewReplacer("\x1b[1m", "B", "\x1b[31m", "R", "\x1b[32m", "G", "\x1b[36m", "C", "\x1b[m", ".")
	for text, want := range map[string]string{
		"diff a\n--- a\n@@ 1\n--- x\n+++ y\n diff\ndiff b\n+++ b\n": "Bdiff a.\nB--- a.\nC@@ 1.\nR--- x.\nG+++ y.\n diff\nBdiff b.\nB+++ b.\n",
		" c++ | 3 ++-\n 1 deletion(-)\n":                            " c++ | 3 G++R-.\n 1 deletion(-)\n",
	} {
		for cut := range len(text) {
			var got strings.Builder
			p := &painter{to: &got, stat: text[0] == ' '}
			_, _ = p.Write([]byte(text[:cut]))
			_, _ = p.Write([]byte(text[cut:]))
			if names.Replace(got.String()) != want {
				t.Errorf("cut at %d: %q", cut, &got)
			}
		}
	}
}
