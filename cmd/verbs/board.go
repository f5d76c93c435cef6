package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "board", Summary: "Show a namespace as a board, a column a directory", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "b", Summary: "Board"}},
	}, func(call *command.Call, args boardArgs) error { return openView(call, "board", args.Namespace) })
}

type boardArgs struct {
	Namespace string `arg:"NAMESPACE" optional:"true" complete:"path"`
}
