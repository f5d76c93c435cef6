package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

func addCompletion(node *cobra.Command, inv *command.Invocation) {
	positionals := inv.Positionals()
	node.ValidArgsFunction = func(node *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		last := len(positionals) - 1
		if last < 0 || len(args) > last && !positionals[last].Rest {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(positionals[min(len(args), last)])(node, args, typed)
	}
	for _, p := range inv.Params {
		if !p.Positional && (p.Complete != "" || p.Choices != nil) {
			_ = node.RegisterFlagCompletionFunc(p.Name, complete(p))
		}
	}
}

func complete(p command.Param) cobra.CompletionFunc {
	return func(node *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch p.Complete {
		case "":
			return p.Choices, cobra.ShellCompDirectiveNoFileComp
		case "cli":
			return clis.Builtin().Names(), cobra.ShellCompDirectiveNoFileComp
		case "file":
			return nil, cobra.ShellCompDirectiveDefault
		case "dir":
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		names := askServer(node, p.Complete, typed)
		if len(names) == 1 && strings.HasSuffix(names[0], "/") {
			return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func askServer(node *cobra.Command, kind, typed string) []string {
	h, err := homeOf(node)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	var out strings.Builder
	if client.Run(ctx, h, client.Request{Words: []string{"names", "--", kind, typed}, Stdout: &out}) != nil {
		return nil
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}
