package rules

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// Options configure an Engine.
type Options struct {
	Score  *score.Score
	Agents lib.Agents
	Log    *slog.Logger
	Dir    string                      // the home's rules folder
	Mount  string                      // where the Score is, or will be, mounted
	Access func(shellID string) string // see lib.World
	Queue  lib.Machine                 // the merge queue's
	// Locate resolves a path's links without entering the mount. For a missing name it returns the
	// directory that lacks it, and an *fs.PathError. Only with no mount may it be nil.
	Locate func(mount, path string) (string, error)
}

// Engine keeps the Score's rules in step with the files. Its methods are safe for concurrent use.
// Those that only report never wait for a reload or a transaction.
type Engine struct {
	score *score.Score
	world *lib.World
	disk  disk

	loaded   atomic.Pointer[loaded]
	watchers watch.List[func()]

	mu       sync.Mutex // held through a reload
	builtIn  *folder
	home     *folder
	projects []*project
	ledger   *ledger
	timers   timers
	watcher  *watcher
	closed   bool
}

// loaded is what the last reload found.
type loaded struct {
	set      *set
	projects []Project
	// trouble is what went wrong with the reload itself.
	trouble []error
}

// Prepare reads the built-in rules in the background. Its result, to be called once, starts
// an engine that loads them and the home's, and follows them until Close.
func Prepare() (start func(Options) (*Engine, error)) {
	builtIn := sync.OnceValue(func() *folder { return builtInFolder(rulefile.ParseSound) })
	rescue.Go("reading the built-in rules", func() { builtIn() })
	return func(o Options) (*Engine, error) { return startWith(o, builtIn()) }
}

func startWith(o Options, builtIn *folder) (*Engine, error) {
	e := &Engine{
		score:   o.Score,
		world:   &lib.World{Agents: o.Agents, Log: o.Log, Now: time.Now, Mount: o.Mount, Access: o.Access, Queue: o.Queue},
		disk:    disk{resolve: o.Locate},
		builtIn: builtIn,
		home:    &folder{origin: FromHome, dir: o.Dir},
		timers:  timers{score: o.Score},
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(o.Mount)); err == nil {
		e.disk.mount = filepath.Join(parent, filepath.Base(o.Mount))
	}
	var err error
	if e.ledger, err = openLedger(o.Score); err != nil {
		return nil, err
	}
	e.watcher = newWatcher(e.disk, e.Reload)
	e.loaded.Store(&loaded{set: new(set)})
	e.Reload()
	return e, nil
}

// Close stops the timers and the watching. The rules stay declared.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.watcher.close()
	e.timers.close()
}

// Reload reads the files now. A save causes it by itself, a moment later.
func (e *Engine) Reload() { _ = e.change(func() error { return nil }) }

// change runs f under the lock and then, unless it fails, reloads.
func (e *Engine) change(f func() error) error {
	changed, err := func() (bool, error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if err := f(); err != nil || e.closed {
			return false, err
		}
		return e.reload(), nil
	}()
	if changed {
		e.notify()
	}
	return err
}

func (e *Engine) reload() (changed bool) {
	folders := []*folder{e.builtIn, e.home}
	for _, p := range e.projects {
		folders = append(folders, &p.kept, &p.fresh)
	}
	// Watching comes before reading, so that no save falls between the two.
	_ = e.watcher.follow(e.watched())
	e.home.fill(e.disk.list(e.home.dir), e.builtIn.modules)
	for _, p := range e.projects {
		p.scan(e.disk, e.builtIn.modules)
	}
	troubles := []error{e.watcher.follow(e.watched())} // reading may have found links to follow
	for _, f := range folders[1:] {
		e.ledger.recall(f)
	}

	r := resolver{sources: sourcesOf(e.builtIn), folders: folders, ledger: e.ledger}
	r.resolve()
	old, next := e.loaded.Load(), &loaded{set: newSet(r.entries, e.world, e.notify)}
	if slices.EqualFunc(old.set.entries, next.set.entries, sameEntry) {
		next.set = old.set
	} else if err := next.set.declare(e.score); err != nil {
		next.set, troubles = old.set, append(troubles, fmt.Errorf("the rules stay as they were: %w", err))
	} else {
		troubles = append(troubles, e.adopt(next.set, old.set))
	}
	for _, p := range e.projects {
		next.projects = append(next.projects, p.describe())
	}
	next.trouble = slices.DeleteFunc(troubles, func(err error) bool { return err == nil })
	e.loaded.Store(next)
	return next.set != old.set || len(next.trouble)+len(old.trouble) > 0 ||
		!slices.EqualFunc(old.projects, next.projects, func(a, b Project) bool {
			return a.Digest == b.Digest && slices.Equal(a.Changed, b.Changed) && fmt.Sprint(a.Misnamed) == fmt.Sprint(b.Misnamed)
		})
}

func sameEntry(a, b *entry) bool {
	return a.file == b.file && a.rule == b.rule && a.gone == b.gone && fmt.Sprint(a.problem) == fmt.Sprint(b.problem) &&
		a.untrusted == b.untrusted
}

// adopt does what follows from a set's being in force.
func (e *Engine) adopt(s, old *set) error {
	e.timers.keep(s.entries)
	logged := map[string]bool{}
	for _, entry := range old.entries {
		logged[fmt.Sprint(entry.problem)] = true
	}
	for _, entry := range s.entries {
		if entry.problem == nil {
			entry.file.good = entry.rule
		} else if !logged[entry.problem.Error()] {
			e.world.Log.Warn("rule file not loaded", "problem", entry.problem)
		}
	}
	return e.ledger.record(s.entries, e.projects)
}

// Watch calls f, which must not block, whenever List, Problems or Projects would give another answer.
func (e *Engine) Watch(f func()) (cancel func()) { return e.watchers.Add(f) }

func (e *Engine) notify() {
	for f := range e.watchers.All() {
		f()
	}
}
