package verbs

import (
	"os"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
	"ragtime/mux/harness"
	"ragtime/tui/keymap"
)

type setupArgs struct {
	Agent  string `arg:"AGENT" complete:"cli"`
	Remove bool   `flag:"remove" help:"take them out again"`
	Show   bool   `flag:"show" help:"only print the CLI's built-in description, which config.yaml can change"`
}

func init() {
	declare(command.Spec{
		Name: "setup", Summary: "Put Ragtime's hooks in an agent CLI's own settings", Where: command.Local,
		Help: "AGENT is a CLI that `rt doctor` lists, such as claude. Most need this only when they are started outside\n" +
			"Ragtime or by their full path; one that needs it in a pane says so. All else in its settings is kept.",
	}, setup)
}

func setup(call *command.Call, args setupArgs) error {
	if args.Show {
		text, err := clis.Source(args.Agent)
		if err != nil {
			return command.Usagef("%v", err)
		}
		_, err = call.Stdout.Write(text)
		return err
	}
	home := client.HookHome(call.Home)
	settings, err := config.Load(home.Config(), keymap.Check(call.Commands))
	if err != nil {
		return err
	}
	kind, err := settings.CLIs().ByName(args.Agent)
	if err != nil {
		return command.Usagef("%v", err)
	}
	edit, report := kind.SetUp, "Added Ragtime's hooks to %s. `rt setup "+kind.Name+" --remove` takes them out.\n"
	if args.Remove {
		edit, report = kind.UndoSetUp, "Took Ragtime's hooks out of %s.\n"
	} else if _, err := os.Stat(home.Program()); err != nil { // no server has run yet
		if err = home.Prepare(); err == nil {
			err = home.KeepProgram()
		}
		if err != nil {
			return err
		}
	}
	file, err := edit(harness.User{RT: home.Program(), Tree: home.Mount(), Getenv: os.Getenv})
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
