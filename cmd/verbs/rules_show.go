package verbs

import (
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/rules"
	"ragtime/term"
)

type rulesShowArgs struct {
	command.Query
	Name string `arg:"RULE" complete:"rule"`
}

func init() {
	declare(command.Spec{
		Name: "rules show", Summary: "Print the source of a rule, as it runs", Starts: true,
		Help: "To change a built-in rule, save this under the home's rules/ and edit it.",
	}, rulesShow)
}

func rulesShow(call *command.Call, args rulesShowArgs) error {
	call.App.Rules.Reload()
	info, err := call.App.Rules.Find(args.Name, project.Of(call.Home, call.Caller.Cwd))
	if err != nil {
		return err
	}
	if args.JSON {
		return call.PrintJSON(struct {
			rules.Info
			Source string `json:"source"`
		}{info, info.Source})
	}
	call.Printf("%s\n", strings.TrimSuffix(term.SafeText(info.Source), "\n"))
	return nil
}
