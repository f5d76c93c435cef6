package github

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"ragtime/term"
)

func excerptOf(log string) string {
	e := new(excerpt)
	_, _ = io.Copy(e, iotest.HalfReader(strings.NewReader(log))) // neither can fail
	return e.String()
}

func TestAnExcerptShowsTheFailureWhereverItIs(t *testing.T) {
	lines := "##[group]Run npm ci\nnpm warn: error: not this one\n##[endgroup]\n##[group]Run go test ./...\n" +
		strings.Repeat("ok  \tshop/early\t0.1s\n", 3000) + "\x1b[31m--- FAIL: TestTotal\x1b[0m\n    cart_test.go:12: got 2, want 3\r\n" +
		strings.Repeat("ok  \tshop/late\t0.1s\n", 3000) + "##[error]Process completed with exit code 1.\n" +
		"##[group]Run upload\nuploaded\nPost job cleanup.\n" + strings.Repeat("[command]git config --unset\n", 500)
	got := excerptOf("\ufeff" + strings.ReplaceAll("\n"+lines, "\n", "\n2026-01-02T03:04:05.0000000Z ")[1:])
	if !strings.HasPrefix(got, "--- FAIL: TestTotal\n    cart_test.go:12: got 2, want 3\n") || !strings.HasSuffix(got, "0.1s\n##[error]Process completed with exit code 1.") ||
		!strings.Contains(got, "\n…\n") || len(got) > longestSigns+longestEnd {
		t.Error(got)
	}
}

func TestALogWithNoErrorGivesItsEnd(t *testing.T) {
	if got := excerptOf("one\ntwo\nPost job cleanup.\nthree"); got != "one\ntwo" {
		t.Error(got)
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add("##[group]Run a\nFAIL \x1b]0;x\a\n##[error]b\n")
	f.Add("")
	f.Fuzz(func(t *testing.T, log string) {
		if got := excerptOf(strings.Repeat(log, 50)); len(got) > 12000 || got != term.SafeText(got) {
			t.Errorf("%d bytes: %q", len(got), got)
		}
	})
}
