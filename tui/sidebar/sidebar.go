// Package sidebar lists agents, tasks and messages beside the panes. When it
// has the keys, it is the task list.
package sidebar

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/git"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/tui/mail"
	"ragtime/tui/pager"
	"ragtime/tui/picker"
	"ragtime/tui/records"
	"ragtime/tui/view"
)

// messagesRead is more than the tallest sidebar shows, since Ragtime's own fold away.
const messagesRead = 40

// Sidebar is the view.
type Sidebar struct {
	app  *app.App
	host view.Host

	sessions  []agent.Session
	tasks     *records.Shelf
	messages  []mail.Message
	progress  records.Progress
	diffstats diffstats
	unseen    map[string]bool // by shell id, the agents whose finished turn the human has not seen

	// Focused is the shell id of the pane that has the keys.
	Focused string
	active  bool
	scrolls map[string]*view.Scroll // by state
	rows    []row                   // of the last Render
}

// New returns a sidebar that is empty until it is told of a change.
func New(a *app.App, host view.Host) *Sidebar {
	return &Sidebar{
		app: a, host: host, scrolls: map[string]*view.Scroll{},
		tasks:     records.NewShelf(a.Score, records.TaskRoot, "active", "", "blocked", "pending", "inbox", "failed", "done"),
		diffstats: diffstats{host: host, known: map[string]measured{}, measure: func(s agent.Session) git.Diffstat { return measure(a, s) }},
	}
}

// Progress is how the tasks stand.
func (s *Sidebar) Progress() records.Progress { return s.progress }

// Empty reports whether there is no agent, task or message to list.
func (s *Sidebar) Empty() bool {
	return s.progress.Total == 0 && len(s.messages) == 0 && !slices.ContainsFunc(s.sessions, isAgent)
}

// Enter takes the keys, and selects the task at a path or else the first.
func (s *Sidebar) Enter(path string) {
	s.host.Close(s)
	s.tasks.Reset()
	s.tasks.FollowPath(path)
	s.host.Push(s)
	s.active = true
}

// Active reports whether the sidebar is on the host's stack.
func (s *Sidebar) Active() bool { return s.active }

// Closed implements view.Closer.
func (s *Sidebar) Closed() {
	s.active = false
	clear(s.scrolls)
	s.tasks.Reset()
}

// Placement implements view.View.
func (*Sidebar) Placement() view.Placement { return view.Side }

// Hints implements view.View.
func (s *Sidebar) Hints() []view.Hint { return s.keys().Hints() }

func (s *Sidebar) keys() view.Bindings {
	return slices.Concat(
		view.Motion(10, s.tasks.Walk),
		records.Keys{App: s.app, Host: s.host, Shelf: s.tasks, View: "tasks"}.Bindings(),
		view.Bindings{
			view.Bind("tab", "go to an agent", s.chooseAgent),
			pager.KeySheet(s.host, s.keys),
			view.Bind("esc q", "back", func() { s.host.Close(s) }),
		},
	)
}

// Update implements view.View.
func (s *Sidebar) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		s.load(msg)
	case tea.KeyPressMsg:
		s.keys().Press(msg)
		s.progress = s.tasks.Progress() // the key may have changed the project
	case tea.MouseWheelMsg:
		if s.active {
			s.tasks.Walk(view.Wheel(msg))
		} else if scroll := s.rowAt(msg.Y).scroll; scroll != nil {
			scroll.Move(view.Wheel(msg))
		}
	case tea.MouseClickMsg:
		if click := s.rowAt(msg.Y).click; click != nil && msg.Button == tea.MouseLeft {
			click()
		}
	}
	return nil
}

func (s *Sidebar) rowAt(y int) row {
	if y < 0 || y >= len(s.rows) {
		return row{}
	}
	return s.rows[y]
}

func (s *Sidebar) load(changed view.Changed) {
	if changed.Has(view.Sessions) {
		s.sessions, s.unseen = s.app.Agents.List(), map[string]bool{}
		for _, item := range s.app.Attention.Items() {
			s.unseen[item.ShellID] = s.unseen[item.ShellID] || item.Kind == attention.Finished
		}
	}
	if !changed.Has(view.Records) {
		return
	}
	s.tasks.Load()
	s.progress = s.tasks.Progress()
	var err error
	if s.messages, err = mail.Latest(s.app.Score, "", messagesRead, s.messages); err != nil {
		s.app.Log.Warn("read the latest messages", "error", err)
	}
}

func (s *Sidebar) chooseAgent() {
	var choices []picker.Choice
	for _, session := range s.shownAgents() {
		choices = append(choices, picker.Session(s.host.Theme(), session))
	}
	if len(choices) > 0 {
		picker.Show(s.host, "Go to", choices, s.goTo)
	}
}

// goTo shows a session's pane, or the trace of one that has none.
func (s *Sidebar) goTo(session string) {
	if s.host.ShowPane(session) != nil {
		s.run("trace", "--", session)
	}
}

func (s *Sidebar) run(words ...string) {
	if err := s.host.Run(words...); err != nil {
		s.host.Fail(err)
	}
}
