package forge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

const (
	// firstRetry is the pause after a step has failed once.
	firstRetry = 5 * time.Second
	// These bound the wait for a silent network. A step may upload a lot, and run the user's hook.
	lookPatience = 5 * time.Minute
	stepPatience = 30 * time.Minute
)

// Service sends and follows the pull requests of one server. While there are none, it has no timer.
type Service struct {
	work *work.Service
	dial Dial

	ctx       context.Context // ends with Stop
	cancel    context.CancelFunc
	running   sync.WaitGroup
	unwatch   func()
	following atomic.Int32 // projects with an open pull request

	mu       sync.Mutex
	projects map[*work.Project]*project
}

// A project has two loops, so that a slow push delays no news.
type project struct {
	*work.Project
	service          *Service
	toStep, toFollow watch.Signal

	looking    sync.Mutex // held during a look, since each builds on the memory that the last has stored
	lastLook   time.Time  // this and the next two are the following loop's
	lastFailed bool       // if only for one pull request
	pace       pace

	mu     sync.Mutex
	forges map[string]Forge // by URL
}

// Start takes up what the last server left. The rules must be loaded.
func Start(w *work.Service, dial Dial) *Service {
	s := &Service{work: w, dial: dial, projects: map[*work.Project]*project{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	changed := watch.NewSignal()
	s.unwatch = w.Score.Watch(func(c score.Changes) {
		if slices.ContainsFunc(c.Entries, func(e score.Entry) bool { return e.Key.Table == table }) {
			changed.Raise()
		}
	})
	s.loop("noticing pull requests", changed, s.rouse)
	return s
}

// Stop cuts off what is under way. The next server takes it again.
func (s *Service) Stop() {
	s.unwatch()
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.running.Wait()
}

// loop runs a turn now, after each signal, and at the time that the last turn named, if it named one.
func (s *Service) loop(what string, signal watch.Signal, turn func(context.Context) (time.Time, error)) {
	s.running.Go(rescue.Func(what, func() {
		for s.ctx.Err() == nil {
			var next time.Time
			if err := rescue.Call(what, func() (err error) { next, err = turn(s.ctx); return err }); err != nil && s.ctx.Err() == nil {
				s.work.Log.Error(what, "error", err)
				next = time.Now().Add(time.Minute)
			}
			var due <-chan time.Time
			if !next.IsZero() {
				due = time.After(time.Until(next))
			}
			select {
			case <-signal:
			case <-due:
			case <-s.ctx.Done():
			}
		}
	}))
}

// rouse has each project look at what it is asked to do.
func (s *Service) rouse(context.Context) (time.Time, error) {
	all, err := subjects(s.work.Score)
	following := map[*project]bool{}
	for _, one := range all {
		if p := s.project(s.work.Project(one.Project)); one.PR.IsOpen() {
			following[p] = true
		}
	}
	s.following.Store(int32(len(following)))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		p.toStep.Raise()
		p.toFollow.Raise()
	}
	return time.Time{}, err
}

func (s *Service) project(of *work.Project) *project {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.projects[of]
	if p == nil {
		p = &project{Project: of, service: s, toStep: watch.NewSignal(), toFollow: watch.NewSignal(), forges: map[string]Forge{}}
		if s.projects[of] = p; s.ctx.Err() == nil {
			s.loop("sending pull requests", p.toStep, p.step)
			s.loop("following pull requests", p.toFollow, p.follow)
		}
	}
	return p
}

func (p *project) subjects() ([]subject, error) {
	all, err := subjects(p.service.work.Score)
	return slices.DeleteFunc(all, func(s subject) bool { return s.Project != p.Root() }), err
}

// step takes the first step that is due. One that fails is taken again, ever less often.
func (p *project) step(ctx context.Context) (next time.Time, err error) {
	all, err := p.subjects()
	for _, s := range all {
		take := map[string]func(context.Context, *worktree.Project, subject) error{stepSend: p.send, stepSettle: p.settle}[s.record.Step]
		if take == nil {
			continue
		}
		if due := s.record.changed().Add(backOff(firstRetry, s.record.Failures)); s.record.Failures > 0 && time.Now().Before(due) {
			if next.IsZero() || due.Before(next) {
				next = due
			}
			continue
		}
		limited, cancel := context.WithTimeoutCause(ctx, stepPatience, errors.New("the remote did not answer in half an hour"))
		defer cancel()
		repo, failed := p.Open(limited)
		if failed == nil {
			failed = take(limited, repo, s)
		}
		if failed != nil && ctx.Err() == nil {
			err = errors.Join(err, tell(p.Project, "pr-trouble", troubleOf(s.record.Step, failed, s.ID), nil))
		}
		return time.Now(), err
	}
	return next, err
}

// forge returns the one that a remote is fetched from.
func (p *project) forge(ctx context.Context, repo git.Repo, remote string) (Forge, error) {
	url, _, err := repo.HostedURLs(ctx, remote)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forges[url] == nil {
		f, err := p.service.dial(ctx, url, func() []string { return git.WithoutRepoVars(slices.Concat(p.service.work.Env, p.Env())) })
		if err != nil {
			return nil, err
		}
		p.forges[url] = f
	}
	return p.forges[url], nil
}

func (p *project) usage() (all Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.forges {
		used := f.Usage()
		all = Usage{Spent: all.Spent + used.Spent, PerHour: max(all.PerHour, used.PerHour)}
	}
	return all
}
