package server

import (
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	"ragtime/cmd/app"
	"ragtime/cmd/config"
	"ragtime/cmd/launch"
	"ragtime/cmd/project"
	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/score"
)

// sessionsBlob names the stored sessions.
const sessionsBlob = "sessions"

// agentHost joins the session registry to the rest of the server.
type agentHost struct {
	*postOffice
	app      *app.App
	settings atomic.Pointer[agent.Settings]
}

// startAgents comes before the rules, which need its sources.
func startAgents(a *app.App) (stop func(), err error) {
	host := &agentHost{postOffice: &postOffice{app: a}, app: a}
	host.configure()
	a.Agents = agent.New(agent.Options{
		Host: host, Mux: a.Mux, Attention: &a.Attention, Log: a.Log, PaneDir: a.Home.Logs(), OutsideDir: a.Home.Path("outside"),
	})
	state, err := a.Score.Blob(sessionsBlob)
	if err == nil && len(state) > 0 {
		err = a.Agents.Load(state)
	}
	if err != nil {
		return nil, err
	}
	serveSessionFiles(a)
	launch.Intercept(a)
	cancels := []func(){
		a.Config.Watch(host.configure),
		a.Mux.Watch(a.Agents.Follow),
		a.Score.Watch(host.follow),
		a.Score.Watch((&taskBadges{app: a}).follow),
	}
	return func() {
		for _, cancel := range cancels {
			cancel()
		}
	}, nil
}

// startAnnouncing lets agents' events reach the rules, now that those are loaded.
func startAnnouncing(a *app.App) (stop func(), err error) {
	a.Agents.Start()
	return a.Agents.Close, nil
}

func (h *agentHost) configure() {
	c := h.app.Config.Get()
	h.settings.Store(&agent.Settings{
		Harnesses:  append(harness.Builtin(), taughtHarnesses(c.Agents)...),
		TraceLimit: int64(c.Retention.TraceMB) << 20,
		KeepExited: c.Retention.ExitedSessions,
		KeepFor:    c.Retention.ExitedFor,
	})
}

// taughtHarnesses compiles patterns that the config has already checked.
func taughtHarnesses(agents map[string]config.Agent) (set harness.Set) {
	compile := func(patterns []string) (list []*regexp.Regexp) {
		for _, pattern := range patterns {
			list = append(list, regexp.MustCompile(pattern))
		}
		return list
	}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		c := agents[name]
		set = append(set, harness.Teach(harness.Lesson{
			Name: name, Prompt: regexp.MustCompile(c.EmptyPrompt), Dialogs: compile(c.Dialogs), Busy: compile(c.Busy),
		}))
	}
	return set
}

func (h *agentHost) Settings() agent.Settings { return *h.settings.Load() }

func (h *agentHost) Save(state []byte) error { return h.app.Score.SetBlob(sessionsBlob, state) }

func (h *agentHost) Locate(dir string) (root, branch, worktree string) {
	if dir == "" {
		return "", "", ""
	}
	place := project.At(h.app.Home, dir)
	return place.Root, project.Branch(h.app.Home, dir), place.Worktree
}

func (h *agentHost) Announce(a agent.Announcement) {
	event := sessionEvent(a.Event, a.Session)
	if a.Event == agent.EventExit {
		event.Extra = score.Object{"reason": a.Reason, "restart": a.Restart}
	}
	if err := h.app.Rules.Announce(event); err != nil {
		h.app.Log.Warn("the rules failed", "event", a.Event, "session", a.Session.Name, "error", err)
	}
}

func sessionEvent(kind string, s agent.Session) score.Event {
	return score.Event{
		Type: kind, Actor: score.Actor{Name: s.Name, ShellID: s.ShellID},
		SessionID: s.Name, ShellID: s.ShellID, Agent: s.Agent, Project: s.Project, Cwd: s.Cwd,
	}
}
