// Package newagent is the form that starts an agent: rt new, with a field for each argument.
package newagent

import (
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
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
	home     home.Home
	host     view.Host
	prompt   *dialog.Area
	fields   map[int]*dialog.Field // by row
	worktree bool
	row      int

	// Of the last Render.
	rowAt  []int // for each line in the frame
	cursor image.Point
}

// Show opens the form, filled from a work.Solo in JSON.
func Show(h home.Home, host view.Host, filled string) error {
	var solo work.Solo
	if err := json.Unmarshal([]byte(filled), &solo); err != nil {
		return err
	}
	host.Push(&form{
		home: h, host: host, prompt: dialog.NewArea(solo.Prompt), worktree: solo.Worktree,
		fields: map[int]*dialog.Field{cliRow: dialog.NewField(solo.Run), nameRow: dialog.NewField(solo.Name)},
	})
	return nil
}

func (*form) Placement() view.Placement { return view.Popup }

func (f *form) Cursor() (x, y int, ok bool) { return f.cursor.X, f.cursor.Y, true }

func (f *form) Hints() []view.Hint {
	hints := []view.Hint{{Key: "enter", Does: "start"}, {Key: "tab", Does: "next"}}
	switch f.row {
	case promptRow:
		hints = append(hints, dialog.NewLine)
	case worktreeRow:
		hints = append(hints, view.Hint{Key: "space", Does: "switch"})
	}
	return append(hints, view.Hint{Key: "esc", Does: "cancel"})
}

func (f *form) Update(msg tea.Msg) tea.Cmd {
	if click, ok := msg.(tea.MouseClickMsg); ok && click.Y >= 1 && click.Y <= len(f.rowAt) {
		f.row = f.rowAt[click.Y-1]
		f.worktree = f.worktree != (f.row == worktreeRow)
	}
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case dialog.Cancels(key):
		f.host.Close(f)
	case name == "enter":
		f.start()
	case f.row == promptRow && (name == "up" || name == "down") && f.prompt.Moves(key):
	case name == "tab" || name == "down":
		f.row = (f.row + 1) % rows
	case name == "shift+tab" || name == "up":
		f.row = (f.row + rows - 1) % rows
	case f.row == promptRow:
		f.prompt.Edit(msg)
	case f.row != worktreeRow:
		f.fields[f.row].Edit(msg)
	case name == "space":
		f.worktree = !f.worktree
	}
	return nil
}

// mistake names a field, where rt new would name a flag.
func (f *form) mistake() (row int, err error) {
	switch {
	case strings.TrimSpace(f.fields[cliRow].Text()) == "":
		return cliRow, errors.New("no agent CLI is named: install one such as claude or codex, or type a command beside CLI")
	case f.worktree && project.At(f.home, f.host.Cwd()).Top == "":
		return worktreeRow, errors.New("this pane is in no git repository, so there can be no worktree: space switches it off")
	}
	return 0, nil
}

func (f *form) start() {
	if row, err := f.mistake(); err != nil {
		f.row = row
		f.host.Fail(err)
		return
	}
	words := []string{"new", "--run=" + f.fields[cliRow].Text(), "--name=" + f.fields[nameRow].Text()}
	if !f.worktree {
		words = append(words, "--no-worktree")
	}
	f.host.Close(f)
	f.host.Fail(f.host.Run(append(words, "--", f.prompt.Text())...))
}

func (f *form) Render(width, height int) string {
	t := f.host.Theme()
	width = min(width-min(width/10, 8), widest)
	var lines []theme.Line
	f.rowAt = nil
	for row, label := range labels {
		value, cursor := f.value(t, row, width-4-labelWidth, height-4-rows)
		style := t.Muted
		if row == f.row {
			style, f.cursor = t.Key, cursor.Add(image.Pt(2+labelWidth, 1+len(lines)))
		}
		for _, line := range value {
			lines, f.rowAt = append(lines, append(theme.Line{theme.S(style, label)}.Fit(labelWidth), line...)), append(f.rowAt, row)
			label = ""
		}
	}
	return theme.Render(t.Frame("New agent", lines, width))
}

// value draws what a row holds or, if that is nothing, what it is for.
func (f *form) value(t *theme.Theme, row, width, height int) (lines []theme.Line, cursor image.Point) {
	texts, unfilled := make([]string, 1), ""
	switch row {
	case promptRow:
		texts, cursor.X, cursor.Y = f.prompt.Visible(width, height)
		unfilled = "what the agent should do"
	case cliRow:
		texts[0], cursor.X = f.fields[row].Visible(width)
		unfilled = "a command, such as claude or codex"
	case nameRow:
		texts[0], cursor.X = f.fields[row].Visible(width)
		unfilled = cmp.Or(work.NameFor(f.prompt.Text()), "made from the prompt")
	case worktreeRow:
		box, means := "[ ] ", "it works right here, in your files"
		if f.worktree {
			box, means = "[x] ", "it gets a folder and a branch of its own"
		}
		return []theme.Line{{theme.S(t.Text, box), theme.S(t.Muted, means)}}, image.Pt(1, 0)
	}
	if len(texts) == 1 && texts[0] == "" {
		return []theme.Line{{theme.S(t.Muted, unfilled)}}, cursor
	}
	for _, text := range texts {
		lines = append(lines, theme.Line{theme.S(t.Text, text)})
	}
	return lines, cursor
}
