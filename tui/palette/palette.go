// Package palette finds a command of the table by a few letters, and runs it with the arguments typed after it.
package palette

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"
	"github.com/sahilm/fuzzy"

	"ragtime/cmd/command"
	"ragtime/tui/dialog"
	"ragtime/tui/keymap"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	widest  = 100
	tallest = 14 // rows of commands
	// aboveList is the rows of the frame's top, the field and the rule.
	aboveList = 3
)

type palette struct {
	host     view.Host
	table    command.Table
	keys     *keymap.Keymap
	offered  command.Table
	field    *dialog.Field
	found    command.Table
	rows     view.List
	cursor   int
	problem  string
	listRows int
}

// Show opens the palette.
func Show(host view.Host, table command.Table, keys *keymap.Keymap) {
	p := &palette{host: host, keys: keys, table: table, field: dialog.NewField("")}
	p.offered = slices.DeleteFunc(slices.Clone(table), func(c *command.Command) bool {
		return c.Hidden || c.Name == "" || c.Where == command.Local
	})
	// What acts on the screen comes first.
	slices.SortStableFunc(p.offered, func(a, b *command.Command) int { return int(b.Where - a.Where) })
	p.filter()
	host.Push(p)
}

func (*palette) Placement() view.Placement { return view.Popup }

func (p *palette) Cursor() (x, y int, ok bool) { return p.cursor, 1, true }

func (p *palette) Hints() []view.Hint {
	return []view.Hint{{Key: "enter", Does: "run"}, {Key: "tab", Does: "complete"}, {Key: "↑↓", Does: "choose"}, {Key: "esc", Does: "close"}}
}

func (p *palette) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		p.press(msg)
	case tea.PasteMsg:
		p.edit(msg)
	case tea.MouseWheelMsg:
		p.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		if p.rows.Click(msg.Y-aboveList, len(p.found)) {
			p.run()
		}
	}
	return nil
}

func (p *palette) press(key tea.KeyPressMsg) {
	if dialog.Cancels(key) {
		p.host.Close(p)
		return
	}
	switch key.String() {
	case "up", "ctrl+p":
		p.step(-1)
	case "down", "ctrl+n":
		p.step(1)
	case "pgup":
		p.step(-p.listRows)
	case "pgdown":
		p.step(p.listRows)
	case "tab":
		p.complete()
	case "enter":
		p.run()
	default:
		p.edit(key)
	}
}

func (p *palette) step(rows int) { p.rows.Step(rows, len(p.found)) }

func (p *palette) edit(msg tea.Msg) {
	p.field.Edit(msg)
	p.filter()
}

// named is the command whose whole name the field starts with, and the words after that.
func (p *palette) named() (*command.Command, []string) {
	cmd, args := p.table.Find(keymap.Spell(p.table, strings.Fields(p.field.Text())))
	if cmd == nil || cmd.Name == "" {
		return nil, nil
	}
	return cmd, args
}

// filter lists the named command, then names that have the letters in order, then summaries that have the text.
func (p *palette) filter() {
	p.rows.Chosen, p.problem, p.found = 0, "", nil
	add := func(c *command.Command) {
		if !slices.Contains(p.found, c) {
			p.found = append(p.found, c)
		}
	}
	query := strings.ToLower(strings.TrimSpace(p.field.Text()))
	named, args := p.named()
	// "sh ki" is on its way to "sh kill", and is not "sh" with an argument.
	partial := func(c *command.Command) bool { return strings.HasPrefix(c.Name, query) }
	if named != nil && (len(args) == 0 || !slices.ContainsFunc(p.offered, partial)) {
		if add(named); len(args) > 0 {
			return
		}
	}
	names := make([]string, len(p.offered))
	for i, c := range p.offered {
		if names[i] = c.Name; partial(c) {
			add(c)
		}
	}
	for _, match := range fuzzy.Find(query, names) {
		add(p.offered[match.Index])
	}
	for _, c := range p.offered {
		if strings.Contains(strings.ToLower(c.Summary), query) {
			add(c)
		}
	}
}

// complete puts the chosen command in the field, unless it is there, and reports whether it did.
func (p *palette) complete() bool {
	if named, _ := p.named(); len(p.found) == 0 || named == p.found[p.rows.Chosen] {
		return false
	}
	p.field.Set(p.found[p.rows.Chosen].Name + " ")
	p.filter()
	return true
}

// run stays open on a mistake, so that the line can be mended.
func (p *palette) run() {
	completed := p.complete()
	words, err := shellquote.Split(p.field.Text())
	if err == nil {
		err = p.host.Run(words...)
	}
	if err == nil {
		p.host.Close(p)
	} else if !completed {
		p.problem = err.Error()
	}
}

func (p *palette) Render(width, height int) string {
	t := p.host.Theme()
	width = min(width-min(width/10, 8), widest)
	inner := width - 4
	text, cursor := p.field.Visible(inner - 2)
	p.cursor = 4 + cursor
	p.listRows = max(min(height-aboveList-1, tallest), 0)
	list := p.list(t, inner)
	// The box keeps its size as the list shrinks, so that the field does not move.
	list = append(list, make([]theme.Line, p.listRows)...)[:p.listRows]
	top := []theme.Line{{theme.S(t.Key, ": "), theme.S(t.Text, text)}, {t.Rule(inner)}}
	return theme.Render(t.Frame("Commands", append(top, list...), width))
}

func (p *palette) list(t *theme.Theme, width int) []theme.Line {
	lines := p.rows.Render(t, len(p.found), width, min(len(p.found), p.listRows), func(i int) theme.Line {
		c := p.found[i]
		name := theme.Line{theme.S(t.Strong, c.Name)}.Fit(min(17, width/3))
		return theme.Spread(append(name, theme.S(t.Muted, " "+c.Summary)), theme.Line{theme.S(t.Key, p.keys.Describe(c.Name))}, width-3)
	})
	switch {
	case p.problem != "":
		lines = append(lines[:min(len(lines), 1)], theme.Paragraph(t.Bad, "\n"+p.problem, width)...)
	case len(p.found) == 0:
		lines = append(lines, theme.Line{theme.S(t.Muted, "No command has these letters.")})
	case len(p.found) == 1:
		invocation := p.found[0].Prepare()
		lines = append(lines, nil, theme.Line{theme.S(t.Text, "Usage: "+invocation.Usage())})
		for flag := range strings.Lines(invocation.Flags.FlagUsages()) {
			lines = append(lines, theme.Line{theme.S(t.Muted, strings.TrimSuffix(strings.TrimPrefix(flag, "    "), "\n"))})
		}
	}
	return lines
}
