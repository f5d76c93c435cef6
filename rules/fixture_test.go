package rules

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	projects "ragtime/cmd/repo/project"
	"ragtime/rules/lib"
	"ragtime/score"
	"ragtime/term/watch"
)

var human = score.Actor{Name: score.Human}

// A fixture is an engine on a throwaway store, with a home and two projects, each with one session.
type fixture struct {
	*Engine
	t          testing.TB
	dir        string
	shop, blog string
}

func start(t testing.TB) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := &fixture{t: t, dir: dir, shop: dir + "/shop", blog: dir + "/blog"}
	for _, name := range []string{"home/rules", "home/fs", "shop", "blog"} {
		check(t, os.MkdirAll(f.path(name), 0o700))
	}
	s, err := score.Open(score.Options{Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	s.SetScopes("active_sessions", func() []string { return []string{"human", "ann", "bob"} })
	f.startOn(s)
	t.Cleanup(func() {
		f.Close()
		s.Close()
	})
	return f
}

func (f *fixture) startOn(s *score.Score) {
	var err error
	f.Engine, err = Prepare()(Options{
		Score: s, Log: slog.New(slog.DiscardHandler), Dir: f.path("home/rules"), Mount: f.path("home/fs"), Locate: projects.Locate,
		Agents: sessions{{Name: "ann", ShellID: "id-ann", Agent: "claude", State: "idle", Project: f.shop, Team: &lib.Team{}}, {Name: "bob", ShellID: "id-bob", Agent: "codex", State: "idle", Project: f.blog}},
	})
	check(f.t, err)
}

func (f *fixture) restart() {
	f.Close()
	f.startOn(f.score)
}

type sessions []lib.Session

func (s sessions) List() []lib.Session                  { return s }
func (sessions) Capture(shellID string) (string, error) { return "screen of " + shellID, nil }

func (s sessions) Get(name string) (lib.Session, bool) {
	if i := slices.IndexFunc(s, func(c lib.Session) bool { return c.Name == name || c.ShellID == name }); i >= 0 {
		return s[i], true
	}
	return lib.Session{}, false
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

// save writes a file and leaves it to the watcher.
func (f *fixture) save(name, text string) {
	f.t.Helper()
	check(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	check(f.t, os.WriteFile(f.path(name), []byte(text), 0o600))
}

// load saves a file and has it read.
func (f *fixture) load(name, text string) {
	f.t.Helper()
	f.save(name, text)
	f.Use(f.shop)
	f.Use(f.blog)
	f.Reload()
}

func (f *fixture) trust(root string) {
	f.t.Helper()
	check(f.t, f.Trust(root, f.Inspect(root).Digest))
}

func (f *fixture) info(name string) Info {
	for _, info := range f.List() {
		if info.File == f.path(name) {
			return info
		}
	}
	return Info{}
}

// is requires a file's status, and a part of its problem.
func (f *fixture) is(name string, status Status, problem string) {
	f.t.Helper()
	if got := f.info(name); got.Status != status || !strings.Contains(got.Problem, problem) || problem == "" && got.Problem != "" {
		f.t.Fatalf("%s is %s (%s), want %s (%s)", name, got.Status, got.Problem, status, problem)
	}
}

func (f *fixture) has(path string) bool {
	_, err := f.score.Stat(path)
	return err == nil
}

// until waits for a condition, which it tests whenever the engine or the store reports a change.
func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	changed := watch.NewSignal()
	defer f.Watch(changed.Raise)()
	defer f.score.Watch(func(score.Changes) { changed.Raise() })()
	for timeout := time.After(30 * time.Second); !holds(); {
		select {
		case <-changed:
		case <-timeout:
			f.t.Fatalf("gave up waiting until %s; problems: %q", what, f.Problems())
		}
	}
}

func (f *fixture) write(path, body string) error { return f.score.WriteFile(human, path, []byte(body)) }

func (f *fixture) read(path string) string {
	f.t.Helper()
	text, err := f.score.ReadFile(path)
	check(f.t, err)
	return string(text)
}

// toolCall fires pre-tool-use for a session.
func (f *fixture) toolCall(session string) (score.Response, error) {
	return f.score.Fire(score.Event{Type: "pre-tool-use", Actor: score.Actor{Name: session}, SessionID: session, ToolName: "Bash"})
}

// context is what the rules add to a session's context on a tool call.
func (f *fixture) context(session string) string {
	f.t.Helper()
	response, err := f.toolCall(session)
	check(f.t, err)
	return strings.Join(response.Context, ",")
}

// scripted is a rule whose script starts on the third line after head.
func scripted(head, script string) string {
	return head + "\nactions:\n  - script: |\n      " + strings.ReplaceAll(script, "\n", "\n      ") + "\n"
}

const onTool = "match: {event: pre-tool-use}"

func namespace(root string) string {
	return "vfs: [{root: " + root + ", table: " + root + ", writable: true}]\n"
}
