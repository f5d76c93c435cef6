package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ragtime/cmd/command"
)

// sections order the first words of commands by use. One that is in none is listed last.
var sections = []struct{ title, names string }{
	{"Every day", "new ls review land report needs answer send diff discard"},
	{"A team", "init trust up down task log undo"},
	{"Panes and windows", "attach overview sh pane window popup tmux"},
	{"Files and rules", "fs mount umount rules tool mcp"},
	{"The server", "status start restart stop backup"},
	{"Setting up", "demo doctor setup moved-from completion version help"},
}

// addHelp groups the root's list of commands, and makes help on something that does not exist an error.
func addHelp(root *cobra.Command, table command.Table) {
	plain := root.UsageFunc()
	root.SetUsageFunc(func(node *cobra.Command) error {
		if node != root {
			return plain(node)
		}
		_, err := fmt.Fprint(root.OutOrStderr(), rootUsage(root))
		return err
	})
	root.SetHelpCommand(&cobra.Command{
		Use: "help [COMMAND]", Short: "Say what a command does, and list its flags",
		RunE: func(_ *cobra.Command, topic []string) error {
			node, rest, _ := root.Find(topic) // what it cannot find is in rest
			if len(rest) > 0 && node.HasSubCommands() {
				return needSubcommand(table)(node, rest)
			}
			node.InitDefaultHelpFlag()
			return node.Help()
		},
	})
}

// unknownTopic is the error of `rt nothing --help`, which cobra would answer with the help of plain rt.
func unknownTopic(root *cobra.Command, table command.Table, args []string) error {
	args = afterHome(args)
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if at < 1 || args[at] != "--help" && args[at] != "-h" {
		return nil
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd(args...)
	node, rest, _ := root.Find(args[:at])
	if c, _ := table.Find(args[:at]); len(rest) == 0 || c != nil && c.Where != command.UI && len(c.Prepare().Positionals()) > 0 || !node.HasSubCommands() {
		return nil
	}
	return needSubcommand(table)(node, rest)
}

func rootUsage(root *cobra.Command) string {
	var text strings.Builder
	text.WriteString("Usage:\n  rt [flags] [command]\n")
	left := slices.DeleteFunc(slices.Clone(root.Commands()), func(node *cobra.Command) bool { return node.Hidden })
	row := func(node *cobra.Command) { fmt.Fprintf(&text, "  %-11s %s\n", node.Name(), node.Short) }
	for _, section := range sections {
		fmt.Fprintf(&text, "\n%s:\n", section.title)
		for name := range strings.FieldsSeq(section.names) {
			if i := slices.IndexFunc(left, func(node *cobra.Command) bool { return node.Name() == name }); i >= 0 {
				row(left[i])
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	for _, node := range left {
		row(node)
	}
	fmt.Fprintf(&text, "\nFlags:\n%s\n`rt COMMAND --help` says more about a command.\n", root.LocalFlags().FlagUsages())
	return text.String()
}
