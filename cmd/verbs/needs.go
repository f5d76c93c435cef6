package verbs

import (
	"cmp"
	"fmt"
	"time"

	"ragtime/cmd/command"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "needs", Summary: "List all that needs you, blocked agents first", Repeats: true, Group: workKeys,
		Help: "From its key or the palette, it is a view with a live preview.",
		Keys: []command.Key{{Name: "N", Summary: "All that needs you"}},
	}, listNeeds)
	declare(command.Spec{
		Name: "needs-you", Summary: "Go to the first thing that needs you", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "!", Summary: "Next that needs you"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openView(call, "needs-you", "") })
}

func listNeeds(call *command.Call, args command.Query) error {
	items := call.App.Attention.Items()
	switch {
	case args.JSON:
		return call.PrintJSON(items)
	case call.Client != nil:
		return openView(call, "needs", "")
	case len(items) == 0:
		fmt.Fprintln(call.Stderr, "Nothing needs you.")
		return nil
	}
	table := command.NewColumns(call.Stdout)
	fmt.Fprintln(table, "KIND\tFOR\tSESSION\tWHAT")
	for _, item := range items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", item.Kind, time.Since(item.Since).Round(time.Second), term.SafeLine(cmp.Or(item.Session, "-")), item.Text)
	}
	return table.Flush()
}
