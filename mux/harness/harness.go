// Package harness knows the agent CLIs: how to launch and resume each, what
// its hooks say and accept, and what its prompt looks like.
//
// A CLI is one file that registers a Harness.
package harness

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Harness describes one agent CLI.
type Harness struct {
	// Name is what rules see as event.agent.
	Name string
	// Program is the name of its executable.
	Program string
	// Tested is the version that the project's tests run against.
	Tested      string
	ReportsCost bool
	// NeedsSetup is true if the CLI cannot be given hooks for one launch.
	NeedsSetup bool
	// TextLimit is how many bytes of a hook's text reach the model whole.
	TextLimit int
	// MaxContinues is how often in a row a turn's end may be put off.
	MaxContinues int
	// AsksToMove is true if the CLI asks before mv, even in a directory that
	// the agent may edit.
	AsksToMove bool
	// StopsOnEsc is true if Esc also fires the hook for the end of a turn or a tool, whose answer is then lost.
	StopsOnEsc bool
	// DropsWithTool is true if text given before a tool call is lost when the user refuses the tool.
	DropsWithTool bool
	// WarmUp is how long after its first prompt and hook it still loads a resumed
	// conversation. A prompt that comes sooner is answered without that.
	WarmUp time.Duration
	// EnterDelay is how long after other keys an Enter must come to submit them.
	EnterDelay time.Duration

	hooks    []hookSpec
	answer   func(Hook, Reply) *answer
	look     func(Screen) Look
	activity func(Screen) Activity
	syntax   syntax
	launch   func(*Harness, Launch) ([]string, error)
	resume   func(flags []string, conversation string) []string
	setup    installer
	// mentionsAfter reports whether an @ after this byte of a prompt can attach a file. It is nil if none can.
	mentionsAfter func(byte) bool
}

var builtin []*Harness

func register(h *Harness) *Harness {
	builtin = append(builtin, h)
	return h
}

// Set is the CLIs that a server knows.
type Set []*Harness

// Builtin returns the CLIs that need no teaching.
func Builtin() Set { return slices.Clone(builtin) }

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
	if len(argv) == 0 {
		return nil
	}
	for _, h := range s {
		if h.Program == filepath.Base(argv[0]) && h.syntax.mode(argv[1:]) != utility {
			return h
		}
	}
	return nil
}

// Headless reports whether the command answers once and exits, with no prompt.
func (h *Harness) Headless(argv []string) bool {
	return len(argv) > 0 && h.syntax.mode(argv[1:]) == headless
}

// Resume returns the command that goes on with a conversation that argv
// started: the same flags, without the first prompt. It is nil if there is none.
func (h *Harness) Resume(argv []string, conversation string) []string {
	if h.resume == nil || len(argv) == 0 || h.Headless(argv) {
		return nil
	}
	flags := h.syntax.parse(argv[1:]).without(h.syntax.once...).flagWords()
	if conversation != "" && !strings.HasPrefix(conversation, "-") {
		flags = h.resume(flags, conversation)
	}
	return append([]string{argv[0]}, flags...)
}

// WithoutPrompt takes the conversation's first prompt out of the command that
// started it. After a flag that is not known, it would pass for that flag's value.
func (h *Harness) WithoutPrompt(argv []string, prompt string) []string {
	if n := len(argv) - 1; n > 0 && argv[n] == prompt {
		return argv[:n]
	}
	return argv
}

// IsDaemon reports whether a process that runs hooks serves many agents. Its
// parents and variables then say nothing of a hook, and only the conversation does.
func (h *Harness) IsDaemon(argv []string) bool { return slices.Contains(argv, "app-server") }

// HasHooks reports whether the CLI can tell Ragtime of its events.
func (h *Harness) HasHooks() bool { return len(h.hooks) > 0 }

// Literal escapes each @ that the CLI's prompt would take for the name of a
// file to attach, and tells the model if it did.
func (h *Harness) Literal(prompt string) string {
	if h.mentionsAfter == nil {
		return prompt
	}
	var out strings.Builder
	before := byte('\n')
	for i, c := range []byte(prompt) {
		if c == '@' && i+1 < len(prompt) && prompt[i+1] > ' ' && h.mentionsAfter(before) {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
		before = c
	}
	if out.Len() > len(prompt) {
		out.WriteString("\n[Above, \\@ stands for a plain at sign.]")
	}
	return out.String()
}
