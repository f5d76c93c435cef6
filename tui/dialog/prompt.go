// Package dialog asks the user for text or a yes, in the place of the status bar.
package dialog

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

var accept, cancel = view.Hint{Key: "enter", Does: "ok"}, view.Hint{Key: "esc", Does: "cancel"}

// Cancels reports whether a key gives up what is being typed.
func Cancels(key tea.KeyPressMsg) bool {
	return slices.Contains([]string{"esc", "ctrl+c", "ctrl+g"}, key.String())
}

type prompt struct {
	host   view.Host
	label  string
	field  *Field
	done   func(string)
	edited func(string) // may be nil
	cursor int
}

// Prompt asks for a line of text, and calls done unless the user cancels.
func Prompt(host view.Host, label, initial string, done func(text string)) {
	host.Push(&prompt{host: host, label: label, field: NewField(initial), done: done})
}

// LivePrompt is Prompt for an answer that takes effect as it is typed. Cancelling is an edit to no text.
func LivePrompt(host view.Host, label string, edited, done func(text string)) {
	host.Push(&prompt{host: host, label: label, field: NewField(""), edited: edited, done: done})
}

func (*prompt) Placement() view.Placement { return view.Line }

func (*prompt) Hints() []view.Hint { return []view.Hint{accept, cancel} }

func (p *prompt) Cursor() (x, y int, ok bool) { return p.cursor, 0, true }

func (p *prompt) Update(msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	before := p.field.Text()
	switch {
	case key.String() == "enter":
		p.host.Close(p)
		p.done(p.field.Text())
	case Cancels(key):
		p.host.Close(p)
		p.field.Set("")
	default:
		p.field.Edit(msg)
	}
	if text := p.field.Text(); p.edited != nil && text != before {
		p.edited(text)
	}
	return nil
}

func (p *prompt) Render(width, _ int) string {
	t := p.host.Theme()
	line := chip(t, p.label, width)
	text, cursor := p.field.Visible(width - line.Width())
	p.cursor = line.Width() + cursor
	return bar(t, append(line, theme.S(t.Text, text)), p.Hints(), width)
}

func chip(t *theme.Theme, label string, width int) theme.Line {
	return append(theme.Line{theme.S(t.Chip, " "+label+" ")}.Truncate(width/2), theme.Space(1))
}

// bar draws a dialog's row, with its hints if there is room to spare.
func bar(t *theme.Theme, line theme.Line, hints []view.Hint, width int) string {
	var right theme.Line
	for _, hint := range hints {
		right = append(append(right, theme.Space(1)), append(t.Press(hint.Key, hint.Does), theme.Space(1))...)
	}
	if line.Width()+right.Width() >= width {
		right = nil
	}
	return theme.Spread(line, right, width).On(t.Bar).Render()
}
