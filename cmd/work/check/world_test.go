package check_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git/gittest"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check"
	"ragtime/rules/jobs"
	"ragtime/score"
)

// A world is a project in real git, and what it takes to check it.
type world struct {
	gittest.Place
	home     home.Home
	score    *score.Score
	jobs     *jobs.Runner
	project  *work.Project
	settings work.Settings
}

func newWorld(t *testing.T, settings work.Settings) *world {
	t.Parallel()
	w := &world{Place: gittest.New(t), settings: settings}
	w.home = home.Home(filepath.Join(w.Dir, ".ragtime"))
	log := slog.New(slog.DiscardHandler)
	w.must(os.Mkdir(string(w.home), 0o700))
	var err error
	w.jobs, err = jobs.Open(jobs.Options{Dir: w.home.Path("jobs"), Env: w.Env, Log: log})
	w.must(err)
	w.score, err = score.Open(score.Options{Log: log})
	w.must(err)
	w.start(w.Env)
	t.Cleanup(func() {
		w.jobs.Close()
		repo, err := w.project.Open(context.Background())
		w.must(err)
		w.must(check.Remove(context.Background(), repo))
		w.score.Close()
	})
	return w
}

// start stands for the start of a server with these variables.
func (w *world) start(env []string) {
	service, err := work.New(work.Options{Home: w.home, Score: w.score, Jobs: w.jobs, Env: env})
	w.must(err)
	w.project = service.Project(w.Dir + "/shop")
	w.project.ID = "shop"
}

func (w *world) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// commit makes one of the user's own.
func (w *world) commit(script string) string {
	w.T.Helper()
	return w.Sh("shop", "{ "+script+"\n} >&2; git add -A; git commit -q --allow-empty -m own; git rev-parse HEAD")
}

// propose makes a commit on top of the user's, which is on no branch.
func (w *world) propose(script string) string {
	w.T.Helper()
	return w.Sh("shop", "git worktree add -q --detach ../agent; cd ../agent; "+script+"\ngit add -A; git commit -q --allow-empty -m work; git rev-parse HEAD\n"+
		"cd ../shop; rm -rf ../agent; git worktree prune")
}

func (w *world) run(req check.Request) (result check.Result, log string) {
	name := jobs.NewID()
	w.jobs.Handle(name, func(ctx context.Context, job *jobs.Running) error {
		result = check.Run(ctx, job, w.project, req)
		return nil
	})
	job, err := w.jobs.Run(w.T.Context(), jobs.Spec{Command: []string{"rt:" + name}})
	w.must(err)
	return result, job.Output
}

// expect runs a script as the check of a commit, and requires a verdict and some texts in its log.
func (w *world) expect(verdict check.Verdict, commit, script string, texts ...string) (log string) {
	w.T.Helper()
	req := check.RequestFor(w.settings, commit, 0)
	req.Script = script
	result, log := w.run(req)
	if result.Verdict != verdict || (result.Why == "") != (verdict == check.Passed) {
		w.T.Fatalf("%s: got %+v, want %s\n%s", script, result, verdict, log)
	}
	for _, text := range texts {
		if !strings.Contains(log, text) {
			w.T.Fatalf("%s: %q is not in:\n%s", script, text, log)
		}
	}
	return log
}
