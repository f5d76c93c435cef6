package tmuxconf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/verbs"
	"ragtime/cmd/verbs/tmux/tmuxconf"
)

// carry returns config.yaml as it is afterwards, and the lines that were left out.
func carry(t *testing.T, conf, settings string) (after, leftOut string, err error) {
	t.Helper()
	from, to := filepath.Join(t.TempDir(), "tmux.conf"), filepath.Join(t.TempDir(), "config.yaml")
	for path, text := range map[string]string{from: conf, to: settings} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := tmuxconf.Read(from, verbs.Table(), func(string) string { return "/home" })
	if err == nil {
		err = c.Save(to)
		for _, left := range c.LeftOut {
			leftOut += fmt.Sprintf("%d %s\n", left.From.Line, left.Why)
		}
	}
	data, _ := os.ReadFile(to)
	return string(data), leftOut, err
}

const carried = `prefix: ctrl-a
mouse: true
scrollback: 50000
copy_keys: vi
tmux:
  base_index: 1
keys:
  ctrl-a: send-prefix
  '"': none
  '|': "split-window -h -c '#{pane_current_path}'"
  '-': splitw -v
  H: {run: resize-pane -L 5, repeat: true}
  b: "set synchronize-panes ';' display 'typing into all'"
  X: kill-pane
  ctrl-l: tmux send C-l
root_keys:
  alt-1: select-window -t 1
  ctrl-h: {run: select-pane -L, unless: 'g?(view|l?n?vim?x?|fzf)(diff)?(-wrapped)?'}
  'ctrl-\': {run: pane focus last, unless: 'g?(view|l?n?vim?x?|fzf)(diff)?(-wrapped)?'}
  shift-pgup: tmux copy-mode -u
`

const leftOut = `9 Ragtime does this without a setting
10 there is no such setting
23 "MouseDown3Pane" is no key that Ragtime can bind
24 config.yaml is read again whenever it is saved
25 Ragtime does this without a setting
30 it depends on a condition
31 it depends on a condition
32 it depends on a condition
33 only settings and keys are carried over
36 the keys of copy-mode-vi cannot be changed
`

func TestAConfIsCarriedOverHoweverItIsSaved(t *testing.T) {
	data, err := os.ReadFile("testdata/tmux.conf")
	if err != nil {
		t.Fatal(err)
	}
	conf := string(data)
	for _, conf := range []string{conf, "\ufeff" + strings.ReplaceAll(conf, "\n", "\r\n"), strings.TrimSpace(conf)} {
		for _, settings := range []string{"", carried} { // a second time changes nothing
			after, left, err := carry(t, conf, settings)
			if diff := cmp.Diff(carried+leftOut, after+left); diff != "" || err != nil {
				t.Fatal(err, diff)
			}
		}
	}
}

func TestWhatTheConfigHasStays(t *testing.T) {
	const conf = "set -g prefix C-a\nbind h last-pane\nbind C-x detach\n"
	for before, want := range map[string]string{
		"# mine\nprefix: C-s\nkeys: # these\n    # first\n    C-x: help\ntheme: dark": "# mine\nprefix: C-s\nkeys: # these\n    h: pane focus last\n    # first\n    C-x: help\ntheme: dark\n" +
			"1 config.yaml has prefix: ctrl-s, which stays\n3 config.yaml has ctrl-x: help, which stays\n",
		"keys: {}  # none\r\nprefix: ctrl-a\r\n": "keys:  # none\r\n  h: pane focus last\r\n  ctrl-x: detach\r\nprefix: ctrl-a\r\n",
		"keys: {Q: detach}\n":                    "keys: {h: pane focus last, ctrl-x: detach, Q: detach}\nprefix: ctrl-a\n",
	} {
		if after, left, err := carry(t, conf, before); after+left != want || err != nil {
			t.Errorf("got %q (%v); want %q", after+left, err, want)
		}
	}
}

func TestAMistakeInEitherFileChangesNothing(t *testing.T) {
	for _, c := range []struct{ conf, settings, want string }{
		{"set -g mouse on\nbind x 'kill-pane\n", "theme: dark\n", "tmux.conf:2: a ' is not closed"},
		{"set -g mouse on\n", "theem: dark\n", "config.yaml:1:"},
		{"set -g mouse on\n", "{theme: dark}\n", "nothing was changed"},
	} {
		if after, _, err := carry(t, c.conf, c.settings); err == nil || !strings.Contains(err.Error(), c.want) || after != c.settings {
			t.Errorf("got %q and %v; want it unchanged, and %q", after, err, c.want)
		}
	}
}
