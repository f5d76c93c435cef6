package harness

import (
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Host is the user's side of a launch or a set-up.
type Host struct {
	// RT is the rt that hooks call. A CLI may ask for consent when it changes.
	RT     string
	Getenv func(string) string
}

// Launch is one start of a CLI in a pane.
type Launch struct {
	Host
	Args []string // the user's, without the program
	Cwd  string
	// Scratch is a private directory for the files of this launch.
	Scratch string
	// Readable files and Writable directories are what the agent is granted of the tree.
	// They are empty without a mount.
	Readable []string
	Writable []string
}

// Launch returns the user's arguments with those that give the CLI Ragtime's
// hooks and permissions. None of the user's settings is lost or edited.
func (h *Harness) Launch(l Launch) ([]string, error) {
	if h.launch == nil {
		return l.Args, nil
	}
	return h.launch(h, l)
}

// dir returns a CLI's settings directory: what the variable says, or the usual one.
func (o Host) dir(variable, usual string) string {
	if dir := o.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(o.Getenv("HOME"), usual)
}

func (h *Harness) command(o Host, verb string, more ...string) string {
	return shellquote.Join(append([]string{o.RT, verb, "--agent", h.Name}, more...)...)
}

// calls reports whether text, a command or a whole settings file, runs this verb of rt.
func (h *Harness) calls(text, verb string) bool {
	return strings.Contains(text, "rt "+verb+" --agent "+h.Name) || strings.Contains(text, "rt' "+verb+" --agent "+h.Name)
}

// hookGroup is an entry under "hooks" in the CLIs' settings.
type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type          string `json:"type"`
	Command       string `json:"command"`
	Timeout       int    `json:"timeout,omitempty"`
	AsyncRewake   bool   `json:"asyncRewake,omitempty"`
	RewakeMessage string `json:"rewakeMessage,omitempty"`
	RewakeSummary string `json:"rewakeSummary,omitempty"`
}

func (h *Harness) hookGroup(o Host) hookGroup {
	return hookGroup{Hooks: []hookCommand{{Type: "command", Command: h.command(o, "hook")}}}
}
