package harness_test

import (
	"os/exec"
	"strings"
	"testing"

	"ragtime/mux/harness"
)

func TestOnlyALoneLiteralCommandHasWords(t *testing.T) {
	for command, want := range map[string]string{
		`rt tool send human 'a; b $(c) "d"'`:    `rt|tool|send|human|a; b $(c) "d"`,
		`rt tool update é.json "{\"a\": 1}"`:    `rt|tool|update|é.json|{"a": 1}`,
		"rt tool read 'it'\\''s\n.json'":        "rt|tool|read|it's\n.json",
		`rt tool list ready; id`:                "",
		`rt tool list ready && id`:              "",
		`rt tool list ready | sh`:               "",
		`rt tool list ready > ~/.profile`:       "",
		"rt tool list ready\nid":                "",
		`rt tool list "$(id)"`:                  "",
		"rt tool list \"`id`\"":                 "",
		`rt tool list <(id)`:                    "",
		`rt tool list "a\\"; id; "`:             "",
		`rt tool list \'; id; \'`:               "",
		`rt tool list $'\''; id; ''`:            "",
		`rt tool list * # a comment, or a glob`: "",
		`rt tool list 'open`:                    "",
	} {
		if got := strings.Join(harness.LiteralWords(command), "|"); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

// What passes for literal is what a real shell hands to one program.
func FuzzLiteralWords(f *testing.F) {
	f.Add(`a 'b c'"d\"e" \' é=1 ''`)
	f.Fuzz(func(t *testing.T, rest string) {
		command := `printf '%s\0' first ` + rest
		words := harness.LiteralWords(command)
		if words == nil {
			return
		}
		shell := exec.Command("/bin/sh", "-c", command)
		shell.Dir, shell.Env = t.TempDir(), []string{"PATH=/nowhere"}
		if got, err := shell.Output(); err != nil || strings.ToValidUTF8(rest, "") == rest && string(got) != strings.Join(words[2:], "\x00")+"\x00" {
			t.Errorf("the shell made %q of %q (%v), and not %q", got, rest, err, words[2:])
		}
	})
}
