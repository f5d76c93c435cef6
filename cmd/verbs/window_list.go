package verbs

import (
	"strings"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/term"
)

type windowListRow struct {
	Number    int              `json:"number"`
	Name      string           `json:"name"`
	Zoomed    bool             `json:"zoomed"`
	Synced    bool             `json:"synced"`
	Bell      bool             `json:"bell"`
	Activity  bool             `json:"activity"`
	Workspace string           `json:"workspace,omitempty"`
	Focused   string           `json:"focused"`
	Panes     []windowListPane `json:"panes"`
}

type windowListPane struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Title string `json:"title"`
	Cols  int    `json:"cols"`
	Rows  int    `json:"rows"`
}

func init() {
	declare(command.Spec{Name: "window list", Summary: "List the windows and their panes"}, windowList)
}

func windowList(call *command.Call, args command.Query) error {
	var rows []windowListRow
	for _, window := range call.App.Mux.Windows() {
		rows = append(rows, windowListRowOf(window))
	}
	if args.JSON {
		return call.PrintJSON(rows)
	}
	for _, row := range rows {
		var names []string
		for _, pane := range row.Panes {
			names = append(names, pane.Name)
		}
		call.Printf("%d:%s  %s\n", row.Number, row.Name, strings.Join(names, " "))
	}
	return nil
}

func windowListRowOf(window mux.Window) windowListRow {
	row := windowListRow{
		Number: window.Number, Name: window.Name, Zoomed: window.Zoomed, Focused: window.Focused.Name(),
		Synced: window.Synced, Bell: window.Bell, Activity: window.Activity, Workspace: window.Workspace,
	}
	for _, pane := range window.Panes {
		info := pane.Info()
		entry := windowListPane{Name: info.Name, Label: info.Label(), Title: info.Title}
		pane.Read(func(e term.Emulator) { entry.Cols, entry.Rows = e.Size() })
		row.Panes = append(row.Panes, entry)
	}
	return row
}
