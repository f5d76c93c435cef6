package verbs

import (
	"strconv"

	"ragtime/cmd/command"
)

type windowSelectArgs struct {
	paneTarget
	Which string `arg:"NUMBER|next|previous|last|this"`
}

func init() {
	keys := []command.Key{
		{Name: "n", Args: []string{"next"}, Summary: "Next window"},
		{Name: "p", Args: []string{"previous"}, Summary: "Previous window"},
		{Name: "l", Args: []string{"last"}, Summary: "Last window"},
	}
	for number := 1; number <= 10; number++ {
		keys = append(keys, command.Key{
			Name: strconv.Itoa(number % 10), Args: []string{strconv.Itoa(number)}, Summary: "Window 1 to 10",
		})
	}
	declare(command.Spec{
		Name: "window select", Summary: "Go to another window", Group: windowKeys, Keys: keys,
		Help: "From a shell, it acts on the terminal that was last used, or says where the next will start.\n" +
			"`this` is the window of a pane. From a shell it takes nobody out of the workspace that they are in.",
	}, windowSelect)
}

func windowSelect(call *command.Call, args windowSelectArgs) error {
	if args.Which == "this" {
		return selectWindowOf(call, args.paneTarget)
	}
	if client, err := call.Screen(); err == nil {
		client.CloseViews()
	}
	viewer := call.Viewer()
	switch args.Which {
	case "next":
		return viewer.StepWindow(1)
	case "previous":
		return viewer.StepWindow(-1)
	case "last":
		return viewer.LastWindow()
	}
	number, err := strconv.Atoi(args.Which)
	if err != nil {
		return command.Usagef("%q is not a window; give its number, next, previous or last", args.Which)
	}
	return viewer.SelectWindow(number)
}

func selectWindowOf(call *command.Call, target paneTarget) error {
	pane, err := target.find(call)
	switch {
	case err != nil:
		return err
	case call.Client != nil:
		return call.Viewer().Show(pane)
	}
	return call.Viewer().Select(pane)
}
