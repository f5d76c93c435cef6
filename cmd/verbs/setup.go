package verbs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ragtime/cmd/client"
	"ragtime/cmd/command"
	"ragtime/mux/harness"
)

type setupArgs struct {
	Agent  string `arg:"AGENT"`
	Remove bool   `flag:"remove" help:"take them out again"`
}

func init() {
	declare(command.Spec{
		Name: "setup", Summary: "Put Ragtime's hooks in an agent CLI's own settings", Where: command.Local,
		Help: "AGENT is one of " + strings.Join(harness.Builtin().Names(), ", ") + ". Most need this only when they are started\n" +
			"outside Ragtime; one that needs it in a pane says so as it starts. All else in the file is kept.",
	}, setup)
}

func setup(call *command.Call, args setupArgs) error {
	kind, err := harness.Builtin().ByName(args.Agent)
	if err != nil {
		return command.Usagef("%v", err)
	}
	host := harness.Host{Getenv: os.Getenv}
	if host.RT, err = lastingPath(call); err != nil {
		return err
	}
	edit, report := kind.Setup, "Added Ragtime's hooks to %s. `rt setup "+kind.Name+" --remove` takes them out.\n"
	if args.Remove {
		edit, report = kind.RemoveSetup, "Took Ragtime's hooks out of %s.\n"
	}
	file, err := edit(host)
	switch {
	case err != nil:
		return err
	case file == "":
		call.Printf("%s has none of Ragtime's hooks.\n", kind.Name)
	default:
		call.Printf(report, file)
	}
	return nil
}

// lastingPath prefers the link that the user calls rt by, since an upgrade may move what it points to.
func lastingPath(call *command.Call) (string, error) {
	if path, err := exec.LookPath(os.Args[0]); err == nil && filepath.IsAbs(path) && path != client.HookHome(call.Home).Program() {
		return path, nil
	}
	return os.Executable()
}
