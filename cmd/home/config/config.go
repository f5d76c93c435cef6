// Package config reads config.yaml and keeps it current.
package config

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/agents/clis"
	"ragtime/mux/harness"
	"ragtime/rules/yamlfile"
)

// Config is the user's settings. A loaded Config is never changed.
type Config struct {
	Prefix string `yaml:"prefix"`
	// Keys are pressed after the prefix, and RootKeys without it.
	Keys     map[string]Binding `yaml:"keys"`
	RootKeys map[string]Binding `yaml:"root_keys"`
	Status   Status             `yaml:"status"`
	Tmux     Tmux               `yaml:"tmux"`
	Theme    string             `yaml:"theme"` // auto, dark or light
	// Shell is a command line; empty means the caller's $SHELL.
	Shell        string                      `yaml:"shell"`
	Scrollback   int                         `yaml:"scrollback"`
	Sidebar      bool                        `yaml:"sidebar"`
	SidebarWidth int                         `yaml:"sidebar_width"` // 0 follows the terminal's width
	Mouse        bool                        `yaml:"mouse"`
	CopyKeys     string                      `yaml:"copy_keys"` // vi or emacs
	Emulator     string                      `yaml:"emulator"`  // ragtime or vt10x
	Retention    Retention                   `yaml:"retention"`
	Agents       map[string]*harness.Harness `yaml:"agents"` // by name; once loaded, each is whole
	// DefaultAgent is the command line that rt new runs; empty means an agent CLI that is installed.
	DefaultAgent string `yaml:"default_agent"`
}

// Binding is what a key does. In the file, a command line alone stands for its Run.
type Binding struct {
	Run string `yaml:"run"` // a command line, or Unbound
	// Repeat spares the prefix when the key is soon pressed again.
	Repeat bool `yaml:"repeat,omitempty"`
	// Unless is a pattern for the names of the programs that get a root key themselves.
	Unless string `yaml:"unless,omitempty"`
}

// UnmarshalYAML takes either form.
func (b *Binding) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&b.Run) == nil {
		return nil
	}
	type fields Binding
	return unmarshal((*fields)(b))
}

// Status is what the user adds to the status bar.
type Status struct {
	Clock   string        `yaml:"clock"` // a strftime format
	Host    bool          `yaml:"host"`
	Command string        `yaml:"command"` // for sh
	Every   time.Duration `yaml:"every"`   // how often Command runs
}

// Tmux is where `rt tmux` starts to count a session's windows, and where pane numbers start.
type Tmux struct {
	BaseIndex     int `yaml:"base_index"`
	PaneBaseIndex int `yaml:"pane_base_index"`
}

// MaxScrollback is the most lines that a pane can keep.
const MaxScrollback = 1_000_000

// Unbound takes the command off a key.
const Unbound = "none"

// Retention bounds everything that grows by itself.
type Retention struct {
	OutputMB       int           `yaml:"output_mb"`       // each session's output.log
	TraceMB        int           `yaml:"trace_mb"`        // each session's events.jsonl
	Changes        int           `yaml:"changes"`         // entries of history
	HistoryMB      int           `yaml:"history_mb"`      // the bodies in history
	ExitedSessions int           `yaml:"exited_sessions"` // how many stay readable
	ExitedFor      time.Duration `yaml:"exited_for"`      // and for how long
}

// Default is the settings of a home with no config.yaml.
func Default() *Config {
	return &Config{
		Prefix: "ctrl-b", Theme: "auto", Scrollback: 10_000, Sidebar: true, Mouse: true, CopyKeys: "vi", Emulator: "ragtime",
		Status: Status{Every: 15 * time.Second},
		Retention: Retention{
			OutputMB: 16, TraceMB: 8, Changes: 100_000, HistoryMB: 128, ExitedSessions: 50, ExitedFor: 7 * 24 * time.Hour,
		},
	}
}

// ShellArgv is Shell as a list of words.
func (c *Config) ShellArgv() []string {
	argv, _ := shellquote.Split(c.Shell) // Load has checked it
	return argv
}

// Check judges what this package cannot, such as key names and commands.
type Check func(*Config, *yamlfile.File) error

// Load reads the settings at path. A missing file means the defaults.
func Load(path string, check Check) (*Config, error) {
	c, _, err := load(path, check)
	return c, err
}

func load(path string, check Check) (c *Config, data []byte, err error) {
	if err := yamlfile.Misnamed(path); err != nil {
		return nil, nil, err
	}
	if data, err = yamlfile.Read(path); errors.Is(err, fs.ErrNotExist) {
		return Default(), nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	c, err = Parse(path, data, check)
	return c, data, err
}

// Parse is Load for the content of the file at path.
func Parse(path string, data []byte, check Check) (*Config, error) {
	c := Default()
	file, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	if err := file.Decode(c); err != nil {
		return nil, err
	}
	for _, check := range []Check{checkWords, checkNumbers, checkAgents, check} {
		if err := check(c, file); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func checkWords(c *Config, file *yamlfile.File) error {
	for _, choice := range []struct {
		key, value string
		known      []string
	}{
		{"theme", c.Theme, []string{"auto", "dark", "light"}},
		{"copy_keys", c.CopyKeys, []string{"vi", "emacs"}},
		{"emulator", c.Emulator, []string{"ragtime", "vt10x"}},
	} {
		if !slices.Contains(choice.known, choice.value) {
			return file.Errorf([]string{choice.key}, "unknown %s %q; %s", choice.key, choice.value, yamlfile.Hint(choice.value, choice.known))
		}
	}
	if _, err := shellquote.Split(c.Shell); err != nil {
		return file.Errorf([]string{"shell"}, "shell: %v", err)
	}
	return nil
}

func checkNumbers(c *Config, file *yamlfile.File) error {
	for _, n := range []struct {
		path               []string
		value, least, most int
	}{
		{[]string{"scrollback"}, c.Scrollback, 0, MaxScrollback},
		{[]string{"sidebar_width"}, c.SidebarWidth, 0, 100},
		{[]string{"tmux", "base_index"}, c.Tmux.BaseIndex, 0, 1},
		{[]string{"tmux", "pane_base_index"}, c.Tmux.PaneBaseIndex, 0, 1},
		{[]string{"retention", "output_mb"}, c.Retention.OutputMB, 1, 100_000},
		{[]string{"retention", "trace_mb"}, c.Retention.TraceMB, 1, 100_000},
		{[]string{"retention", "changes"}, c.Retention.Changes, 100, 100_000_000},
		{[]string{"retention", "history_mb"}, c.Retention.HistoryMB, 4, 100_000},
		{[]string{"retention", "exited_sessions"}, c.Retention.ExitedSessions, 1, 10_000},
	} {
		if n.value < n.least || n.value > n.most {
			return file.Errorf(n.path, "%s must be from %d to %d", n.path[len(n.path)-1], n.least, n.most)
		}
	}
	if c.Status.Every < time.Second {
		return file.Errorf([]string{"status", "every"}, "every must be 1s or longer")
	}
	if c.Retention.ExitedFor <= 0 {
		return file.Errorf([]string{"retention", "exited_for"}, "exited_for must be longer than zero")
	}
	return nil
}

func checkAgents(c *Config, file *yamlfile.File) (err error) {
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		if c.Agents[name], err = clis.Read(name, file, "agents", name); err != nil {
			return err
		}
	}
	return nil
}

// CLIs returns the agent CLIs: the built-in ones as the user has changed them, then the user's own.
func (c *Config) CLIs() harness.Set { return clis.With(c.Agents) }
