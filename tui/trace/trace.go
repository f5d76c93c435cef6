// Package trace shows what agents did: each prompt, tool call and answer, with the
// shell that it came from, its result and what the rules decided.
package trace

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/mux/agent"
	events "ragtime/mux/trace"
	"ragtime/tui/pager"
	"ragtime/tui/picker"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// kept is how many of the latest events the view has. events.jsonl has the rest.
const kept = 1000

// Trace is the view. It follows the newest event until an older one is selected.
type Trace struct {
	agents  *agent.Registry
	host    view.Host
	session string // "" for all
	steps   []events.Step
	list    view.List
	search  viewkeys.Search
}

// New returns the view on one session's events, or with "" on everyone's.
func New(agents *agent.Registry, host view.Host, session string) *Trace {
	return &Trace{agents: agents, host: host, session: session}
}

// Placement implements view.View.
func (*Trace) Placement() view.Placement { return view.Full }

// Hints implements view.View.
func (v *Trace) Hints() []view.Hint { return v.keys().Hints() }

// Update implements view.View.
func (v *Trace) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		if msg.Has(view.Sessions) {
			v.load()
		}
	case tea.KeyPressMsg:
		v.keys().Press(msg)
	case tea.MouseWheelMsg:
		v.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		v.list.Click(msg.Y-theme.TitleRows, len(v.steps))
	}
	return nil
}

func (v *Trace) step(rows int) { v.list.Step(rows, len(v.steps)) }

func (v *Trace) following() bool { return v.list.Chosen >= len(v.steps)-1 }

func (v *Trace) load() {
	before, following := v.steps, v.following()
	v.steps = slices.DeleteFunc(events.Steps(v.agents.Trace(v.session, kept)), func(s events.Step) bool {
		return !v.search.Finds(s.Session, s.Name(), s.Summary, s.Answer, s.Output, string(s.Outcome))
	})
	if following {
		v.step(view.Far)
		return
	}
	chosen := before[v.list.Chosen]
	v.list.Keep(len(v.steps), func(i int) bool {
		return v.steps[i].Time.Equal(chosen.Time) && v.steps[i].ShellID == chosen.ShellID
	})
}

func (v *Trace) keys() view.Bindings {
	keys := view.Motion(v.list.Height(), v.step)
	if len(v.steps) > 0 {
		entry := v.steps[v.list.Chosen]
		keys = append(keys, view.Bind("enter", "details", func() { v.showWhole(entry) }))
		keys = append(keys, viewkeys.Pane(v.host, agent.Session{Name: entry.Session, ShellID: entry.ShellID})...)
	}
	keys = append(keys, view.Bind("tab", "agent", v.chooseSession))
	return append(keys, v.search.Keys(v.host, v, v.keys, v.load)...)
}

func (v *Trace) showWhole(entry events.Step) {
	pager.Note{
		Heading: entry.Session + " " + entry.Name(),
		Body:    func(t *theme.Theme, width int) []theme.Line { return whole(t, entry, width, view.Far) },
	}.Show(v.host)
}

func (v *Trace) chooseSession() {
	const everyone = "all"
	choices := []picker.Choice{{Name: everyone}}
	for _, s := range v.agents.List() {
		choices = append(choices, picker.Session(v.host.Theme(), s))
	}
	picker.Show(v.host, "Show the trace of", choices, func(session string) {
		if session == everyone {
			session = ""
		}
		v.session, v.steps = session, nil
		v.load()
	})
}
