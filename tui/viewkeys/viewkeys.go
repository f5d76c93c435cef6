// Package viewkeys is the keys that mean the same in every view: / searches, ? lists the keys, o goes to the pane, and esc goes back.
package viewkeys

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/mux/agent"
	"ragtime/tui/dialog"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// Pane binds o to a session's pane, if it has one.
func Pane(host view.Host, session agent.Session) view.Bindings {
	if session.ShellID == "" || session.Outside {
		return nil
	}
	return view.Bindings{view.Bind("o", "pane", func() { host.Fail(host.ShowPane(session.ShellID)) }).Explain("go to the pane of " + session.Name)}
}

// Sheet binds ? to a list of all of a view's keys, since the status bar has room for only some.
func Sheet(host view.Host, keys func() view.Bindings) view.Binding {
	const keyWidth = 9
	motion := view.Binding{Hint: view.Hint{Key: "j k g G"}, Help: "down, up, first, last"}
	return view.Bind("?", "keys", func() {
		all := append(keys(), motion)
		pager.Note{Heading: "Keys", Body: func(t *theme.Theme, width int) (lines []theme.Line) {
			for _, b := range all {
				if b.Keys == "?" {
					continue
				}
				key := theme.Line{theme.S(t.Key, b.Hint.Key)}
				for _, words := range theme.Paragraph(t.Text, cmp.Or(b.Help, b.Hint.Does), width-keyWidth) {
					lines, key = append(lines, slices.Concat(key.Fit(keyWidth), words)), nil
				}
			}
			return lines
		}}.Show(host)
	})
}

// Back binds esc and q to leaving a view.
func Back(host view.Host, v view.View) view.Binding {
	return view.Bind("esc q", "back", func() { host.Close(v) })
}

// EndSearch binds esc to ending a search, and leaves q to leave the view.
func EndSearch(end, leave func()) view.Bindings {
	return view.Bindings{view.Bind("q", "", leave), view.Bind("esc", "end search", end)}
}

// Search keeps a list to the entries that have a text in them.
type Search struct{ Text string }

// Keys are the last of a list's keys: /, ? and esc. changed is called as the text is typed.
func (s *Search) Keys(host view.Host, v view.View, keys func() view.Bindings, changed func()) view.Bindings {
	set := func(text string) {
		s.Text = strings.TrimSpace(text)
		changed()
	}
	search := view.Bind("/", "search", func() {
		set("")
		dialog.LivePrompt(host, "search", set, set)
	}).Explain("show only what has a text in it")
	if s.Text == "" {
		return view.Bindings{search, Sheet(host, keys), Back(host, v)}
	}
	return append(view.Bindings{search, Sheet(host, keys)}, EndSearch(func() { set("") }, func() { host.Close(v) })...)
}

// Finds reports whether any of an entry's texts has the search in it, whatever its case.
func (s *Search) Finds(texts ...string) bool {
	wanted := strings.ToLower(s.Text)
	return wanted == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
}

// Label shows the search in a view's title.
func (s *Search) Label(t *theme.Theme) theme.Line {
	if s.Text == "" {
		return nil
	}
	return theme.Line{theme.S(t.Warn, "/"+s.Text+"  ")}
}

// NoMatch is what a list says when a search has left nothing of it.
func NoMatch(t *theme.Theme) theme.Line {
	return append(theme.Line{theme.S(t.Muted, " Nothing matches. ")}, t.Press("esc", "shows all.")...)
}
