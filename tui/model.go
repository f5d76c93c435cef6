package tui

import (
	"errors"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/cmd/home/config"
	"ragtime/term/input"
	"ragtime/tui/keymap"
	"ragtime/tui/view"
	"ragtime/tui/views"
)

// model is the root of the Bubble Tea program. It routes; views and modes keep their own state.
type model struct {
	client *client
	config *config.Config
	size   image.Point

	views         *views.Set
	stack         []view.View // the last has the keys
	sidebarHidden bool
	shown         []shown // where the views were last drawn, from back to front

	window    window
	enlarged  enlarged
	keys      prefixKeys
	pointer   pointer
	look      look
	remarks   remarks
	alerts    alerts
	clipboard clipboard
	status    status

	commands []tea.Cmd // for Bubble Tea, from this Update
	// unchanged is set by what handles a message, if the scene is sure to be the same after it.
	unchanged bool
	stale     bool
}

func newModel(c *client) *model {
	m := &model{client: c, window: newWindow(c)}
	m.configure()
	m.views = views.NewSet(c.App, m)
	return m
}

func (m *model) Init() tea.Cmd {
	m.measure()
	_, cmd := m.Update(view.Everything)
	if name := m.client.View; name != "" {
		_, opened := m.Update(act{do: func(m *model) { m.Fail(m.open(name, m.client.ViewArg)) }, done: make(chan struct{})})
		return tea.Batch(cmd, opened)
	}
	return cmd
}

// View is empty: draw hands the screen a scene instead.
func (m *model) View() tea.View { return tea.View{} }

func (m *model) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	m.unchanged, m.commands = false, nil
	a, isAct := msg.(act)
	if isAct {
		defer close(a.done)
	}
	switch msg := msg.(type) {
	case act:
		m.follow()
		a.do(m)
	case view.Changed:
		m.configure()
		m.status.follow(m.client, m.config.Status)
		m.views.Update(msg)
		m.broadcast(msg)
	case flashOver:
		m.remarks.expire(msg)
	default:
		m.broadcast(msg)
	}
	m.follow()
	m.shrink()
	m.attend()
	m.publishRoute()
	if m.stale = m.stale || !m.unchanged; m.stale && !a.more {
		m.stale = false
		m.draw()
	}
	return m, tea.Batch(m.commands...)
}

func (m *model) later(cmd tea.Cmd) { m.commands = append(m.commands, cmd) }

func (m *model) broadcast(msg tea.Msg) {
	for _, v := range slices.Clone(m.stack) {
		if slices.Contains(m.stack, v) {
			m.later(v.Update(msg))
		}
	}
}

// configure takes up the settings, if they have changed.
func (m *model) configure() {
	settings := m.client.App.Config.Get()
	if settings == m.config {
		return
	}
	if m.config == nil || settings.Sidebar != m.config.Sidebar {
		m.sidebarHidden = !settings.Sidebar
	}
	m.config = settings
	m.keys.Keymap = keymap.New(m.client.Commands, settings)
	m.restyle()
}

// follow brings the window up to date with the model and the mux.
func (m *model) follow() {
	if m.window.follow(m.paneArea()); len(m.window.Windows) == 0 {
		m.client.end(Exited)
	}
}

// publishRoute lets the keyboard's goroutine type into the pane, if the next key is none of the model's business.
func (m *model) publishRoute() {
	p := m.window.Current.Focused
	if p == nil || len(m.stack) > 0 || m.keys.listening() || m.remarks.failure != "" || m.window.frozen[p] != nil ||
		m.window.Current.Synced || m.client.ReadOnly {
		m.client.route.Store(nil)
	} else {
		m.client.route.Store(&route{pane: p, keys: m.keys.Keymap})
	}
}

// input takes what the terminal said. Its time is that of the read, so that a slow command does not break a repeat.
func (m *model) input(event input.Event, at time.Time) {
	switch e := event.Event.(type) {
	case uv.KeyPressEvent:
		m.wake()
		event = m.asCommand(event)
		m.key(event, input.KeyName(uv.Key(event.Event.(uv.KeyPressEvent))), at)
	case uv.PasteEvent:
		m.wake()
		m.keys.forget()
		m.paste(e)
	case input.CutPaste:
		m.Fail(errors.New("the server restarted in the middle of a paste, so none of it has arrived: paste it again"))
	case uv.MouseEvent:
		if m.unchanged = m.client.ReadOnly; !m.client.ReadOnly {
			m.mouse(e, at)
		}
	case uv.FocusEvent:
		m.alerts.away = false
		m.client.markActive()
		m.shareDisplay()
	case uv.BlurEvent:
		m.alerts.away = true
	default:
		m.takeAnswer(event)
	}
}

// wake notes that the user has done something here.
func (m *model) wake() {
	m.remarks.failure, m.alerts.away = "", false
	m.client.markActive()
	m.follow()
}

func (m *model) paste(e uv.PasteEvent) {
	if top := m.top(); top != nil {
		m.later(top.Update(tea.PasteMsg(e)))
	} else if p := m.window.Current.Focused; p != nil {
		m.window.thaw(p)
		m.typeInWindow(p, input.Event{Event: e})
	}
}
