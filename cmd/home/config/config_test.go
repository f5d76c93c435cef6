package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/rules/yamlfile"
)

func acceptAll(*Config, *yamlfile.File) error { return nil }

func save(t *testing.T, path, text string) {
	t.Helper()
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestAbsentKeysKeepTheirDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	save(t, path, "shell: zsh -l\nretention:\n  output_mb: 2\n")
	c, err := Load(path, acceptAll)
	rig.Check(t, err)
	want := Default().Retention
	want.OutputMB = 2
	if c.Retention != want || c.Prefix != "ctrl-b" || !slices.Equal(c.ShellArgv(), []string{"zsh", "-l"}) {
		t.Errorf("got %+v", c)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	for text, want := range map[string]string{
		"mouse: true\ntheme: Dark":             `:2: unknown theme "Dark"; did you mean "dark"?`,
		"scrolback: 5":                         `:1: unknown key "scrolback"; did you mean "scrollback"?`,
		"\n\nscrollback: -1":                   ":3: scrollback must be from 0 to 1000000",
		"shell: zsh '":                         ":1: shell: Unterminated",
		"agents:\n  aider:\n    busy: [x]":     ":2: aider needs an empty_prompt",
		"agents:\n  a:\n    empty_prompt: '('": ":3: error parsing regexp",
	} {
		save(t, path, text)
		if _, err := Load(path, acceptAll); err == nil || !strings.Contains(err.Error(), "config.yaml"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFollowsEveryWayOfSaving(t *testing.T) {
	dir, dotfiles := t.TempDir(), t.TempDir()
	path := filepath.Join(dir, "config.yaml")
	live, stop, err := Follow(path, filepath.Join(dir, "last-good"), acceptAll)
	rig.Check(t, err)
	defer stop()
	becomes := func(how string, lines int) {
		t.Helper()
		rig.Eventually(t, how, func() bool { return live.Get().Scrollback == lines && live.Problem() == nil })
	}

	save(t, path, "scrollback: 1")
	becomes("created", 1)
	save(t, path+".tmp", "scrollback: 2")
	rig.Check(t, os.Rename(path+".tmp", path))
	becomes("replaced", 2)

	save(t, path, "scrollback: 3\ntheme: pink")
	rig.Eventually(t, "a problem", func() bool { return live.Problem() != nil })
	if got := live.Get().Scrollback; got != 2 {
		t.Errorf("a file with a mistake changed scrollback to %d", got)
	}
	next, stopNext, err := Follow(path, filepath.Join(dir, "last-good"), acceptAll)
	rig.Check(t, err)
	if stopNext(); next.Get().Scrollback != 2 || next.Problem() == nil {
		t.Errorf("the next server has a scrollback of %d, and the problem %v", next.Get().Scrollback, next.Problem())
	}

	rig.Check(t, os.Remove(path))
	becomes("removed", Default().Scrollback)
	target := filepath.Join(dotfiles, "ragtime.yaml")
	save(t, target, "scrollback: 4")
	rig.Check(t, os.Symlink(target, path))
	becomes("linked", 4)
	save(t, target, "scrollback: 5")
	becomes("edited behind the link", 5)

	save(t, filepath.Join(dir, "config.yml"), "scrollback: 6")
	rig.Eventually(t, "a misnamed file", func() bool { return live.Problem() != nil })
	rig.Check(t, os.Remove(filepath.Join(dir, "config.yml")))
	becomes("alone again", 5)
}
