// Package newagent is the form that starts an agent: rt new, with a field for each argument.
package newagent

import (
	"cmp"
	"encoding/json"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/team"
	"ragtime/tui/dialog"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// The rows, from the top.
const (
	promptRow = iota
	cliRow
	nameRow
	worktreeRow
	rows
)

const (
	widest     = 90
	labelWidth = 10
)

var labels = [rows]string{"Prompt", "CLI", "Name", "Worktree"}

type form struct {
	host     view.Host
	fields   [worktreeRow]*dialog.Field
	worktree bool
	row      int
	cursor   int
}

// Show opens the form, filled from a team.Solo in JSON.
func Show(host view.Host, filled string) error {
	var solo team.Solo
	if err := json.Unmarshal([]byte(filled), &solo); err != nil {
		return err
	}
	f := &form{host: host, worktree: solo.Worktree}
	for row, text := range []string{promptRow: solo.Prompt, cliRow: solo.Run, nameRow: solo.Name} {
		f.fields[row] = dialog.NewField(text)
	}
	host.Push(f)
	return nil
}

func (*form) Placement() view.Placement { return view.Popup }

func (f *form) Cursor() (x, y int, ok bool) { return f.cursor, 1 + f.row, true }

func (f *form) Hints() []view.Hint {
	hints := []view.Hint{{Key: "enter", Does: "start"}, {Key: "tab", Does: "next"}}
	if f.row == worktreeRow {
		hints = append(hints, view.Hint{Key: "space", Does: "switch"})
	}
	return append(hints, view.Hint{Key: "esc", Does: "cancel"})
}

func (f *form) Update(msg tea.Msg) tea.Cmd {
	if click, ok := msg.(tea.MouseClickMsg); ok && click.Y >= 1 && click.Y <= rows {
		f.row = click.Y - 1
		f.worktree = f.worktree != (f.row == worktreeRow)
	}
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c" || name == "ctrl+g":
		f.host.Close(f)
	case name == "enter":
		f.start()
	case name == "tab" || name == "down":
		f.row = (f.row + 1) % rows
	case name == "shift+tab" || name == "up":
		f.row = (f.row + rows - 1) % rows
	case f.row != worktreeRow:
		f.fields[f.row].Edit(msg)
	case name == "space":
		f.worktree = !f.worktree
	}
	return nil
}

func (f *form) start() {
	words := []string{"new", "--run=" + f.fields[cliRow].Text(), "--name=" + f.fields[nameRow].Text()}
	if !f.worktree {
		words = append(words, "--no-worktree")
	}
	f.host.Close(f)
	f.host.Fail(f.host.Run(append(words, "--", f.fields[promptRow].Text())...))
}

func (f *form) Render(width, _ int) string {
	t := f.host.Theme()
	width = min(width-min(width/10, 8), widest)
	unfilled := []string{
		promptRow: "what the agent should do",
		cliRow:    "a command, such as claude or codex",
		nameRow:   cmp.Or(team.NameFor(f.fields[promptRow].Text()), "made from the prompt"),
	}
	var lines []theme.Line
	for row, label := range labels {
		value, cursor := theme.Line{theme.S(t.Text, "[ ] "), theme.S(t.Muted, "it works right here, in your files")}, 1
		if row != worktreeRow {
			var text string
			text, cursor = f.fields[row].Visible(width - 4 - labelWidth)
			if value = (theme.Line{theme.S(t.Text, text)}); text == "" {
				value = theme.Line{theme.S(t.Muted, unfilled[row])}
			}
		} else if f.worktree {
			value = theme.Line{theme.S(t.Text, "[x] "), theme.S(t.Muted, "it gets a folder and a branch of its own")}
		}
		style := t.Muted
		if row == f.row {
			style, f.cursor = t.Key, 2+labelWidth+cursor
		}
		lines = append(lines, append(theme.Line{theme.S(style, label)}.Fit(labelWidth), value...))
	}
	return theme.Render(t.Frame("New agent", lines, width))
}
