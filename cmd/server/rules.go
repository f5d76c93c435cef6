package server

import (
	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/server/relay"
	"ragtime/cmd/work/queue"
	"ragtime/rules"
)

// prepareRules lets the built-in rules be read while the parts before them start.
func prepareRules() part {
	start := rules.Prepare()
	return func(a *app.App) (func(), error) { return startRules(a, start) }
}

func startRules(a *app.App, start func(rules.Options) (*rules.Engine, error)) (stop func(), err error) {
	toRules := relay.Relay{App: a}
	a.Rules, err = start(rules.Options{
		Score: a.Score, Agents: toRules, Log: a.Log, Dir: a.Home.Rules(), Mount: a.Home.Mount(), Locate: project.Locate,
		Queue:  queue.StepJSON,
		Access: func(shellID string) string { return string(a.AccessOf(shellID)) },
	})
	if err != nil {
		return nil, err
	}
	stopFollowing := toRules.FollowProjects()
	stopMarking := toRules.MarkGuards()
	return func() {
		stopMarking()
		stopFollowing()
		a.Rules.Close()
	}, nil
}
