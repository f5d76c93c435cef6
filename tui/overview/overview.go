// Package overview is the view of every agent and of the landing queue, from which the human can act on any of them.
package overview

import (
	"cmp"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/tui/checklog"
	"ragtime/tui/details"
	"ragtime/tui/mail"
	"ragtime/tui/question"
	"ragtime/tui/sizes"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// Overview is the view.
type Overview struct {
	app      *app.App
	host     view.Host
	sizes    *sizes.Sizes
	question question.Panel
	search   viewkeys.Search

	all overview.Overview
	err error
	// agents and queue are what the search leaves. chosen counts through both.
	agents  []overview.Agent
	queue   []task.Task
	chosen  int
	ticking bool
	closed  bool

	// Of the last Render.
	agentScroll, queueScroll view.Scroll
	entryAt                  map[int]int // by row of the screen
	page                     int
	below                    string // what is out of sight under the list that was last drawn
	pane                     *mux.Pane
	screen                   image.Rectangle
}

// tick says that the times on show are a minute older.
type tick struct{ view *Overview }

// Show opens the view.
func Show(a *app.App, host view.Host, z *sizes.Sizes) {
	z.Expire()
	host.Push(&Overview{app: a, host: host, sizes: z, question: question.Panel{App: a, Host: host}})
}

// Placement implements view.View.
func (*Overview) Placement() view.Placement { return view.Full }

// Hints implements view.View.
func (v *Overview) Hints() []view.Hint { return v.keys().Hints() }

// Framed implements view.Framer.
func (v *Overview) Framed() (*mux.Pane, image.Rectangle, bool) { return v.pane, v.screen, false }

// Closed implements view.Closer.
func (v *Overview) Closed() {
	v.closed = true
	v.question.Close()
}

// Update implements view.View.
func (v *Overview) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		if msg.Has(view.Records | view.Sessions) {
			v.all, v.err = overview.Read(v.app)
			v.sift()
		}
	case tick:
		v.ticking = v.ticking && msg.view != v
	case tea.KeyPressMsg:
		v.keys().Press(msg)
	case tea.MouseWheelMsg:
		v.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		v.click(msg)
	}
	if v.closed {
		return nil
	}
	return tea.Batch(v.question.Follow(v.agent().Session, msg), v.keepTime())
}

// keepTime has a timer only while an agent works, so that an idle server sleeps. The title says when the times were true.
func (v *Overview) keepTime() tea.Cmd {
	if v.ticking || !slices.ContainsFunc(v.agents, func(a overview.Agent) bool { return a.State == agent.Working }) {
		return nil
	}
	v.ticking = true
	return tea.Tick(time.Minute, func(time.Time) tea.Msg { return tick{v} })
}

// sift applies the search, and keeps the choice on its agent or its task.
func (v *Overview) sift() {
	session, id := v.agent().ShellID, v.task().ID
	v.agents = slices.DeleteFunc(slices.Clone(v.all.Agents), func(a overview.Agent) bool {
		return !v.search.Finds(a.Name, a.Doing(), v.title(a), a.Work.ID, a.Work.PR.Status(), a.Agent, project.Name(a.Project))
	})
	v.queue = slices.DeleteFunc(slices.Clone(v.all.Queue), func(t task.Task) bool {
		return !v.search.Finds(t.Title, t.ID, t.State, t.Owner, t.PR.Status(), t.Why())
	})
	if i := slices.IndexFunc(v.agents, func(a overview.Agent) bool { return a.ShellID == session }); i >= 0 {
		v.chosen = i
	} else if i := slices.IndexFunc(v.queue, func(t task.Task) bool { return t.ID == id }); i >= 0 {
		v.chosen = len(v.agents) + i
	}
	v.step(0)
}

func (v *Overview) title(a overview.Agent) string {
	return cmp.Or(a.Work.Name(), v.sizes.Of(a.ShellID).Asked)
}

func (v *Overview) step(rows int) { v.chosen = view.Clamp(v.chosen+rows, len(v.agents)+len(v.queue)) }

// agent is the chosen one, or zero.
func (v *Overview) agent() (a overview.Agent) {
	if v.chosen < len(v.agents) {
		a = v.agents[v.chosen]
	}
	return a
}

// task is the chosen one of the queue, or zero.
func (v *Overview) task() (t task.Task) {
	if i := v.chosen - len(v.agents); i >= 0 && i < len(v.queue) {
		t = v.queue[i]
	}
	return t
}

// click chooses a row. A second click, or one on the live screen, is enter.
func (v *Overview) click(msg tea.MouseClickMsg) {
	entry, onRow := v.entryAt[msg.Y]
	switch at := image.Pt(msg.X, msg.Y); {
	case msg.Button != tea.MouseLeft:
	case v.pane != nil && at.In(v.screen), onRow && entry == v.chosen:
		v.keys().Press(tea.KeyPressMsg{Code: tea.KeyEnter})
	case onRow:
		v.step(entry - v.chosen)
	}
}

func (v *Overview) keys() view.Bindings {
	keys := slices.Concat(v.question.Keys(), view.Motion(v.page, v.step))
	if a := v.agent(); a.ShellID != "" {
		keys = append(keys, v.agentKeys(a)...)
	} else if t := v.task(); t.ID != "" {
		keys = append(keys, v.taskKeys(t)...)
	}
	return slices.Concat(keys, view.Bindings{
		view.Bind("tab", "", v.cross).Explain("between the agents and the queue"),
		view.Bind("a", "", func() { v.run("new-agent") }).Explain("start an agent"),
	}, v.search.Keys(v.host, v, v.keys, v.sift))
}

func (v *Overview) cross() {
	if v.chosen >= len(v.agents) {
		v.chosen = 0
	} else if len(v.queue) > 0 {
		v.chosen = len(v.agents)
	}
}

func (v *Overview) agentKeys(a overview.Agent) view.Bindings {
	keys := viewkeys.Pane(v.host, a.Session)
	for i := range keys {
		keys[i].Keys += " enter"
	}
	name := work.OfAgent + a.ShellID
	if landing := a.Work.Landing; landing != nil && landing.Outside == "" { // else its worktree has all of that, and maybe more
		name = work.OfTask + a.Work.ID
	}
	keys = append(keys, view.Bind("v", "review", func() { v.run("review", "--", name) }).Explain("review its work"))
	if a.Live() {
		keys = append(keys, view.Bind("m", "message", func() { mail.Post{App: v.app, Host: v.host}.Write("", a.Name) }).Explain("send it a message"))
	}
	trace := view.Bind("e", "trace", func() { v.run("trace", "--", a.ShellID) }).Explain("its prompts, tool calls and answers")
	return slices.Concat(keys, view.Bindings{trace}, checklog.Key(v.app, v.host, a.Work))
}

func (v *Overview) taskKeys(t task.Task) view.Bindings {
	owner, _ := v.app.Agents.Get(t.OwnerID)
	return slices.Concat(view.Bindings{
		view.Bind("v", "review", func() { v.run("review", "--", work.OfTask+t.ID) }).Explain("review its work"),
		view.Bind("enter", "details", func() {
			details.Show(v.app.Score, v.host, score.Key{Table: task.Table, ID: t.ID}, func() view.Bindings { return nil })
		}).Explain("its fields and history"),
	}, checklog.Key(v.app, v.host, t), viewkeys.Pane(v.host, owner))
}

func (v *Overview) run(words ...string) { v.host.Fail(v.host.Run(words...)) }
