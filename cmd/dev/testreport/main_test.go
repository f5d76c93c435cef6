package main

import (
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	const (
		passed  = `{"Action":"output","Test":"A","Output":"noise\n"}{"Action":"pass","Test":"A"}`
		skipped = `{"Action":"output","Test":"B","Output":"missing: vim\n"}{"Action":"skip","Test":"B"}`
	)
	for _, c := range []struct {
		events     string
		strict, ok bool
		want       string
	}{
		{passed + skipped, false, true, "missing: vim\n1 passed, 0 failed, 1 skipped\n"},
		{passed + skipped, true, false, "missing: vim\n1 passed, 0 failed, 1 skipped\n"},
		{passed + `{"Action":"output","Test":"C","Output":"panic\n"}{"Action":"fail"}`, false, false, "panic\n1 passed, 0 failed, 0 skipped\n"},
		{"", false, false, "0 passed, 0 failed, 0 skipped\n"},
	} {
		var out strings.Builder
		if ok := report(strings.NewReader(c.events), &out, c.strict); ok != c.ok || out.String() != c.want {
			t.Errorf("%s: got %t with %q", c.events, ok, &out)
		}
	}
}
