package work_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git/gittest"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/team"
	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
	"ragtime/cmd/work/queue/steps"
	"ragtime/cmd/work/task"
	"ragtime/rules"
	"ragtime/rules/effects"
	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
	"ragtime/score"
)

// A world is the built-in rules, jobs and real git, with no server around them. The test plays the agents.
type world struct {
	gittest.Place
	score   *score.Score
	rules   *rules.Engine
	landing *work.Service
	project *worktree.Project
	setup   string // of each worker's worktree

	mu       sync.Mutex
	sessions []lib.Session
	notices  []string
}

type land = map[string]any

var human = score.Actor{Name: score.Human}

// counted is a check that fails if there is a file named bad. Each run leaves a line in ~/checks, and waits while there is a ~/hold.
const counted = `git rev-parse HEAD >>~/checks; while [ -e ~/hold ]; do sleep 0.02; done; if [ -e bad ]; then echo bad is there; exit 1; fi`

func newWorld(t *testing.T, settings land) *world {
	t.Parallel()
	w := &world{Place: gittest.New(t)}
	h, log := home.Home(filepath.Join(w.Dir, ".ragtime")), slog.New(slog.DiscardHandler)
	w.must(os.Mkdir(string(h), 0o700))
	runner, err := jobs.Open(jobs.Options{Dir: h.Path("jobs"), Env: w.Env, Log: log})
	w.must(err)
	w.score, err = score.Open(score.Options{Log: log})
	w.must(err)
	w.landing, err = work.New(work.Options{Home: h, Log: log, Score: w.score, Jobs: runner, Env: w.Env, ReadTeamFile: team.ReadSettings})
	w.must(err)
	steps.Register(w.landing)
	w.rules, err = rules.Prepare()(rules.Options{Score: w.score, Agents: w, Log: log, Dir: h.Rules(), Queue: queue.StepJSON})
	w.must(err)
	stopWork := w.landing.Start(w.rules)
	stop := effects.Start(effects.Options{Score: w.score, Jobs: runner, Log: log, Announce: w.announce, Notify: func(_, _, text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.notices = append(w.notices, text)
	}})
	t.Cleanup(func() {
		stop()
		stopWork()
		w.rules.Close()
		w.score.Close()
	})
	w.project, err = worktree.Open(t.Context(), h, w.Dir+"/shop", w.Env)
	w.must(err)
	w.declare(settings)
	return w
}

func (w *world) announce(events ...score.Event) (score.Response, error) {
	response, err := w.rules.Announce(events...)
	if err != nil {
		w.T.Errorf("%s: %v", events[0].Type, err)
	}
	return response, err
}

func (w *world) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

func (w *world) declare(settings land) {
	settings = maps.Clone(settings)
	if settings != nil {
		settings["confine"] = false // the checks here leave notes in the home
	}
	text, _ := json.Marshal(settings)
	file, err := yamlfile.Parse("team.yaml", text)
	w.must(err)
	var parsed work.Settings
	w.must(file.Decode(&parsed))
	p := w.landing.Project(w.project.Root)
	w.must(p.UseFile("team.yaml", parsed))
	_, err = p.Attend(work.Caller{})
	w.must(err)
}

func (w *world) List() []lib.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.sessions)
}

func (w *world) Get(name string) (lib.Session, bool) {
	for _, s := range w.List() {
		if s.Name == name || s.ShellID == name {
			return s, true
		}
	}
	return lib.Session{}, false
}

func (*world) Capture(string) (string, error) { return "", nil }

// A worker is a session in a worktree.
type worker struct {
	*world
	actor score.Actor
	tree  *worktree.Tree
}

func (w *world) worker(name string) *worker {
	w.T.Helper()
	tree, err := w.project.Ensure(w.T.Context(), name, worktree.Setup{Script: w.setup, Run: func(context.Context, []string, string, []string) error {
		w.Sh("shop.worktrees/"+name, w.setup)
		return nil
	}})
	w.must(err)
	return &worker{w, w.session(name, tree.Top), tree}
}

func (w *world) session(name, worktree string) score.Actor {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions = append(w.sessions, lib.Session{Name: name, ShellID: "id-" + name, Agent: "claude", State: "working", Project: w.project.Root, Worktree: worktree})
	return score.Actor{Name: name, ShellID: "id-" + name}
}

func (w *worker) sh(script string) string {
	w.T.Helper()
	return w.Sh("shop.worktrees/"+w.actor.Name, script)
}

func (w *world) move(by score.Actor, id, dir string) error {
	r, err := w.score.Get(score.Key{Table: task.Table, ID: id})
	if r == nil && err == nil {
		return w.score.WriteFile(by, dir+"/"+id+".json", []byte(`{"title": "Do `+id+`"}`))
	}
	return w.score.Rename(by, w.score.PathOf(r), dir+"/"+id+".json", false)
}

// claim makes the task if there is none.
func (w *worker) claim(id string) {
	w.T.Helper()
	w.must(w.move(w.actor, id, "tasks/active"))
}

func (w *worker) finish(id string) {
	w.T.Helper()
	w.must(w.move(w.actor, id, "tasks/done"))
}

func (w *worker) does(id, script string) {
	w.T.Helper()
	w.claim(id)
	w.sh(script)
	w.finish(id)
}

func (w *worker) dies() {
	w.mu.Lock()
	w.sessions[slices.IndexFunc(w.sessions, func(s lib.Session) bool { return s.Name == w.actor.Name })].State = lib.Exited
	w.mu.Unlock()
	_, err := w.rules.Announce(score.Event{Type: "agent-exit", Actor: w.actor, SessionID: w.actor.Name, ShellID: w.actor.ShellID})
	w.must(err)
}

func (w *world) until(id, what string, holds func(task.Task) bool) task.Task {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(w.T.Context(), time.Minute)
	defer cancel()
	t, err := w.landing.Follow(ctx, id, holds)
	if err != nil || !holds(t) {
		w.T.Fatalf("%s never was %s: %+v %+v %+v\n%q", id, what, t, t.Landing, t.Returned, w.told())
	}
	return t
}

// settles waits until a task has come to rest, which must be in that state.
func (w *world) settles(id, state string) task.Task {
	w.T.Helper()
	t := w.until(id, "at rest", func(t task.Task) bool { return !t.Busy() && t.State != task.Queued && t.State != task.Checking })
	if t.State != state {
		w.T.Fatalf("%s is not %s: %+v %+v\n%q", id, state, t, t.Returned, w.told())
	}
	return t
}

func (w *world) delayed(id, why string) {
	w.T.Helper()
	w.until(id, "delayed by "+why, func(t task.Task) bool { return strings.Contains(t.Delay, why) || !t.IsLanding() })
	t, _, _ := task.Get(w.score, id)
	w.contains(t.Delay, why)
}

func (w *world) eventually(what string, holds func() bool) {
	w.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); <-time.After(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatalf("never happened: %s\n%q", what, w.told())
		}
	}
}

func (w *world) brief(to, id string) string {
	message, err := w.score.Get(score.Key{Table: "messages", Scope: to, ID: "ragtime-task-" + id})
	w.must(err)
	return message.Body().Text("text")
}

func (w *world) told() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	notices := slices.Clone(w.notices)
	for _, e := range w.score.Effects() {
		if e.IsLastingNotice() {
			notices = append(notices, e.Text)
		}
	}
	return strings.Join(notices, "\n")
}

func (w *world) isTold(part string) {
	w.T.Helper()
	w.eventually("a notice of "+part, func() bool { return strings.Contains(w.told(), part) })
}

// checks returns the commits that counted has run on.
func (w *world) checks() []string {
	text, _ := os.ReadFile(w.Dir + "/checks")
	return strings.Fields(string(text))
}

// holdQueue keeps the check of a first task running until the result is called, so that others pile up behind it.
func (w *worker) holdQueue() (letGo func()) {
	w.T.Helper()
	w.Sh(".", "touch hold")
	w.does("first", "touch first")
	w.eventually("a check", func() bool { return len(w.checks()) > 0 })
	return func() { w.Sh(".", "rm hold") }
}

// is compares what a script prints in the user's checkout, with its lines joined by spaces.
func (w *world) is(script, want string) {
	w.T.Helper()
	if got := strings.Join(strings.Fields(w.Sh("shop", script)), " "); got != want {
		w.T.Fatalf("%s: got %q, want %q", script, got, want)
	}
}

func (w *world) user() work.Caller {
	return work.Caller{Actor: human, Cwd: w.Dir + "/shop", Env: w.Env}
}

// shows compares the files in the work that a name stands for, and returns that.
func (w *world) shows(name, files string) work.Revision {
	w.T.Helper()
	found, err := w.landing.Resolve(w.T.Context(), w.user(), name)
	w.must(err)
	r, err := found.Examine(w.T.Context())
	w.must(err)
	w.is("git diff --name-only --no-renames "+r.Base+" "+r.Tree, files)
	return r
}

func (w *world) has(branch, files string) {
	w.T.Helper()
	w.is("git ls-tree -r --name-only "+branch, files)
}

func (w *world) contains(text, part string) {
	w.T.Helper()
	if !strings.Contains(text, part) {
		w.T.Fatalf("%q is not in %q", part, text)
	}
}

func (w *world) refused(err error, why string) {
	w.T.Helper()
	if err == nil {
		w.T.Fatalf("it was not refused for %q", why)
	}
	w.contains(err.Error(), why)
}
