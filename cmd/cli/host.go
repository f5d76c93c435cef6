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
	return remote.Call{Host: host, Args: args, Again: reattach(args), Version: app.Version()}.Run()
}

// reattach is the line that shows the UI once more: of the same server, and only to watch if args asked for that.
func reattach(args []string) (again []string) {
	for i, arg := range args {
		switch flag, _, _ := strings.Cut(arg, "="); flag {
		case "--":
			return again
		case "--home":
			again = append(again, args[i:len(args)-len(afterHome(args[i:]))]...)
		case "-r", "--read-only":
			again = append(again, arg)
		}
	}
	return again
}

var errHostComesFirst = errors.New("--host comes before the command, as in `rt --host NAME ls`")

// hostFlag puts --host in the help. Where it is in its place, cutHost has taken it.
type hostFlag struct{}

func (hostFlag) String() string   { return "" }
func (hostFlag) Type() string     { return "string" }
func (hostFlag) Set(string) error { return errHostComesFirst }
