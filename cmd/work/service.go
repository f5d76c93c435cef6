// Package work is what agents have done and that has not landed, whether `rt new` began it or a task.
//
// A name leads to one Work (Service.Resolve), which has one Target and, at any moment, one Revision.
// Whatever shows, lands or pushes the work takes that value. A Project owns the settings that count.
//
// What to do next with a task is for the rules in assets/rules/landing-*.yaml, which run each step in git as a job, such as
// rt:land-start and rt:land-save. A job's data is the step's request, and its result the answer. Any step may be cut
// off and taken again, so each asks git how things stand.
package work

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/rules"
	"ragtime/rules/jobs"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/proc"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// Options are what a Service works with.
type Options struct {
	Home          home.Home
	Log           *slog.Logger
	Score         *score.Score
	Jobs          *jobs.Runner
	Mux           *mux.Mux
	Agents        *agent.Registry
	Keeper        Keeper   // or nil
	Env           []string // for git
	ReadTeamFile  TeamFileReader
	KeepDiscarded func() time.Duration
}

// Service is the work of all projects in one server.
type Service struct {
	Options
	Rules *rules.Engine // from Start on

	// These are supplied by the packages above, before any job runs.

	// Upstream returns the target of work that lands on a remote: what stands there for a local branch.
	Upstream func(ctx context.Context, p *Project, repo *worktree.Project, branch string, fetch bool) (Target, error)
	// Facts measures finished work, for the rules that may hold it. The value must be plain data.
	Facts func(ctx context.Context, p *Project, change diff.Change, commits []git.Logged, t task.Task) (any, error)
	// RunConfined is Jobs.Run for a setup on a commit that is not the user's own.
	RunConfined func(ctx context.Context, p *Project, spec jobs.Spec) (jobs.Result, error)
	// AskForge comes before the human's landing, and may refresh w. If it returns a task's id, nothing is left to hand in.
	AskForge func(ctx context.Context, by Caller, w *Work, req LandRequest) (id string, err error)

	mu       sync.Mutex
	projects map[string]*Project // by root

	discarded watch.Signal
	expiring  sync.Mutex // keeps a checkout from being forgotten, as having no discarded work, just as it gains some
}

// Caller is who asks a service for something, and from where.
type Caller struct {
	Actor score.Actor `json:"-"`
	Cwd   string
	Env   []string
	// Tell, if set, hears of what takes long, or what they should know on the way. It may be called from several goroutines.
	Tell func(text string) `json:"-"`
}

func (c Caller) tell(text string) {
	if c.Tell != nil {
		c.Tell(text)
	}
}

// Getenv reads the caller's environment.
func (c Caller) Getenv(name string) string { return proc.Getenv(c.Env, name) }

// Editor is the shell command that opens the caller's editor.
func (c Caller) Editor() string { return cmp.Or(c.Getenv("EDITOR"), c.Getenv("VISUAL"), "vi") }

// IsHuman reports whether the caller is the user, and no session.
func (c Caller) IsHuman() bool { return c.Actor.Name == score.Human }

// gitEnv is the variables that git gets for a caller. An agent's could name a filter for the server to run.
func (s *Service) gitEnv(by Caller) []string {
	if by.IsHuman() && by.Env != nil {
		return by.Env
	}
	return s.Env
}

// New gives the jobs their steps, and makes a claim or a finish through the tree wait for its own.
func New(o Options) (*Service, error) {
	s := &Service{Options: o, projects: map[string]*Project{}, discarded: watch.NewSignal()}
	handle(s, "start", start)
	handle(s, "save", save)
	handle(s, "gather", gather)
	handle(s, "park", park)
	o.Score.SetAwait(s.awaitFileOperation)
	return s, s.loadProjects()
}

// Start begins what the service does unasked: it follows the team files, ends holds, and deletes discarded work when that is due.
func (s *Service) Start(engine *rules.Engine) (stop func()) {
	s.Rules = engine
	changed := watch.NewSignal()
	stops := []func(){
		engine.Watch(changed.Raise),
		s.loop("following the team files", changed, func(context.Context) (<-chan time.Time, error) { return nil, s.FollowTrust() }),
		s.loop("expiring discarded work", s.discarded, s.expire),
		s.loop("putting right a landing that was cut off", nil, s.recoverCheckouts),
		s.startReleasing(),
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

// loop runs a turn now, after each signal, and when the last turn has asked to be woken, until it is stopped.
func (s *Service) loop(what string, signal watch.Signal, turn func(context.Context) (wake <-chan time.Time, err error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(rescue.Func(what, func() {
		for ctx.Err() == nil {
			var wake <-chan time.Time
			if err := rescue.Call(what, func() (err error) { wake, err = turn(ctx); return err }); err != nil && ctx.Err() == nil {
				s.Log.Warn(what, "error", err)
			}
			select {
			case <-signal:
			case <-wake:
			case <-ctx.Done():
			}
		}
	}))
	return func() { cancel(); running.Wait() }
}

func some(names []string) string { return term.Some(names, 10) }
