// Package checklog shows the output of a task's check, and follows it while the check runs.
package checklog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/app"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// tailBytes is how much of a log's end is shown.
const tailBytes = 256 << 10

type checkLog struct {
	app  *app.App
	host view.Host
	task task.Task
	path string // kept when the task lands, and so no longer names it
	size int64
	text string
	err  error

	rows      []string // text, wrapped to width
	width     int
	scroll    view.Scroll
	height    int
	following bool
	search    viewkeys.Search
}

// Show opens the log of a task's latest check or, with "", that of a check that is running.
func Show(a *app.App, host view.Host, id string) error {
	where, none := score.Filter{"id": id}, fmt.Errorf("task %s has no check to show", id)
	if id == "" {
		where, none = score.Filter{"state": task.Checking}, errors.New("no check is running")
	}
	found, err := a.Score.Query(task.Table, score.Query{Where: where, Limit: 1})
	if len(found) == 0 {
		return cmp.Or(err, none)
	}
	t := task.Of(found[0].Data)
	if t.CheckLog() == "" && t.State != task.Checking {
		return none
	}
	host.Push(&checkLog{app: a, host: host, task: t, following: true})
	return nil
}

// Key binds c to the log of a task's running or last check, if it has one.
func Key(a *app.App, host view.Host, t task.Task) view.Bindings {
	if t.CheckLog() == "" && t.State != task.Checking {
		return nil
	}
	return view.Bindings{view.Bind("c", "check's log", func() { host.Fail(Show(a, host, t.ID)) })}
}

func (*checkLog) Placement() view.Placement { return view.Full }
func (v *checkLog) Hints() []view.Hint      { return v.keys().Hints() }

func (v *checkLog) keys() view.Bindings {
	owner, _ := v.app.Agents.Get(v.task.OwnerID)
	return slices.Concat(view.Motion(v.height, v.move), viewkeys.Pane(v.host, owner), v.search.Keys(v.host, v, v.keys, func() { v.width = 0 }))
}

func (v *checkLog) move(rows int) {
	v.scroll.Move(rows)
	if v.following = v.scroll.Top() >= len(v.rows)-v.height; v.following {
		v.load()
	}
}

func (v *checkLog) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		v.keys().Press(msg)
	case tea.MouseWheelMsg:
		v.move(3 * view.Wheel(msg))
	case view.Changed:
		if msg.Has(view.Records | view.JobOutput) {
			v.load()
		}
	}
	return nil
}

func (v *checkLog) load() {
	if t, exists, err := task.Get(v.app.Score, v.task.ID); exists {
		v.task = t
	} else if err == nil {
		v.task.State = "deleted"
	}
	if path := v.task.CheckLog(); path != "" && path != v.path {
		v.path, v.size = path, -1
	}
	if v.path != "" && v.following { // what is being read stays still
		v.err = v.read()
	}
}

func (v *checkLog) read() error {
	file, err := v.app.Score.OpenFile(score.Actor{Name: score.Human}, v.path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	size := file.Size()
	if size == v.size {
		return nil
	}
	data, err := io.ReadAll(io.NewSectionReader(file, max(size-tailBytes, 0), min(size, tailBytes)))
	v.size, v.text, v.width = size, plain(string(data)), 0
	return err
}

// plain is output as it would stand on a terminal, without colours, and with the last state of each progress bar.
func plain(output string) string {
	var text strings.Builder
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		text.WriteString(ansi.Strip(line[strings.LastIndexByte(line, '\r')+1:]) + "\n")
	}
	return text.String()
}

func (v *checkLog) Render(width, height int) string {
	t := v.host.Theme()
	if width != v.width {
		found := slices.DeleteFunc(slices.Collect(strings.Lines(v.text)), func(line string) bool { return !v.search.Finds(line) })
		v.rows, v.width = theme.Wrap(strings.Join(found, ""), width-2), width
	}
	if v.height = height - theme.TitleRows; v.following {
		v.scroll.Move(view.Far)
	}
	from, to := v.scroll.Window(-1, len(v.rows), v.height)
	name := theme.Line{theme.S(t.Text, v.task.Name()+"  "), t.Directory(v.task.State).Label(), theme.S(t.Muted, "  "+v.task.Why())}
	where := theme.Line{theme.S(t.Muted, v.path)}
	if !v.following {
		where = t.Press("G", "follows")
	} else if v.size > tailBytes {
		where = slices.Insert(where, 0, theme.S(t.Muted, "the end of "))
	}
	lines := t.Title("CHECK", append(v.search.Label(t), name...), where, width)
	if v.err != nil {
		lines = append(lines, theme.Line{theme.S(t.Bad, " "+v.err.Error())})
	} else if len(v.rows) == 0 && v.search.Text != "" {
		lines = append(lines, viewkeys.NoMatch(t))
	} else if len(v.rows) == 0 {
		lines = append(lines, theme.Line{theme.S(t.Muted, " The check has printed nothing.")})
	}
	for _, row := range v.rows[from:to] {
		lines = append(lines, theme.Line{theme.S(t.Text, " "+row)})
	}
	return theme.Render(theme.Clip(lines, width, height))
}
