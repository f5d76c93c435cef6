package mux

import (
	"strings"
	"testing"
)

func TestShellIDsNeverRepeat(t *testing.T) {
	seen := map[string]bool{}
	for _, first := range []uint32{0, idSpace - 50_000, 2*idSpace - 50_000} {
		for serial := first; serial < first+100_000; serial++ {
			id := shellID(serial)
			if seen[id] {
				t.Fatalf("%s comes again at %d", id, serial)
			}
			seen[id] = true
		}
	}
}

func FuzzAnyCommandGivesAValidName(f *testing.F) {
	for _, seed := range []string{"/usr/bin/claude", "", "./.x y", "--", "[", "\xff", strings.Repeat("语", 50)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if err := CheckName(commandName([]string{command}) + "-abc123"); err != nil {
			t.Error(err)
		}
	})
}

func TestOnlyAShellWithNothingToRunCountsAsOne(t *testing.T) {
	for line, want := range map[string]bool{
		"/bin/bash": true, "zsh -l": true, "bash --norc --noprofile -i": true, "bash --rcfile my.rc": true,
		"bash -c deploy": false, "bash -lc deploy": false, "sh deploy.sh": false, "fish --command=deploy": false,
		"python3": false, "ssh host": false,
	} {
		equal(t, line, isShell(strings.Fields(line)), want)
	}
}
