package verbs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/rules"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "rules list", Summary: "List the rules in the order that they run, and why any does not", Starts: true,
	}, rulesList)
}

func rulesList(call *command.Call, args command.Query) error {
	engine := call.App.Rules
	engine.Reload()
	list := engine.List()
	if args.JSON {
		return call.PrintJSON(list)
	}
	problems := engine.Problems()
	var notes []string
	table := command.NewColumns(call.Stdout)
	fmt.Fprintln(table, "NAME\tSTATUS\tPRIORITY\tROOTS\tFROM")
	for _, r := range list {
		from := r.File
		if r.Origin == rules.BuiltIn {
			from = string(r.Origin)
		}
		roots := cmp.Or(strings.Join(r.Roots, ","), "-")
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", term.SafeLine(r.Name), r.Status, r.Priority, term.SafeLine(roots), term.SafeLine(from))
		if r.Problem != "" && !slices.Contains(problems, r.Problem) { // it awaits trust
			notes = append(notes, r.Problem)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for i, note := range slices.Concat(problems, notes) {
		if i == 0 {
			call.Printf("\n")
		}
		call.Printf("%s\n", term.SafeLine(note))
	}
	return nil
}
