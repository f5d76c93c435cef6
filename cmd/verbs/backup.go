package verbs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
)

type backupArgs struct {
	File string `arg:"FILE" complete:"file"`
}

func init() {
	declare(command.Spec{
		Name: "backup", Summary: "Copy the database to a file, without stopping anything", Starts: true,
		Help: "The copy has the records, their history, waiting mail and the panes to restore. Only you can read it, " +
			"and it replaces FILE whole or not at all. To restore it: rt stop, remove ragtime.db* from the home, and copy FILE to ragtime.db there.",
	}, backup)
}

func backup(call *command.Call, args backupArgs) error {
	if args.File == "-" {
		return command.Usagef("a backup cannot go to standard output: name a file")
	}
	named := call.Caller.Abs(args.File)
	file, err := project.Locate(call.Home.Mount(), named)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = project.Locate(call.Home.Mount(), filepath.Dir(named))
		file = filepath.Join(file, filepath.Base(named))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", named, err)
	}
	return call.App.Score.Backup(call.Context, file)
}
