package viewtest

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ragtime/cmd/app"
	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/cmd/work"
	"ragtime/mux/agent"
	"ragtime/rules"
	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/score"
	"ragtime/score/fuse"
)

// newApp has the built-in rules, mailboxes for ann and bob, and no session.
func newApp(t testing.TB) *app.App {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	a := &app.App{Home: home.Home(t.TempDir()), Log: log, Config: config.Fixed(config.Default())}
	check(t, a.Home.Prepare())
	var err error
	a.Score, err = score.Open(score.Options{Log: log})
	check(t, err)
	t.Cleanup(func() { check(t, a.Score.Close()) })
	a.Score.SetScopes("active_sessions", func() []string { return []string{score.Human, "ann", "bob"} })
	a.Rules, err = rules.Prepare()(rules.Options{Score: a.Score, Agents: shells{}, Log: log, Dir: a.Home.Rules(), Mount: a.Home.Mount()})
	check(t, err)
	t.Cleanup(a.Rules.Close)
	a.Agents = agent.New(agent.Options{Log: log})
	a.Mount = fuse.New(fuse.Options{Dir: a.Home.Mount(), Score: a.Score, Log: log})
	a.Jobs, err = jobs.Open(jobs.Options{Dir: t.TempDir(), Log: log})
	check(t, err)
	t.Cleanup(a.Jobs.Close)
	a.Work, err = work.New(work.Options{Home: a.Home, Log: log, Score: a.Score, Jobs: a.Jobs, Agents: a.Agents})
	check(t, err)
	return a
}

// shells is what the rules know of sessions: any name is a shell's.
type shells struct{}

func (shells) List() []lib.Session            { return nil }
func (shells) Capture(string) (string, error) { return "", nil }

func (shells) Get(name string) (lib.Session, bool) {
	return lib.Session{Name: name, State: "shell"}, name != score.Human
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Elsewhere is the human at another terminal.
var Elsewhere = score.Actor{Name: score.Human, Terminal: "elsewhere"}

// Write saves a file from another terminal. fields are names and values in turn.
func (h *Host) Write(path string, fields ...any) {
	h.t.Helper()
	object := score.Object{}
	for pair := range slices.Chunk(fields, 2) {
		object[fmt.Sprint(pair[0])] = pair[1]
	}
	body, err := json.Marshal(object)
	check(h.t, err)
	check(h.t, h.App.Score.WriteFile(Elsewhere, path, body))
}

// Rule saves a rule file in the home, and loads it.
func (h *Host) Rule(text string) {
	h.t.Helper()
	check(h.t, os.WriteFile(filepath.Join(h.App.Home.Rules(), "test.yaml"), []byte(text), 0o600))
	h.App.Rules.Reload()
}

// WantFile requires that a record is at a path, and returns its fields.
func (h *Host) WantFile(path string) score.Object {
	h.t.Helper()
	info, err := h.App.Score.Stat(path)
	if err != nil {
		h.t.Fatalf("%v; the last failure shown is %q", err, h.Failure)
	}
	return info.Record.Data
}
