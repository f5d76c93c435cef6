package verbs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"ragtime/cmd/command"
	"ragtime/cmd/project"
	"ragtime/score"
	"ragtime/term"
)

type taskListArgs struct {
	State string `flag:"state" value:"STATE" complete:"state" help:"only the tasks in this directory"`
	command.Query
}

func init() {
	declare(command.Spec{Name: "task list", Summary: "List the tasks by state, oldest first", Starts: true}, taskList)
}

// taskStates are the directories under tasks/, which rules can change.
func taskStates(call *command.Call) (states []string) {
	for _, n := range call.App.Score.Namespaces() {
		if n.Root == tasksRoot {
			for _, dir := range n.Dirs {
				states = append(states, dir.Name)
			}
		}
	}
	return states
}

var errNoTasks = errors.New("no rule declares tasks/: see rt rules list")

func taskDir(call *command.Call, state string) (string, error) {
	states := taskStates(call)
	if states == nil {
		return "", errNoTasks
	}
	if !slices.Contains(states, state) {
		return "", fmt.Errorf("there is no state %q: use %s", state, strings.Join(states, ", "))
	}
	return tasksRoot + "/" + state, nil
}

func taskList(call *command.Call, args taskListArgs) error {
	states := taskStates(call)
	if args.State != "" || states == nil {
		states = []string{args.State}
	}
	var tasks []score.Object
	here := project.Of(call.Home, call.Caller.Cwd)
	table := tabwriter.NewWriter(call.Stdout, 0, 0, 2, ' ', 0)
	for _, state := range states {
		dir, err := taskDir(call, state)
		if err != nil {
			return err
		}
		records, err := call.App.Score.List(dir, score.Query{})
		if err != nil {
			return err
		}
		for _, r := range records {
			if tasks = append(tasks, r.Data); args.JSON {
				continue
			}
			if len(tasks) == 1 {
				fmt.Fprintln(table, "ID\tSTATE\tPRIORITY\tOWNER\tTITLE")
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", term.SafeLine(r.ID), state, term.SafeLine(cmp.Or(r.Data.Text("priority"), "-")),
				term.SafeLine(cmp.Or(r.Data.Text("owner"), "-")), term.SafeLine(r.Data.Text("title")+taskNote(r.Data)+taskProject(r.Data, here)))
		}
	}
	if args.JSON {
		return call.PrintJSON(tasks)
	}
	if tasks == nil && args.State != "" {
		fmt.Fprintf(call.Stderr, "There are no tasks in %s/.\n", args.State)
	} else if tasks == nil {
		fmt.Fprintln(call.Stderr, "There are no tasks. Make one with `rt task add TITLE`.")
	}
	return table.Flush()
}

// taskNote says why a task is not moving, if the rules have said.
func taskNote(task score.Object) string {
	if why := cmp.Or(task.Text("failure"), task.Text("stuck")); why != "" {
		return " (" + why + ")"
	}
	waiting, _ := task["waiting_on"].([]any)
	ids := make([]string, len(waiting))
	for i, id := range waiting {
		ids[i] = fmt.Sprint(id)
	}
	if len(ids) == 0 {
		return ""
	}
	return " (waiting on " + strings.Join(ids, ", ") + ")"
}

// taskProject marks a task that the team here will never be handed.
func taskProject(task score.Object, here string) string {
	if its := task.Text("project"); its != "" && its != here {
		return " [project " + its + "]"
	}
	return ""
}
