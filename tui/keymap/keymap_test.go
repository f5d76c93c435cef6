package keymap

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
)

type directionArgs struct {
	To string `arg:"DIRECTION" choices:"left,right"`
}

type wordArgs struct {
	Words []string `arg:"WORD"`
}

func load(t *testing.T, settings string) (*Keymap, error) {
	t.Helper()
	nothing := func(*command.Call, command.NoArgs) error { return nil }
	table := command.Table{}.With(
		command.New(command.Spec{Name: sendPrefix}, nothing),
		command.New(command.Spec{Name: "detach", Keys: []command.Key{{Name: "d"}}}, nothing),
		command.New(command.Spec{Name: tmuxCommand, Verbatim: true}, func(*command.Call, wordArgs) error { return nil }),
		command.New(command.Spec{Name: "doctor", Where: command.Local}, nothing),
		command.New(command.Spec{Name: "pane resize", Keys: []command.Key{{Name: "ctrl-left", Args: []string{"left"}, Repeat: true}}},
			func(*command.Call, directionArgs) error { return nil }),
	)
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load(path, Check(table))
	if err != nil {
		return nil, err
	}
	return New(table, c), nil
}

func TestTheConfigChangesTheDefaults(t *testing.T) {
	m, err := load(t, "prefix: C-a\nkeys:\n  d: none\n  M-q: detach\n  L: pane resize right\n")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"d": "", "ctrl-b": "", "ctrl-a": sendPrefix, "alt-q": "detach", "L": "pane resize right", "ctrl-left": "pane resize left",
	} {
		if got, _ := m.Lookup(key); strings.Join(got.Words, " ") != want || got.Repeat != strings.HasPrefix(want, "pane") {
			t.Errorf("%s is %+v, want %q", key, got, want)
		}
	}
}

func TestThePrefixTwiceCanBeRebound(t *testing.T) {
	m, err := load(t, "prefix: ctrl-a\nkeys:\n  ctrl-a: detach\n  a: send-prefix\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Describe("detach") + ", " + m.Describe(sendPrefix); got != "ctrl-a ctrl-a d, ctrl-a a" {
		t.Errorf("got %s", got)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for settings, want := range map[string]string{
		"prefix: hyper-hyper":                             `:1.*prefix`,
		"keys:\n  x: detatch":                             `:2.*did you mean "detach"`,
		"keys:\n  x: pane resize sideways":                `:2.*sideways`,
		"keys:\n  x: splitw -Q":                           `:2.*split-window -Q is not supported`,
		"root_keys:\n  C-b: detach":                       `:2.*it is the prefix`,
		"root_keys:\n  f1: {run: detach, unless: 'a)(b'}": `:2.*unless`,
		"root_keys:\n  f1: {run: detach, unles: vim}":     `:2.*unles`,
		"keys:\n  x: {run: detach, unless: vim}":          `:2.*for root_keys`,
		"keys:\n  x: doctor":                              `:2.*only from a shell`,
		"keys:\n  x: ''":                                  `:2.*no command`,
		"keys:\n  x: detach 'open":                        `:2.*quote`,
		"keys:\n  C-x: detach\n  ctrl-x: detach":          `:3.*same key as "C-x"`,
	} {
		if _, err := load(t, settings); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want /%s/", settings, err, want)
		}
	}
}
