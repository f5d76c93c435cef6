package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// User is the user's side of a launch or a set-up.
type User struct {
	// RT is the rt that hooks call. A CLI may ask for consent when it changes.
	RT string
	// Tree is where the tree is mounted.
	Tree   string
	Getenv func(string) string
}

// Launch is one start of a CLI in a pane.
type Launch struct {
	User
	Args []string // the user's, without the program
	Cwd  string
	// WorktreeOf is the project, if Cwd is in a worktree that Ragtime has made of it.
	WorktreeOf string
	// Dir is a private directory for the files of this launch.
	Dir string
	// Readable files and Writable directories are what the agent is granted of the tree.
	// They are empty without a mount.
	Readable []string
	Writable []string
	// NoMount is true if it is to reach the tree by tools.
	NoMount bool
}

// Start is what a launch comes to.
type Start struct {
	Args []string
	Env  map[string]string // to set, on top of the user's
	// NoHooks is why the CLI will run none, and the remedy.
	NoHooks string
}

// Addition is a way to give a CLI something for one launch.
type Addition struct {
	Args  []string          `yaml:"args"`
	Env   map[string]string `yaml:"env"`
	Files map[string]string `yaml:"files"` // by their paths under {{dir}}
}

// NoMount is what a launch adds while there is no mount: the server `rt mcp`, or else leave to run `rt tool`.
type NoMount struct {
	Addition `yaml:",inline"`
	MCP      bool `yaml:"mcp"` // it is the server
	// Always adds it with a mount too, for a CLI that would ask before each mv there.
	Always bool `yaml:"always"`
}

// fileNames are what a file of a launch or a set-up may have between braces.
var fileNames = []string{"rt", "command", "hooks", "script", "writable"}

// Launch adds what gives the CLI Ragtime's hooks and permissions to the user's
// arguments. None of the user's settings is lost or edited.
func (h *Harness) Launch(l Launch) (Start, error) {
	start := Start{Args: l.Args, Env: map[string]string{}}
	if !h.IsSetUp(l.User) {
		if h.AtSetup.Needed {
			start.NoHooks = h.SetupRemedy()
		}
		if err := h.add(h.AtLaunch, l, &start); err != nil {
			return start, err
		}
	}
	if l.NoMount {
		if err := h.add(h.NoMount.Addition, l, &start); err != nil {
			return start, err
		}
	}
	for _, a := range h.Flags.parse(l.Args) {
		if slices.Contains(h.Flags.Hookless, a.flag) {
			start.NoHooks = "start it again without " + a.flag
		}
	}
	for _, dir := range l.Writable {
		start.Args = h.Flags.parse(start.Args).with(values{"path": dir}.fillEach(h.Grant)...)
	}
	if launch := h.dialect().launch; launch != nil {
		err := launch(h, l, &start)
		return start, err
	}
	return start, nil
}

func (h *Harness) add(a Addition, l Launch, start *Start) error {
	dir := h.launchDir(l)
	if err := h.writeFiles(a.Files, dir, l.User, l.Writable); err != nil {
		return err
	}
	v := values{"dir": dir, "rt": l.RT}
	start.Args = h.Flags.parse(start.Args).with(v.fillEach(a.Args)...)
	for name, value := range a.Env {
		start.Env[name] = v.fill(value)
	}
	return nil
}

func (h *Harness) launchDir(l Launch) string { return filepath.Join(l.Dir, h.Program) }

func (h *Harness) writeFiles(files map[string]string, dir string, u User, writable []string) error {
	hooks := map[string][]json.RawMessage{}
	for _, native := range h.natives() {
		hooks[native] = []json.RawMessage{h.entry(u, native)}
	}
	// Check has parsed the entry, and strings always encode.
	hooksJSON, _ := json.MarshalIndent(hooks, "", "  ")
	writableJSON, _ := json.Marshal(append([]string{}, writable...))
	v := values{"rt": escape(u.RT), "command": escape(h.command(u, "hook")), "hooks": string(hooksJSON), "writable": string(writableJSON)}
	v["script"] = values{"rt": v["rt"], "name": escape(h.Name)}.fill(h.Hooks.Script)
	for name, template := range files {
		if err := saveFile(filepath.Join(dir, name), v.fill(template)); err != nil {
			return err
		}
	}
	return nil
}

// entry is the JSON that makes the CLI call rt for one of its events.
func (h *Harness) entry(u User, native string) json.RawMessage {
	return json.RawMessage(values{"command": escape(h.command(u, "hook")), "event": native}.fill(h.Hooks.Entry))
}

func (h *Harness) command(u User, verb string, more ...string) string {
	return shellquote.Join(append([]string{u.RT, verb, "--agent", h.Name}, more...)...)
}

// calls reports whether text, a command or a whole settings file, runs this verb of rt.
func (h *Harness) calls(text, verb string) bool {
	return strings.Contains(text, "rt "+verb+" --agent "+h.Name) || strings.Contains(text, "rt' "+verb+" --agent "+h.Name)
}
