// Package harness knows the agent CLIs: how to launch and resume each, what
// its hooks say and accept, and what its prompt looks like.
//
// A CLI is data, a Harness. Where data cannot say how to add to a CLI's own
// settings, it names a dialect, which is a file here.
package harness

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Set is the CLIs that a server knows.
type Set []*Harness

// ByName returns the CLI with this name, or an error that lists those there are.
func (s Set) ByName(name string) (*Harness, error) {
	for _, h := range s {
		if h.Name == name {
			return h, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: use one of %s", name, strings.Join(s.Names(), ", "))
}

// Names lists the CLIs.
func (s Set) Names() (names []string) {
	for _, h := range s {
		names = append(names, h.Name)
	}
	return names
}

// ByCommand returns the CLI that a command starts as an agent, or nil.
// `claude --version` starts none.
func (s Set) ByCommand(argv []string) *Harness {
	if _, argv = CutEnv(argv); len(argv) == 0 {
		return nil
	}
	for _, h := range s {
		if h.Program == filepath.Base(argv[0]) && h.Flags.mode(argv[1:]) != utility {
			return h
		}
	}
	return nil
}

const interpreter Pattern = `^(node|nodejs|bun|deno|(ba|da|z)?sh|python|ruby|perl)[\d.]*$`

// ByProcess is ByCommand for a running process, which may be an interpreter
// with the CLI as its script. It also returns the command as a user would type it.
func (s Set) ByProcess(argv []string) (*Harness, []string) {
	if len(argv) > 1 && interpreter.matches(filepath.Base(argv[0])) {
		argv = argv[1:]
		for len(argv) > 0 && strings.HasPrefix(argv[0], "-") && argv[0] != "-c" { // which is followed by a line, and not a script
			argv = argv[1:]
		}
	}
	return s.ByCommand(argv), argv
}

// HasHooks reports whether the CLI can tell Ragtime of its events.
func (h *Harness) HasHooks() bool { return len(h.Hooks.Events) > 0 }

// Literal escapes each @ that the CLI's prompt would take for the name of a
// file to attach, and tells the model if it did.
func (h *Harness) Literal(prompt string) string {
	var out strings.Builder
	before := '\n'
	for i, c := range prompt {
		if c == '@' && i+1 < len(prompt) && prompt[i+1] > ' ' && h.MentionsAfter.matches(string(before)) {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
		before = c
	}
	if out.String() != prompt {
		out.WriteString("\n[Above, \\@ stands for a plain at sign.]")
	}
	return out.String()
}

// dialect is the code that a description can name. Any part may be nil.
type dialect struct {
	// launch comes after what the description adds.
	launch func(*Harness, Launch, *Start) error
	// setUp and undoSetUp get the settings file of the description's setup, if it names one.
	setUp, undoSetUp func(*Harness, User, *settings) error
	isDaemon         func(argv []string) bool
}

func (h *Harness) dialect() dialect {
	switch h.Dialect {
	case "claude":
		return dialect{launch: claudeLaunch, setUp: claudeSetUp, undoSetUp: claudeUndoSetUp}
	case "codex":
		return dialect{launch: codexLaunch, isDaemon: codexIsDaemon}
	case "gemini":
		return dialect{launch: geminiLaunch, setUp: geminiSetUp, undoSetUp: geminiUndoSetUp}
	case "opencode":
		return dialect{launch: openCodeLaunch}
	case "qwen":
		return dialect{launch: qwenLaunch}
	}
	return dialect{}
}

// IsDaemon reports whether a process that runs hooks serves many agents. Its
// parents and variables then say nothing of a hook, and only the conversation does.
func (h *Harness) IsDaemon(argv []string) bool {
	is := h.dialect().isDaemon
	return is != nil && is(argv)
}
