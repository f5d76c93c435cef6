package server

import (
	"sync/atomic"

	"ragtime/cmd/agents/launch"
	"ragtime/cmd/app"
	"ragtime/cmd/home/config"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/server/relay"
	"ragtime/mux/agent"
)

func startAgents(a *app.App) (stop func(), err error) {
	var settings atomic.Pointer[agent.Settings]
	configure := func() { settings.Store(agentSettings(a.Config.Get())) }
	configure()
	toRules := relay.Relay{App: a}
	a.Agents = agent.New(agent.Options{
		Mux: a.Mux, Attention: &a.Attention, Log: a.Log, PaneDir: a.Home.Logs(), OutsideDir: a.Home.Path("outside"),
		Settings: func() agent.Settings { return *settings.Load() },
		Locate:   func(dir string) agent.Place { return locate(a, dir) },
		Decide:   toRules.Decide,
		Announce: toRules.Announce,
		Save: func(name string, data []byte) {
			if err := a.Score.Persist(name, func() error { return a.Score.SetBlob(name, data) }); err != nil {
				a.Log.Error("a session was not stored", "name", name, "error", err)
			}
		},
	})
	if err := loadSessions(a); err != nil {
		return nil, err
	}
	stopIntercepting := launch.Intercept(a)
	stopConfiguring, stopFollowing := a.Config.Watch(configure), a.Mux.Watch(a.Agents.Follow)
	return func() {
		stopConfiguring()
		stopFollowing()
		stopIntercepting()
	}, nil
}

// loadSessions sets aside what it cannot read, since the records in the same database matter more.
func loadSessions(a *app.App) error {
	saved, err := a.Score.Blobs(agent.StoredPrefix)
	if err != nil {
		return err
	}
	for _, name := range a.Agents.Load(saved) {
		a.Log.Error("stored sessions are damaged", "name", name, "kept as", "damaged/"+name)
		a.Notify("", "", "some stored sessions were damaged, and were set aside; tasks and messages are whole")
		if a.Score.SetBlob("damaged/"+name, saved[name]) == nil {
			_ = a.Score.SetBlob(name, nil) // if it stays, it is set aside again
		}
	}
	return nil
}

// startAnnouncing lets agents' events reach the rules, now that those are loaded.
func startAnnouncing(a *app.App) (stop func(), err error) {
	a.Agents.Start()
	return a.Agents.Close, nil
}

func locate(a *app.App, dir string) agent.Place {
	if dir == "" {
		return agent.Place{}
	}
	place := project.At(a.Home, dir)
	return agent.Place{Project: place.Root, Branch: project.Branch(a.Home, dir), Worktree: place.Worktree, Port: worktree.PortAt(a.Home, place.Worktree)}
}

func agentSettings(c *config.Config) *agent.Settings {
	return &agent.Settings{
		Harnesses:  c.CLIs(),
		TraceLimit: int64(c.Retention.TraceMB) << 20,
		KeepExited: c.Retention.ExitedSessions,
		KeepFor:    c.Retention.ExitedFor,
	}
}
