package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"ragtime/term/pty"
)

func open(t testing.TB, dir string) *Runner {
	r, err := Open(Options{Dir: dir, Env: append(os.Environ(), "A=server", "RAGTIME_SHELL_ID=x"), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func sh(script string) []string { return []string{"sh", "-c", script} }

func (r *Runner) processes() int { return pty.Tree{Mark: r.owner.Mark(0)}.Size() }

func TestEveryJobEndsInOneResultThatSaysWhyAndLeavesNoProcess(t *testing.T) {
	r := open(t, t.TempDir())
	r.Handle("panic", func(context.Context, *Running) error { panic("slip") })
	r.Handle("steps", func(ctx context.Context, j *Running) error {
		return errors.Join(j.Exec(ctx, sh("echo $A"), "", []string{"A=one"}), j.Exec(ctx, sh("echo $A; exit 2"), "", nil))
	})
	for _, c := range []struct {
		spec    Spec
		outcome Outcome
		status  int
		output  string
	}{
		{Spec{Command: sh("echo $A$RAGTIME_SHELL_ID; pwd >&2; cat"), Dir: "/", Env: []string{"A=job"}}, OK, 0, "job\n/\n"},
		{Spec{Command: sh("echo no; exit 3")}, Failed, 3, "no\n"},
		{Spec{Command: sh("kill -9 $$")}, Failed, 137, "killed by SIGKILL]\n"},
		{Spec{Command: []string{"no-such-program"}}, Failed, -1, `cannot run "no-such-program"`},
		{Spec{Command: sh("true"), Dir: "/no/such"}, Failed, -1, `cannot start in "/no/such"`},
		{Spec{Command: sh("sleep 600 & sleep 600"), Timeout: 200 * time.Millisecond}, TimedOut, -1, "timeout of 200ms"},
		{Spec{Command: sh("sleep 600 &")}, OK, 0, "left running (1)"},
		{Spec{Command: []string{"cat", "/dev/zero"}}, Failed, -1, "limit of 256 MiB of output"},
		{Spec{Command: []string{"rt:steps"}}, Failed, 2, "one\nserver\n"},
		{Spec{Command: []string{"rt:panic"}}, Failed, -1, "slip"},
		{Spec{Command: []string{"rt:other"}}, Failed, -1, "no such job"},
	} {
		got, err := r.Run(context.Background(), c.spec)
		if err != nil || got.Outcome != c.outcome || got.Status != c.status || !strings.Contains(got.Output, c.output) {
			t.Errorf("%q gave %s, %d, %.200q, %v", c.spec.Command, got.Outcome, got.Status, got.Output, err)
		}
		if size := r.Log(got.ID).Size(); r.processes() != 0 || size > headSize+2*tailSize || !strings.Contains(r.tail(got.ID), c.output) {
			t.Errorf("%q left %d processes and a log of %d bytes", c.spec.Command, r.processes(), size)
		}
	}
}

func TestAQueueRunsInOrderAndHoldsUpNoOther(t *testing.T) {
	r := open(t, t.TempDir())
	events := make(chan string, 10)
	r.Handle("wait", func(ctx context.Context, j *Running) error {
		events <- j.ID + " runs"
		<-ctx.Done()
		return ctx.Err()
	})
	submit := func(id, queue string) {
		r.Submit(Order{ID: id, Spec: Spec{Command: []string{"rt:wait"}, Queue: queue}, Done: func(r Result) { events <- id + " " + string(r.Outcome) }})
	}
	expect := func(want ...string) {
		t.Helper()
		for _, want := range want {
			if got := <-events; got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	for _, id := range []string{"a", "b", "c", "d"} {
		submit(id, "q")
	}
	expect("a runs")
	r.Cancel("b")
	expect("b cancelled")
	submit("x", "other")
	expect("x runs")
	r.Cancel("x")
	expect("x cancelled")
	r.Cancel("a")
	expect("a cancelled", "c runs")
	r.Close()
	if got := <-events + "," + <-events; got != "c lost,d " && got != "d ,c lost" {
		t.Errorf("the end gave %q", got)
	}
}

func TestRetentionKeepsTheLatestAcrossARestart(t *testing.T) {
	dir := t.TempDir()
	r := open(t, dir)
	r.Handle("say", func(_ context.Context, j *Running) error { _, err := fmt.Fprint(j, j.Data); return err })
	r.Handle("keep", func(_ context.Context, j *Running) error { j.Keep(); j.Note("read me"); return nil })
	first, _ := r.Run(context.Background(), Spec{Command: []string{"rt:keep"}})
	second, _ := r.Run(context.Background(), Spec{Command: sh("echo me too")})
	var latest Result
	for i := range steps.room() + 5 {
		latest, _ = r.Run(context.Background(), Spec{Command: []string{"rt:say"}, Data: i})
	}
	r.Close()
	r = open(t, dir)
	if folders, _ := os.ReadDir(dir); len(folders) != steps.room()+2 || len(r.IDs()) != len(folders) {
		t.Errorf("%d folders and %d jobs are kept", len(folders), len(r.IDs()))
	}
	if got := r.tail(first.ID) + r.tail(second.ID); got != "[ragtime: read me]\nme too\n" {
		t.Errorf("the steps left %q of the logs before them", got)
	}
	// The last server ended before it could report this one.
	done := make(chan Result)
	r.Submit(Order{ID: latest.ID, Begun: true, Done: func(r Result) { done <- r }})
	if got := <-done; got.Outcome != OK || got.Output != "104" {
		t.Errorf("got %+v", got)
	}
}

func TestJobsThatOnlyWaitHoldUpNoOther(t *testing.T) {
	r := open(t, t.TempDir())
	waiting := make(chan struct{})
	r.Handle("wait", func(ctx context.Context, j *Running) error {
		j.Idle()
		waiting <- struct{}{}
		<-ctx.Done()
		return nil
	})
	for range maxRunning + 1 {
		r.Submit(Order{ID: NewID(), Spec: Spec{Command: []string{"rt:wait"}}, Done: func(Result) {}})
		<-waiting
	}
	if got, _ := r.Run(context.Background(), Spec{Command: sh("true")}); got.Outcome != OK {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkJob(b *testing.B) {
	r := open(b, b.TempDir())
	for b.Loop() {
		if got, _ := r.Run(context.Background(), Spec{Command: []string{"true"}}); got.Outcome != OK {
			b.Fatal(got)
		}
	}
}
