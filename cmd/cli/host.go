package cli

import (
	"errors"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/remote"
)

// cutHost takes --host out of the flags before a command's name. All else is for the far rt to read, which may know other commands.
func cutHost(args []string) (host string, rest []string, given bool) {
	after := afterHome(args)
	before := args[:len(args)-len(after)]
	if len(after) > 1 && after[0] == "--host" {
		return after[1], slices.Concat(before, after[2:]), true
	} else if len(after) > 0 {
		host, given = strings.CutPrefix(after[0], "--host=")
		return host, slices.Concat(before, after[1:]), given
	}
	return "", args, false
}

func runOnHost(name string, args []string) error {
	host, err := remote.ParseHost(name)
	if err != nil {
		return err
	}
	// With no command, rt shows the UI.
	var again []string
	for i, arg := range args {
		if arg == "--" {
			break
		} else if arg == "--home" || strings.HasPrefix(arg, "--home=") {
			again = args[i : len(args)-len(afterHome(args[i:]))]
		}
	}
	return remote.Call{Host: host, Args: args, Again: again, Version: app.Version()}.Run()
}

var errHostComesFirst = errors.New("--host comes before the command, as in `rt --host NAME ls`")

// hostFlag puts --host in the help. Where it is in its place, cutHost has taken it.
type hostFlag struct{}

func (hostFlag) String() string   { return "" }
func (hostFlag) Type() string     { return "string" }
func (hostFlag) Set(string) error { return errHostComesFirst }
