// Package command is the table of everything that rt can do. An action is declared once; the CLI, keys,
// palette, help overlay, completion and reference pages all read it from here.
package command

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/rules/yamlfile"
)

// Where says which process runs a command.
type Where int

const (
	// Server commands run in the server, for the CLI, a key or the palette. Call.App is set.
	Server Where = iota
	// Local commands run in the calling process, and only from the CLI. Call.App is nil.
	Local
	// UI commands act on an attached client, from a key or the palette. Call.App and Call.Client are set.
	UI
)

// Spec describes a command.
type Spec struct {
	Name    string // one or two words, such as "sh new"; empty for plain `rt`
	Summary string // one line that starts with a capital and has no full stop
	Help    string // what the summary leaves out, if anything
	Group   string // heading in the key help, such as "Panes"
	Where   Where
	Starts  bool // start the server when none runs
	Hidden  bool // called by programs, so left out of help and palette; in the reference if it has Help
	// Repeats marks a command that can safely run twice, as one can that asks for its score.Receipt.
	// If the server is lost, rt sends it to the next one, and so keeps its output back until it ends.
	Repeats bool
	// Verbatim commands read their own flags: every word after the name is a positional argument.
	Verbatim bool
	Keys     []Key
}

// Key is a default binding, pressed after the prefix.
type Key struct {
	Name    string   // such as "%", "left" or "ctrl-up"
	Args    []string // passed to the command
	Repeat  bool     // pressing it again soon needs no new prefix
	Summary string   // replaces the command's summary in the key help
}

// Command is a Spec and its function.
type Command struct {
	Spec
	newInvocation func() *Invocation
}

// New declares a command. The fields of the struct A are its arguments, described by tags:
//
//	Name  string   `arg:"NAME" complete:"session"`
//	Path  string   `arg:"PATH" optional:"true"`
//	Argv  []string `arg:"CMD" optional:"true"`             // takes the rest; must come last
//	Enter bool     `flag:"enter" short:"e" help:"press Enter"`
//	Size  size     `flag:"size" value:"COLSxROWS" default:"80x24" help:"..."`
//	To    string   `arg:"DIRECTION" choices:"left,right"`
//
// A field is a string, bool, int, float64, time.Duration, []string (a flag given several times) or a
// pflag.Value. Embedded structs add their fields. `complete` is session, task, work (either), state,
// path (in the tree), rule, cli, file or dir.
func New[A any](spec Spec, run func(*Call, A) error) *Command {
	c := &Command{Spec: spec}
	c.newInvocation = func() *Invocation {
		args := new(A)
		inv := bind(c, args, func(call *Call) error { return run(call, *args) })
		inv.waits, _ = any(args).(waiter)
		return inv
	}
	return c
}

// NoArgs is the argument type of a command that takes none.
type NoArgs struct{}

// Table is a set of commands, sorted by name.
type Table []*Command

// With returns the table with more commands in it.
func (t Table) With(commands ...*Command) Table {
	return slices.SortedFunc(slices.Values(slices.Concat(t, commands)), func(a, b *Command) int {
		return cmp.Compare(a.Name, b.Name)
	})
}

// Find returns the command whose name the most leading words spell, and the words left over.
func (t Table) Find(words []string) (*Command, []string) {
	for n := min(len(words), 2); n >= min(len(words), 1); n-- {
		name := strings.Join(words[:n], " ")
		if i := slices.IndexFunc(t, func(c *Command) bool { return c.Name == name }); i >= 0 {
			return t[i], words[n:]
		}
	}
	return nil, words
}

// Parse reads a command line, such as {"sh", "kill", "lead"}. Its errors are usage errors.
func (t Table) Parse(words []string) (*Invocation, error) {
	c, rest := t.Find(words)
	if c == nil && len(words) > 0 && strings.HasPrefix(words[0], "-") { // a flag of plain rt
		c, _ = t.Find(nil)
	}
	if c == nil {
		return nil, t.Unknown(words)
	}
	invocation := c.Prepare()
	if c.Verbatim && !slices.Equal(rest[:min(len(rest), 1)], []string{"--"}) {
		return invocation, invocation.SetArgs(rest)
	}
	if err := invocation.Flags.Parse(rest); err != nil {
		return nil, Usagef("%v", err)
	}
	if invocation.Flags.NArg() > 0 && len(invocation.Positionals()) == 0 && t.hasSubcommands(c.Name) {
		return nil, t.Unknown(words)
	}
	return invocation, invocation.SetArgs(invocation.Flags.Args())
}

func (t Table) hasSubcommands(parent string) bool {
	return slices.ContainsFunc(t, func(c *Command) bool { return strings.HasPrefix(c.Name, parent+" ") })
}

// habits are what people bring from tmux, where spelling would suggest the wrong command.
var habits = map[string]string{
	"list": "ls", "sh ls": "sh list", "kill": "sh kill", "kill-server": "stop",
}

// Unknown is the error for words that name no command.
func (t Table) Unknown(words []string) error {
	var names []string
	for _, c := range t {
		if !c.Hidden && c.Name != "" {
			names = append(names, c.Name)
		}
	}
	for n := min(len(words), 2); n > 0; n-- {
		typed := strings.Join(words[:n], " ")
		nearest, _ := yamlfile.Nearest(typed, names)
		if meant := cmp.Or(habits[typed], nearest); meant != "" && meant != typed {
			return Usagef("unknown command %q; did you mean %q?", typed, meant)
		}
		if t.hasSubcommands(words[0]) { // then the second word is the wrong one
			return Usagef("unknown command %q", typed)
		}
	}
	return Usagef("unknown command %q", strings.Join(words, " "))
}
