package verbs

import (
	"io"
	"os"

	"ragtime/cmd/command"
)

type fsCatArgs struct {
	Paths []string `arg:"PATH" complete:"path"`
}

func init() {
	declare(command.Spec{Name: "fs cat", Summary: "Print files of the tree", Starts: true, Repeats: true}, fsCat)
}

func fsCat(call *command.Call, args fsCatArgs) error {
	for _, arg := range args.Paths {
		file, err := call.App.Score.OpenFile(call.Actor, treePath(call, arg), os.O_RDONLY)
		if err != nil {
			return err
		}
		_, err = io.Copy(call.Stdout, io.NewSectionReader(file, 0, file.Size()))
		file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
