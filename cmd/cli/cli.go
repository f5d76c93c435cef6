// Package cli turns the command table into rt's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
	"ragtime/term"
)

// groups describes the first words that are not commands by themselves.
var groups = map[string]string{
	"pane":   "Split, focus, move, resize, name and close panes",
	"window": "Make, list, choose, move, name, lay out and close windows",
	"fs":     "Use the tree without the mount",
	"rules":  "List, check and test rules",
	"task":   "Add, import, list, edit and move tasks",
}

// Main runs one command line and returns the exit code.
func Main(table command.Table, args []string) int {
	code, message := command.Outcome(run(table, args))
	if message != "" {
		fmt.Fprintln(os.Stderr, "rt:", term.SafeText(message))
	}
	return code
}

func run(table command.Table, args []string) error {
	if host, rest, given := cutHost(args); given {
		return runOnHost(host, rest)
	}
	root := Tree(slices.DeleteFunc(slices.Clone(table), unrelatedTo(table, args)), table)
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	}
	if err := unknownTopic(root, table, args); err != nil {
		return err
	}
	root.SetArgs(keepVerbatim(table, args))
	return root.Execute()
}

// keepVerbatim ends rt's own flags after the name of a Verbatim command, unless its help is asked for.
func keepVerbatim(table command.Table, args []string) []string {
	c, rest := table.Find(afterHome(args))
	if c == nil || !c.Verbatim || slices.Equal(rest, []string{"--help"}) {
		return args
	}
	return slices.Insert(slices.Clone(args), len(args)-len(rest), "--")
}

// afterHome leaves out the one flag that may come before a command's name.
func afterHome(args []string) []string {
	if len(args) > 1 && args[0] == "--home" {
		return args[2:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "--home=") {
		return args[1:]
	}
	return args
}

// unrelatedTo spares a call that names its command the building of all the others, but for its subcommands.
func unrelatedTo(table command.Table, args []string) func(*command.Command) bool {
	called, _ := table.Find(afterHome(args))
	return func(c *command.Command) bool {
		return called != nil && called.Where != command.UI && c != called && !strings.HasPrefix(c.Name, called.Name+" ")
	}
}

// Tree builds the cobra commands for the given part of a table.
func Tree(part, table command.Table) *cobra.Command {
	root := &cobra.Command{Use: "rt", SilenceErrors: true, SilenceUsage: true, DisableAutoGenTag: true}
	root.PersistentFlags().String("home", "", "use the server in this `folder`, not $RAGTIME_HOME or ~/.ragtime")
	root.Flags().Var(hostFlag{}, "host", "run the command, or the UI, on the ssh destination `NAME[:DIR]`; it comes before the command")
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if strings.HasSuffix(err.Error(), "flag: --host") {
			err = errHostComesFirst
		}
		return command.Usagef("%v\nSee `%s --help`.", err, c.CommandPath())
	})
	addHelp(root, table)
	nodes := map[string]*cobra.Command{"": root}
	var node func(name string) *cobra.Command
	node = func(name string) *cobra.Command {
		if nodes[name] == nil {
			split := strings.LastIndex(name, " ")
			nodes[name] = &cobra.Command{Use: name[split+1:], Short: groups[name], Args: cobra.ArbitraryArgs, RunE: needSubcommand(table)}
			node(name[:max(split, 0)]).AddCommand(nodes[name])
		}
		return nodes[name]
	}
	for _, c := range part {
		if c.Where != command.UI {
			describe(node(c.Name), c.Prepare(), table)
		}
	}
	return root
}

func describe(node *cobra.Command, inv *command.Invocation, table command.Table) {
	node.Use = node.Name() + strings.TrimPrefix(inv.Usage(), inv.Name)
	node.Short, node.Hidden, node.Args = inv.Summary, inv.Hidden, cobra.ArbitraryArgs
	node.Long = strings.TrimSpace(inv.Summary + ".\n\n" + inv.Details())
	node.Flags().AddFlagSet(inv.Flags)
	addCompletion(node, inv)
	node.RunE = func(node *cobra.Command, args []string) error {
		if len(args) > 0 && node.HasSubCommands() && len(inv.Positionals()) == 0 {
			return needSubcommand(table)(node, args)
		}
		if err := inv.SetArgs(args); err != nil {
			return err
		}
		h, err := homeOf(node)
		if err != nil {
			return err
		}
		if inv.Where == command.Local {
			cwd, _ := os.Getwd()
			return inv.Run(&command.Call{
				Context: context.Background(), Home: h, Commands: table,
				Caller: command.Caller{Cwd: cwd, Env: os.Environ()},
				Stdin:  os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
			})
		}
		return withWayOn(h, client.Run(context.Background(), h, client.Request{
			Words: words(inv, args), Start: inv.Starts, Waits: inv.Waits(), Timeout: inv.Timeout(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		}))
	}
}

// withWayOn says what to do if the server cannot read a command line that this rt could, and so is another version.
func withWayOn(h home.Home, err error) error {
	if exit, ok := errors.AsType[*command.Exit](err); ok && strings.Contains(exit.Message, "(says the running server, rt ") {
		wayOn := "`rt restart` moves it to this version, and ends no pane"
		if _, kept := h.Keeper(); !kept {
			wayOn = app.Unkept
		}
		exit.Message += fmt.Sprintf("\nThis rt is %s; %s.", app.Version(), wayOn)
	}
	return err
}

func homeOf(node *cobra.Command) (home.Home, error) {
	return home.Find(node.Root().PersistentFlags().Lookup("home").Value.String())
}

// words spells the parsed command line for the server.
func words(inv *command.Invocation, args []string) []string {
	line := strings.Fields(cmp.Or(inv.Name, "attach")) // a flag of plain rt's would be taken for a name
	inv.Flags.VisitAll(func(flag *pflag.Flag) {
		for _, value := range command.Given(flag) {
			line = append(line, "--"+flag.Name+"="+value)
		}
	})
	if len(args) > 0 {
		line = append(append(line, "--"), args...)
	}
	return line
}

func needSubcommand(table command.Table) func(*cobra.Command, []string) error {
	return func(node *cobra.Command, args []string) error {
		if len(args) == 0 {
			return command.Usagef("a command is missing\n\n%s", node.UsageString())
		}
		typed := slices.Concat(strings.Fields(node.CommandPath())[1:], args)
		if c, _ := table.Find(typed); c != nil && c.Where == command.UI {
			return command.Usagef("%q acts on the screen: attach with `rt`, press the prefix and `:`, and type it there", c.Name)
		}
		return command.Usagef("%v\nSee `%s --help`.", table.Unknown(typed), node.CommandPath())
	}
}
