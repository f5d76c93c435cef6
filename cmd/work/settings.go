package work

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"ragtime/score"
)

// Settings are a team file's `land:`. They say where and how finished work lands.
type Settings struct {
	Branch   string `yaml:"branch"`
	Review   bool   `yaml:"review"`
	Hold     Hold   `yaml:"hold" loose:"bool"`
	Parallel *int   `yaml:"parallel"` // nil means 1

	Check    string        `yaml:"check" loose:"script"`
	Setup    string        `yaml:"setup" loose:"script"` // by default, that of the first member with one
	Timeout  time.Duration `yaml:"timeout"`
	Keep     []string      `yaml:"keep"`
	Writable []string      `yaml:"writable"`
	Readable []string      `yaml:"readable"`
	Confine  *bool         `yaml:"confine"` // nil means true

	Via       Via      `yaml:"via"`
	Remote    string   `yaml:"remote"`
	Draft     bool     `yaml:"draft"`
	AutoMerge bool     `yaml:"auto_merge"`
	ListenTo  []string `yaml:"listen_to"`
}

// Via is the last step of a landing.
type Via string

// The ways to land. The empty one is ViaLocal.
const (
	ViaLocal Via = "local"
	ViaPush  Via = "push"
	ViaPR    Via = "pr"
)

// Hold says which risky work waits for the human. In the file it is a list of paths, or false.
type Hold struct {
	Off   bool
	Paths []string
}

// UnmarshalYAML reads either form.
func (h *Hold) UnmarshalYAML(unmarshal func(any) error) error {
	var on bool
	if unmarshal(&on) == nil {
		h.Off = !on
		return nil
	}
	return unmarshal(&h.Paths)
}

// Mistake returns what is wrong with the settings, and under which key. The key gives the error its line.
func (s Settings) Mistake() (key, cause string) {
	if strings.HasPrefix(s.Branch, taskBranches) {
		return "branch", "the branches under " + taskBranches + " are the tasks' own: choose another"
	}
	for _, mistake := range []func() (string, string){s.queueMistake, s.checkMistake, s.forgeMistake} {
		if key, cause = mistake(); cause != "" {
			break
		}
	}
	return key, cause
}

// ScriptMistake has sh read a script, and run none of it.
func ScriptMistake(script string) string {
	if script == "" {
		return ""
	}
	out, err := exec.Command("/bin/sh", "-nc", script).CombinedOutput()
	if err == nil {
		return ""
	}
	first, _, _ := strings.Cut(cmp.Or(string(out), err.Error()), "\n")
	return "sh cannot read this script: " + first
}

// TargetBranch is the branch that work lands on. from is the one that it started from, or "" for a task's.
func (s Settings) TargetBranch(from string) string { return cmp.Or(s.Branch, from, DefaultTarget) }

// Upstream reports whether the target is a remote's branch.
func (s Settings) Upstream() bool { return s.Via == ViaPush || s.Via == ViaPR }

// forRules returns the settings that rules have a use for, under the file's keys. One that is not set is absent.
func (s Settings) forRules() score.Object {
	fields := score.Object{"review": s.Review, "draft": s.Draft, "auto_merge": s.AutoMerge, "listen_to": anyOf(s.ListenTo), "hold": anyOf(s.Hold.Paths)}
	if s.Hold.Off {
		fields["hold"] = false
	}
	for key, value := range map[string]string{"branch": s.Branch, "check": s.Check, "setup": s.Setup, "via": string(s.Via), "remote": s.Remote} {
		if value != "" {
			fields[key] = value
		}
	}
	if s.Parallel != nil {
		fields["parallel"] = json.Number(strconv.Itoa(*s.Parallel))
	}
	if s.Timeout != 0 {
		fields["timeout"] = s.Timeout.String()
	}
	return fields
}

// anyOf is a list as a record holds it.
func anyOf(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
