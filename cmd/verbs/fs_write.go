package verbs

import (
	"io"

	"ragtime/cmd/command"
	"ragtime/score"
)

type fsWriteArgs struct {
	Path string `arg:"PATH" complete:"path"`
	New  bool   `flag:"new" help:"refuse if the id is taken"`
}

func init() {
	declare(command.Spec{Name: "fs write", Summary: "Save standard input as a record, or write it to an input file", Starts: true}, fsWrite)
}

func fsWrite(call *command.Call, args fsWriteArgs) error {
	data, err := io.ReadAll(io.LimitReader(call.Stdin, score.MaxFile+1))
	if err != nil {
		return err
	}
	write := call.App.Score.WriteFile
	if args.New {
		write = call.App.Score.CreateFile
	}
	return write(call.Actor, treePath(call, args.Path), data)
}
