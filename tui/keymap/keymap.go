// Package keymap says what each key does, after the prefix or without it: the command table's defaults, changed by config.yaml.
package keymap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
	"ragtime/cmd/verbs/tmux"
	"ragtime/rules/yamlfile"
	"ragtime/term/input"
)

// sendPrefix is the command that the prefix runs when it is pressed twice, unless the config says otherwise.
const sendPrefix = "send-prefix"

const tmuxCommand = "tmux"

// Binding is a key and the command line that it runs.
type Binding struct {
	Key     string
	Command *command.Command
	Words   []string
	Summary string
	Repeat  bool
	// Unless matches the programs that get a root key themselves. It may be nil.
	Unless *regexp.Regexp
}

// Keymap is one set of keys, by the names of input.KeyName. It is not changed once made.
type Keymap struct {
	Prefix   string
	Bindings []Binding
	// Root is the keys that need no prefix.
	Root []Binding
}

// Check reports the first mistake in a config's keys, with its line.
func Check(table command.Table) config.Check {
	return func(c *config.Config, file *yamlfile.File) error {
		if _, err := input.ParseKey(c.Prefix); err != nil {
			return file.Errorf([]string{"prefix"}, "prefix: %v", err)
		}
		return cmp.Or(checkKeys(table, file, "keys", c.Keys, ""), checkKeys(table, file, "root_keys", c.RootKeys, input.Canonical(c.Prefix)))
	}
}

// checkKeys is given the prefix for the keys that do without it.
func checkKeys(table command.Table, file *yamlfile.File, setting string, keys map[string]config.Binding, prefix string) error {
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		binding, err := parse(table, key, keys[key])
		switch other, taken := seen[binding.Key]; {
		case err != nil:
		case taken:
			err = fmt.Errorf("it is the same key as %q", other)
		case binding.Key == prefix:
			err = errors.New("it is the prefix")
		case prefix == "" && binding.Unless != nil:
			err = errors.New("unless is for root_keys")
		}
		if err != nil {
			return file.Errorf([]string{setting, key}, "key %q: %v", key, err)
		}
		seen[binding.Key] = key
	}
	return nil
}

// New returns the keys of a config that has passed Check.
func New(table command.Table, c *config.Config) *Keymap {
	m := &Keymap{Prefix: input.Canonical(c.Prefix)}
	for _, cmd := range table {
		for _, key := range cmd.Keys {
			m.bind(describe(cmd, input.Canonical(key.Name), key.Args))
		}
	}
	if cmd, _ := table.Find([]string{sendPrefix}); cmd != nil {
		m.bind(describe(cmd, m.Prefix, nil))
	}
	for _, key := range slices.Sorted(maps.Keys(c.Keys)) {
		if binding, err := parse(table, key, c.Keys[key]); err == nil {
			m.bind(binding)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.RootKeys)) {
		if binding, err := parse(table, key, c.RootKeys[key]); err == nil && binding.Command != nil {
			m.Root = append(m.Root, binding)
		}
	}
	return m
}

// Lookup finds what a key does after the prefix.
func (m *Keymap) Lookup(key string) (Binding, bool) { return find(m.Bindings, key) }

// LookupRoot finds what a key does by itself.
func (m *Keymap) LookupRoot(key string) (Binding, bool) { return find(m.Root, key) }

// Claims reports whether a key, pressed by itself, may be Ragtime's and not the pane's.
func (m *Keymap) Claims(key string) bool {
	_, bound := m.LookupRoot(key)
	return bound || key == m.Prefix
}

func find(bindings []Binding, key string) (Binding, bool) {
	i := slices.IndexFunc(bindings, func(b Binding) bool { return b.Key == key })
	if i < 0 {
		return Binding{}, false
	}
	return bindings[i], true
}

// KeyFor finds a key that runs a command with no arguments. The user's own come before the defaults.
func (m *Keymap) KeyFor(name string) (string, bool) {
	for _, b := range slices.Backward(m.Bindings) {
		if strings.Join(b.Words, " ") == name {
			return b.Key, true
		}
	}
	return "", false
}

// bind replaces what the key did. A binding with no command only takes that away.
func (m *Keymap) bind(binding Binding) {
	m.Bindings = slices.DeleteFunc(m.Bindings, func(b Binding) bool { return b.Key == binding.Key })
	if binding.Command != nil {
		m.Bindings = append(m.Bindings, binding)
	}
}

func parse(table command.Table, key string, given config.Binding) (Binding, error) {
	if _, err := input.ParseKey(key); err != nil {
		return Binding{}, err
	}
	if given.Run == config.Unbound {
		return Binding{Key: input.Canonical(key)}, nil
	}
	words, err := shellquote.Split(given.Run)
	if err != nil {
		return Binding{}, err
	}
	if _, err := Parse(table, words); err != nil {
		return Binding{}, err
	}
	cmd, args := table.Find(Spell(table, words))
	binding := describe(cmd, input.Canonical(key), args)
	binding.Repeat = binding.Repeat || given.Repeat
	if given.Unless != "" {
		if _, err := regexp.Compile(given.Unless); err != nil {
			return Binding{}, fmt.Errorf("unless: %w", err)
		}
		binding.Unless, err = regexp.Compile("^(?i:" + given.Unless + ")$")
	}
	return binding, err
}

// Parse reads a command line for a key or the palette.
func Parse(table command.Table, words []string) (*command.Invocation, error) {
	if len(words) == 0 {
		return nil, errors.New(`no command; write one, or "` + config.Unbound + `" to unbind the key`)
	}
	words = Spell(table, words)
	invocation, err := table.Parse(words)
	if err == nil && invocation.Name == tmuxCommand {
		_, err = tmux.Parse(words[1:])
	}
	if err == nil && invocation.Where == command.Local {
		err = fmt.Errorf("`rt %s` runs only from a shell", invocation.Name)
	}
	return invocation, err
}

// Spell puts `tmux` before a command line that starts with one of tmux's commands, unless the table can read it as its own.
func Spell(table command.Table, words []string) []string {
	if len(words) == 0 || !tmux.Knows(words[0]) {
		return words
	}
	_, notOurs := table.Parse(words)
	_, notTheirs := tmux.Parse(words)
	if cmd, _ := table.Find(words); cmd == nil || notOurs != nil && notTheirs == nil {
		return append([]string{tmuxCommand}, words...)
	}
	return words
}

// describe takes the summary and the repeating from the default key that does the same, if there is one.
func describe(cmd *command.Command, key string, args []string) Binding {
	b := Binding{Key: key, Command: cmd, Words: append(strings.Fields(cmd.Name), args...), Summary: cmd.Summary}
	b.Repeat = slices.ContainsFunc(cmd.Keys, func(k command.Key) bool { return k.Repeat })
	i := slices.IndexFunc(cmd.Keys, func(k command.Key) bool { return slices.Equal(k.Args, args) })
	switch {
	case i >= 0 && cmd.Keys[i].Summary != "":
		b.Summary = cmd.Keys[i].Summary
	case i < 0 && len(args) > 0:
		b.Summary = strings.TrimPrefix(shellquote.Join(b.Words...), tmuxCommand+" ")
	}
	return b
}
