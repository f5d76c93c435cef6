// Package sidebar lists agents, tasks and messages beside the panes. When it
// has the keys, it is the task list.
package sidebar

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/picker"
	"ragtime/tui/records"
	"ragtime/tui/sizes"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// messagesRead is more than the tallest sidebar shows, since Ragtime's own fold away.
const messagesRead = 40

// Sidebar is the view.
type Sidebar struct {
	app  *app.App
	host view.Host

	sessions []agent.Session
	tasks    *records.Shelf
	messages []mail.Message
	progress records.Progress
	held     map[string]task.Task // by id, the tasks that agents hold
	unseen   map[string]bool      // by shell id, the agents whose finished turn the human has not seen

	// Sizes is shared with the overview.
	Sizes *sizes.Sizes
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
		tasks: records.NewShelf(a.Score, task.Root, task.Active, "", task.Blocked, task.Pending, task.Inbox, task.Failed, task.Done),
		Sizes: sizes.New(a, host),
	}
}

// Progress is how the tasks stand.
func (s *Sidebar) Progress() records.Progress { return s.progress }

// Empty reports whether there is no agent, task or message to list.
func (s *Sidebar) Empty() bool {
	return s.progress.Total == 0 && len(s.messages) == 0 && !slices.ContainsFunc(s.sessions, overview.IsAgent)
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
		view.Bindings{view.Bind("tab", "", s.chooseAgent).Explain("choose an agent, and go to its pane"), viewkeys.Sheet(s.host, s.keys)},
		s.tasks.Back(s.host, s),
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
		s.sessions, s.unseen = s.app.Agents.List(), overview.Unseen(s.app)
	}
	if changed.Has(view.Sessions | view.Records) {
		s.loadHeld()
	}
	if !changed.Has(view.Records) {
		return
	}
	s.tasks.Load()
	s.progress = s.tasks.Progress()
	s.Sizes.SetLanded(s.progress.Done)
	var err error
	if s.messages, err = mail.Latest(s.app.Score, "", messagesRead, s.messages); err != nil {
		s.app.Log.Warn("read the latest messages", "error", err)
	}
}

func (s *Sidebar) loadHeld() {
	s.held = map[string]task.Task{}
	for _, session := range s.sessions {
		if session.Task != "" {
			s.held[session.Task], _, _ = task.Get(s.app.Score, session.Task) // without it, its id is shown
		}
	}
}

func (s *Sidebar) showOverview() { s.run("overview") }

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

func (s *Sidebar) run(words ...string) { s.host.Fail(s.host.Run(words...)) }
