package server

import (
	"os"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/server/upgrade"
	"ragtime/cmd/team"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check"
	"ragtime/cmd/work/forge"
	"ragtime/cmd/work/forge/github"
	"ragtime/cmd/work/queue/steps"
)

// prepareWork comes before the rules, and gives them their steps in git.
func prepareWork(a *app.App) (stop func(), err error) {
	a.Work, err = work.New(work.Options{
		Home: a.Home, Log: a.Log, Score: a.Score, Jobs: a.Jobs, Mux: a.Mux, Agents: a.Agents, Keeper: a.Keeper, Env: os.Environ(),
		ReadTeamFile: team.ReadSettings, KeepDiscarded: func() time.Duration { return a.Config.Get().Retention.ExitedFor },
	})
	if err == nil {
		steps.Register(a.Work)
		check.Supply(a.Work)
	}
	return func() {}, err
}

func startWork(a *app.App) (stop func(), err error) {
	stopWork, unwatch := a.Work.Start(a.Rules), a.Config.Watch(a.Work.ReviewDiscards)
	end := func() { unwatch(); stopWork() }
	if err := upgrade.Run(a); err != nil {
		end()
		return nil, err
	}
	pulls := forge.Start(a.Work, github.Dial)
	a.Work.AskForge = pulls.BeforeLanding
	return func() { pulls.Stop(); end() }, nil
}
