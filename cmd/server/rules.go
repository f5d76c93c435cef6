package server

import (
	"ragtime/cmd/app"
	"ragtime/cmd/project"
	"ragtime/cmd/relay"
	"ragtime/rules"
)

func startRules(a *app.App) (stop func(), err error) {
	toRules := relay.Relay{App: a}
	a.Rules, err = rules.Start(rules.Options{
		Score: a.Score, Agents: toRules, Log: a.Log, Dir: a.Home.Rules(), Mount: a.Home.Mount(), Locate: project.Locate,
		Access: func(shellID string) string { return string(a.AccessOf(shellID)) },
	})
	if err != nil {
		return nil, err
	}
	stopFollowing := toRules.FollowProjects()
	return func() {
		stopFollowing()
		a.Rules.Close()
	}, nil
}
