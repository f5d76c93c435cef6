// Package keymap says what each key does after the prefix: the command table's defaults, changed by config.yaml.
package keymap

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/config"
	"ragtime/rules/yamlfile"
	"ragtime/term/input"
)

// sendPrefix is the command that the prefix runs when it is pressed twice, unless the config says otherwise.
const sendPrefix = "send-prefix"

// Binding is a key and the command line that it runs.
type Binding struct {
	Key     string
	Command *command.Command
	Words   []string
	Summary string
	Repeat  bool
}

// Keymap is one set of keys, by the names of input.KeyName. It is not changed once made.
type Keymap struct {
	Prefix   string
	Bindings []Binding
}

// Check reports the first mistake in a config's keys, with its line.
func Check(table command.Table) config.Check {
	return func(c *config.Config, file *yamlfile.File) error {
		if _, err := input.ParseKey(c.Prefix); err != nil {
			return file.Errorf([]string{"prefix"}, "prefix: %v", err)
		}
		seen := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(c.Keys)) {
			binding, err := parse(table, key, c.Keys[key])
			if other, taken := seen[binding.Key]; err == nil && taken {
				err = fmt.Errorf("it is the same key as %q", other)
			}
			if err != nil {
				return file.Errorf([]string{"keys", key}, "key %q: %v", key, err)
			}
			seen[binding.Key] = key
		}
		return nil
	}
}

// New returns the keys of a config that has passed Check.
func New(table command.Table, c *config.Config) *Keymap {
	m := &Keymap{Prefix: canonical(c.Prefix)}
	for _, cmd := range table {
		for _, key := range cmd.Keys {
			m.bind(describe(cmd, canonical(key.Name), key.Args))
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
	return m
}

// Lookup finds what a key does.
func (m *Keymap) Lookup(key string) (Binding, bool) {
	i := slices.IndexFunc(m.Bindings, func(b Binding) bool { return b.Key == key })
	if i < 0 {
		return Binding{}, false
	}
	return m.Bindings[i], true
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

func canonical(name string) string {
	key, _ := input.ParseKey(name)
	return input.KeyName(key)
}

func parse(table command.Table, key, line string) (Binding, error) {
	if _, err := input.ParseKey(key); err != nil {
		return Binding{}, err
	}
	if line == config.Unbound {
		return Binding{Key: canonical(key)}, nil
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return Binding{}, err
	}
	if _, err := Parse(table, words); err != nil {
		return Binding{}, err
	}
	cmd, args := table.Find(words)
	return describe(cmd, canonical(key), args), nil
}

// Parse reads a command line for a key or the palette.
func Parse(table command.Table, words []string) (*command.Invocation, error) {
	if len(words) == 0 {
		return nil, errors.New(`no command; write one, or "` + config.Unbound + `" to unbind the key`)
	}
	invocation, err := table.Parse(words)
	if err == nil && invocation.Where == command.Local {
		err = fmt.Errorf("`rt %s` runs only from a shell", invocation.Name)
	}
	return invocation, err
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
		b.Summary = shellquote.Join(b.Words...)
	}
	return b
}
