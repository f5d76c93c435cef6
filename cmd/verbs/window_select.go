package verbs

import (
	"strconv"

	"ragtime/cmd/command"
)

type windowSelectArgs struct {
	Which string `arg:"NUMBER|next|previous|last"`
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
		Name: "window select", Summary: "Go to another window", Group: windowKeys, Where: command.UI, Keys: keys,
	}, windowSelect)
}

func windowSelect(call *command.Call, args windowSelectArgs) error {
	call.Client.CloseViews()
	viewer := call.Client.Viewer()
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
