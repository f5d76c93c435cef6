package server

import (
	"os"

	"ragtime/cmd/app"
	"ragtime/cmd/team"
	"ragtime/cmd/work"
)

// prepareWork comes before the rules, and gives them their steps in git.
func prepareWork(a *app.App) (stop func(), err error) {
	a.Work, err = work.New(work.Options{
		Home: a.Home, Log: a.Log, Score: a.Score, Jobs: a.Jobs, Mux: a.Mux, Agents: a.Agents, Env: os.Environ(), ReadSettings: team.ReadSettings,
	})
	return func() {}, err
}

func startWork(a *app.App) (stop func(), err error) { return a.Work.Start(a.Rules), nil }
