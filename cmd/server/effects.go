package server

import (
	"cmp"
	"os"
	"path/filepath"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/server/relay"
	"ragtime/rules/effects"
	"ragtime/rules/jobs"
	"ragtime/score"
)

// startJobs comes before the rules, which need its sources.
func startJobs(a *app.App) (stop func(), err error) {
	path := a.Home.Bin() + string(filepath.ListSeparator) + cmp.Or(os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin")
	a.Jobs, err = jobs.Open(jobs.Options{
		Dir: a.Home.Path("jobs"), Program: a.Home.Program(), Log: a.Log,
		Env: append(git.WithoutRepoVars(os.Environ()), "PATH="+path, "RAGTIME_SOCKET="+a.Home.Socket(), "RAGTIME_FS="+a.Home.Mount()),
	})
	if err != nil {
		return nil, err
	}
	a.Score.SetScopes(jobs.ScopeSource, a.Jobs.IDs)
	a.Score.SetSource("job_status", score.Source{Snapshot: func(id string) ([]byte, error) { return a.Jobs.Status(id), nil }})
	a.Score.SetSource("job_output", score.Source{Log: func(id string) (score.Log, error) { return a.Jobs.Log(id), nil }})
	return a.Jobs.Close, nil
}

// startEffects comes after the restore, since a spawn may be waiting from the last server.
func startEffects(a *app.App) (stop func(), err error) {
	sessions := relay.Relay{App: a}
	return effects.Start(effects.Options{
		Score: a.Score, Jobs: a.Jobs, Log: a.Log, Announce: a.Rules.Announce, Notify: a.Notify, Spawn: sessions.Spawn, Kill: sessions.Kill,
	}), nil
}
