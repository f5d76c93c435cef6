package cli

import (
	"strings"
	"testing"
)

func TestAfterACutTheUIIsOfTheSameServerAndAsReadOnly(t *testing.T) {
	for line, want := range map[string]string{
		"":                               "",
		"-r":                             "-r",
		"--home /h sh attach w -r":       "--home /h -r",
		"attach --read-only --home=/h":   "--read-only --home=/h",
		"sh -- ls -r --home /not-for-rt": "",
	} {
		if got := strings.Join(reattach(strings.Fields(line)), " "); got != want {
			t.Errorf("after rt %s: got %q, want %q", line, got, want)
		}
	}
}
