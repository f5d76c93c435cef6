package mux

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ragtime/term"
)

const patience = time.Minute

// fixture is a Mux that records its events and what it stores.
type fixture struct {
	*Mux
	t   *testing.T
	dir string

	record   sync.Mutex
	settings Settings
	saved    []byte
	events   []Event
}

func newFixture(t *testing.T) *fixture { return fixtureIn(t, t.TempDir()) }

func fixtureIn(t *testing.T, dir string) *fixture {
	f := &fixture{t: t, dir: dir, settings: defaultSettings()}
	f.settings.Shell = []string{"sh"}
	f.Mux = New(Options{
		LogDir: dir + "/logs",
		Env:    []string{"PS1=$ "},
		Settings: func() Settings {
			f.record.Lock()
			defer f.record.Unlock()
			return f.settings
		},
		Save: func(state []byte) error {
			f.record.Lock()
			defer f.record.Unlock()
			f.saved = state
			return nil
		},
	})
	f.Watch(func(event Event) {
		f.record.Lock()
		defer f.record.Unlock()
		f.events = append(f.events, event)
	})
	t.Cleanup(func() { f.ok(f.Close()) })
	return f
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) refused(err error, want string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func (f *fixture) configure(change func(*Settings)) {
	f.record.Lock()
	defer f.record.Unlock()
	change(&f.settings)
}

func (f *fixture) stored() string {
	f.record.Lock()
	defer f.record.Unlock()
	return string(f.saved)
}

// eventsOf lists a pane's events of the given kinds.
func (f *fixture) eventsOf(p *Pane, kinds ...EventKind) []Event {
	f.record.Lock()
	defer f.record.Unlock()
	return slices.DeleteFunc(slices.Clone(f.events), func(e Event) bool { return e.Pane != p || !slices.Contains(kinds, e.Kind) })
}

func (f *fixture) spawn(spec Spec) *Pane {
	f.t.Helper()
	if spec.Dir == "" {
		spec.Dir = f.dir
	}
	p, err := f.Spawn(spec)
	f.ok(err)
	return p
}

func script(text string) []string { return []string{"sh", "-c", text} }

func (f *fixture) context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	f.t.Cleanup(cancel)
	return ctx
}

// run spawns a pane and waits for its end.
func (f *fixture) run(spec Spec) *Pane {
	f.t.Helper()
	p := f.spawn(spec)
	f.ended(p)
	return p
}

func (f *fixture) ended(p *Pane) {
	f.t.Helper()
	_, err := p.Wait(f.context())
	f.ok(err)
}

func (f *fixture) shows(p *Pane, pattern string) {
	f.t.Helper()
	if err := p.WaitText(f.context(), regexp.MustCompile("(?m)"+pattern)); err != nil {
		f.t.Fatalf("waiting for %q: %v\n%s", pattern, err, p.Capture(term.CaptureOptions{}))
	}
}

func (f *fixture) typeIn(p *Pane, keys string) {
	f.t.Helper()
	f.ok(p.Type([]byte(keys)))
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	tick := time.NewTicker(2 * time.Millisecond)
	defer tick.Stop()
	for ctx := f.context(); !holds(); <-tick.C {
		if ctx.Err() != nil {
			f.t.Fatalf("never true: %s", what)
		}
	}
}

// restarted stops the Mux, and restores another from what it stored.
func (f *fixture) restarted() *fixture {
	f.t.Helper()
	f.ok(f.Close())
	next := fixtureIn(f.t, f.dir)
	f.ok(next.Restore([]byte(f.stored())))
	next.Revive()
	return next
}

func (f *fixture) file(name string) string {
	data, _ := os.ReadFile(f.dir + "/" + name)
	return string(data)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}
