package verbs

import (
	"runtime"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
)

func init() {
	declare(command.Spec{Name: "version", Summary: "Print the version", Where: command.Local}, version)
}

func version(call *command.Call, args command.Query) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if args.JSON {
		return call.PrintJSON(map[string]string{"version": app.Version(), "go": runtime.Version(), "platform": platform})
	}
	call.Printf("rt %s (%s, %s)\n", app.Version(), runtime.Version(), platform)
	return nil
}
