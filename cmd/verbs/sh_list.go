package verbs

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/term"
)

type shListRow struct {
	Name    string      `json:"name"`
	ShellID string      `json:"shell_id"`
	PID     int         `json:"pid"`
	State   agent.State `json:"state"`
	Command string      `json:"command"`
	Cwd     string      `json:"cwd"`
	Task    string      `json:"task"`
	CostUSD *float64    `json:"cost_usd,omitempty"`
	// Until is when a usage limit ends.
	Until    time.Time `json:"until,omitzero"`
	Replaced bool      `json:"replaced,omitempty"`
	ExitCode *int      `json:"exit_code,omitempty"`
	// Restored marks a pane that has exited only because its server did.
	Restored bool `json:"restored,omitempty"`
}

type shListArgs struct {
	command.Query
	All bool `flag:"all" help:"also list the sessions whose names have been used again"`
}

func init() {
	declare(command.Spec{
		Name: "sh list", Summary: "List the sessions, oldest first", Repeats: true,
		Help: "Sessions that have exited are listed until `rt sh kill --forget`, or until retention ends.\n" +
			"One whose name has been used again goes by its shell id.",
	}, shList)
}

func shList(call *command.Call, args shListArgs) error {
	var rows []shListRow
	for _, session := range call.App.Agents.All() {
		if args.All || !session.Replaced {
			rows = append(rows, shListRowOf(session, call.App.Mux.Pane(session.ShellID)))
		}
	}
	if args.JSON {
		return call.PrintJSON(rows)
	}
	if len(rows) == 0 {
		fmt.Fprintln(call.Stderr, "There are no sessions. Start one with `rt sh new`.")
		return nil
	}
	table := command.NewColumns(call.Stdout)
	fmt.Fprintln(table, "NAME\tSHELL ID\tPID\tSTATE\tTASK\tCOST\tCWD\tCOMMAND")
	for _, row := range rows {
		pid, cost, state := "-", "-", string(row.State)
		if row.CostUSD != nil {
			cost = fmt.Sprintf("$%.2f", *row.CostUSD)
		}
		if row.PID != 0 {
			pid = strconv.Itoa(row.PID)
		}
		if row.ExitCode != nil {
			state += fmt.Sprintf(" (%d)", *row.ExitCode)
		} else if row.Restored {
			state += " (restored)"
		} else if !row.Until.IsZero() {
			state += " (" + agent.LimitEnd(row.Until) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", term.SafeLine(row.Name), row.ShellID, pid, state,
			term.SafeLine(cmp.Or(row.Task, "-")), cost, term.SafeLine(row.Cwd), term.SafeLine(row.Command))
	}
	return table.Flush()
}

// shListRowOf describes a session. An outside agent has no pane.
func shListRowOf(session agent.Session, pane *mux.Pane) shListRow {
	row := shListRow{
		Name: session.Name, ShellID: session.ShellID, PID: session.PID, State: session.State,
		Command: shellquote.Join(session.Command...), Cwd: session.Cwd, Task: session.Task,
		CostUSD: session.CostUSD, Until: session.Until, Replaced: session.Replaced,
	}
	if pane != nil {
		info := pane.Info()
		row.PID, row.Cwd, row.Restored = info.PID, pane.Foreground().Dir, info.State == mux.Waiting
		if info.State == mux.Ended {
			row.ExitCode = &info.Exit.Code
		}
	}
	return row
}
