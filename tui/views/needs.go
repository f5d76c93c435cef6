package views

import (
	"slices"

	"ragtime/mux/attention"
	"ragtime/tui/mail"
	"ragtime/tui/pager"
	"ragtime/tui/statusbar"
	"ragtime/tui/view"
)

// visitNeed goes to the oldest need. From a dialog that is left unanswered it
// goes on to the next, so that one cannot hide the rest.
func (s *Set) visitNeed() {
	needs := s.app.Attention.Items()
	if len(needs) == 0 {
		s.host.Flash("nothing needs you")
		return
	}
	need := needs[0]
	if i := slices.IndexFunc(needs, s.isBeforeUser); i >= 0 {
		need = needs[(i+1)%len(needs)]
	}
	s.visited = need.ID
	if m, ok := mail.At(s.app.Score, need.Path); ok && need.Kind == attention.Message {
		mail.Post{App: s.app, Host: s.host}.Read(m)
		return
	}
	if need.Kind != attention.Notice && s.host.ShowPane(need.ShellID) == nil {
		s.host.Flash(statusbar.Describe(need))
		s.app.Attention.Seen(need.ShellID)
		return
	}
	s.showNeed(need)
}

func (s *Set) isBeforeUser(need attention.Item) bool {
	session, _ := s.app.Agents.Get(need.ShellID)
	return need.ID == s.visited && (session.ShellID == s.sidebar.Focused || session.Outside)
}

// showNeed is for a need with no pane to go to. To read it is to meet it,
// unless it is a dialog in another terminal.
func (s *Set) showNeed(need attention.Item) {
	note := pager.Note{Heading: "Needs you", Body: pager.Text(statusbar.Describe(need))}
	if need.Path != "" {
		note.Actions = append(note.Actions, view.Bind("b", "see it on the board", func() { s.report(s.Open("board", need.Path)) }))
	}
	if session, ok := s.app.Agents.Get(need.ShellID); ok && session.Live() && !session.Outside {
		note.Actions = append(note.Actions, view.Bind("o", "go to "+session.Name, func() { s.report(s.host.ShowPane(session.ShellID)) }))
	}
	note.Show(s.host)
	if need.Kind != attention.Dialog {
		s.app.Attention.Resolve(need.ID)
	}
}

func (s *Set) report(err error) {
	if err != nil {
		s.host.Fail(err)
	}
}
