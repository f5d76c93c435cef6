package rules

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"ragtime/rules/effects"
	"ragtime/rules/jobs"
	"ragtime/score"
)

// carryOut starts the effects. The job rt:wait lasts until it is ended, and a kill until release is closed.
func (f *fixture) carryOut(said chan<- string, release <-chan struct{}) (stop func()) {
	log := slog.New(slog.DiscardHandler)
	runner, err := jobs.Open(jobs.Options{Dir: f.path("home/jobs"), Log: log})
	check(f.t, err)
	runner.Handle("wait", func(ctx context.Context, j *jobs.Running) error {
		said <- "runs " + j.Data.(string)
		<-ctx.Done()
		return ctx.Err()
	})
	return effects.Start(effects.Options{
		Score: f.score, Jobs: runner, Log: log, Announce: f.Announce,
		Notify: func(_, _, text string) { said <- text },
		Kill:   func(session string) error { <-release; said <- "killed " + session; return nil },
		Spawn: func(name string, _ jobs.Spec, _ string, _ score.Actor) error {
			if !slices.ContainsFunc(f.score.Effects(), func(e score.Effect) bool { return e.Target == name && e.Started }) {
				name += " before its row said so"
			}
			said <- "spawned " + name
			return nil
		},
	})
}

func (f *fixture) hears(said <-chan string, want ...string) {
	f.t.Helper()
	missing := map[string]bool{}
	for _, text := range want {
		missing[text] = true
	}
	for len(missing) > 0 {
		got := <-said
		if !missing[got] {
			f.t.Fatalf("heard %q, want %q", got, want)
		}
		delete(missing, got)
	}
}

func TestAJobExitsOnceAndNeverRunsTwice(t *testing.T) {
	f, said := start(t), make(chan string, 10)
	f.save("home/rules/hear.yaml", scripted("match: {event: job-exit, queue: q}", `notify("%s %s" % (event.job["data"], event.job["outcome"]))
if event.job["data"] == "c":
    fail("a slip, which undoes the notice")`))
	stop := f.carryOut(said, nil)
	id, err := f.eval(`ids = [jobs.run("rt:wait", queue="q", data=name, timeout="1h") for name in ["a", "b", "c", "d"]]
jobs.cancel(ids[2])
jobs.cancel(ids[3])
response.answer(ids[1])`)
	check(t, err)
	f.hears(said, "runs a", "d cancelled")
	f.until("only a and b are left", func() bool { return len(f.score.Effects()) == 2 })
	stop()

	defer f.carryOut(said, nil)()
	f.hears(said, "a lost", "runs b")
	_, err = f.eval("jobs.cancel(" + id + ")")
	check(t, err)
	f.hears(said, "b cancelled")
	f.until("every effect is settled", func() bool { return len(f.score.Effects()) == 0 })
}

func TestAJobsEndThatABuiltInRuleFailsOnIsToldAndTriedAgain(t *testing.T) {
	f, said := start(t), make(chan string, 10)
	copyWith := func(atEnd string) {
		f.load("home/rules/copy.yaml", scripted("name: builtin:landing-work\nmatch: [{event: job-exit}, {event: command}]",
			"if event.job: return "+atEnd+"\njobs.cancel(jobs.run('rt:wait a', data='a'))"))
	}
	copyWith("fail('a slip')")
	_, err := f.command("go")
	check(t, err)
	stop := f.carryOut(said, nil)
	notice := <-said
	f.until("only the job is left", func() bool { return len(f.score.Effects()) == 1 })
	stop()
	for _, part := range []string{`the job "rt:wait a"`, "copy.yaml:", "a slip", "rt restart"} {
		if !strings.Contains(notice, part) {
			t.Fatalf("%q is not in %q", part, notice)
		}
	}
	copyWith("notify('it was ' + event.job['outcome'])")
	defer f.carryOut(said, nil)()
	f.hears(said, "it was cancelled")
	f.until("the job is settled", func() bool { return len(f.score.Effects()) == 0 })
}

func TestNoEffectWaitsBehindAnotherSessions(t *testing.T) {
	f, said, release := start(t), make(chan string, 10), make(chan struct{})
	defer f.carryOut(said, release)()
	_, err := f.eval("agents.kill('ann')\nagents.spawn('x', name='ann')\nagents.spawn('x', name='new')\nnotify('hello')")
	check(t, err)
	f.hears(said, "spawned new", "hello")
	close(release)
	f.hears(said, "killed id-ann")
	f.hears(said, "spawned ann")
}

func TestASpawnThatACrashCutOffIsNotStartedAgain(t *testing.T) {
	f, said := start(t), make(chan string, 10)
	_, err := f.eval("agents.spawn('deploy now', name='first')\nagents.spawn('x', name='second')")
	check(t, err)
	check(t, f.score.Start(f.score.Effects()[0].ID))
	defer f.carryOut(said, nil)()
	f.hears(said, "spawned second", `eval could not spawn: the server ended as "deploy now" was starting, so it is not started again`)
	f.until("both are settled", func() bool { return len(f.score.Effects()) == 0 })
}

func TestANudgeGoesWithItsReason(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		script  string
		waiting int
	}{
		{`[t.upsert(id, {"state": "held"}) for id in "abc".elems()]
[agents.nudge("ann", "still held", cause=("t", id), as_long_as={"state": "held"}) for id in "abx".elems()]
agents.nudge("ann", "exists", cause=("t", "c"))`, 3},
		{`t.update("a", {"other": 1}); t.update("c", {"state": "free"})`, 3},
		{`t.update("a", {"state": "free"})`, 2},
		{`t.delete("b"); t.delete("c")`, 0},
	} {
		_, err := f.eval("t = db.table('t')\n" + c.script)
		if check(t, err); len(f.score.Effects()) != c.waiting {
			t.Errorf("after %s these wait: %v", c.script, f.score.Effects())
		}
	}
}

func TestAProjectsRulesAreLoadedForItsFirstEvent(t *testing.T) {
	f := start(t)
	f.load(shopRule, scripted(onTool, "response.deny('no')"))
	f.trust(f.shop)
	f.restart()
	got, err := f.Fire(score.Event{Type: "pre-tool-use", SessionID: "ann", Project: f.shop, ToolName: "Bash"})
	if got.Decision != score.Deny {
		t.Error(got, err)
	}
}

// BenchmarkNudge adds and withdraws one while others wait.
func BenchmarkNudge(b *testing.B) {
	for _, waiting := range []string{"100", "10000"} {
		b.Run(waiting, func(b *testing.B) {
			f := start(b)
			_, err := f.eval("[agents.nudge('ann', 'hi', cause=('t', str(i))) for i in range(" + waiting + ")]")
			check(b, err)
			f.load("home/rules/eval.yaml", scripted(onCommand, "agents.withdraw('t', 'x')\nagents.nudge('ann', 'hi', cause=('t', 'x'))"))
			for b.Loop() {
				_, err := f.command("go")
				check(b, err)
			}
		})
	}
}
