package config

import (
	"bytes"
	"cmp"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"ragtime/rules/yamlfile"
	"ragtime/term/watch"
)

// settle lets an editor finish a save of several steps.
const settle = 50 * time.Millisecond

// Live is the settings as last saved without a mistake.
type Live struct {
	current  atomic.Pointer[Config]
	problem  atomic.Pointer[error]
	watchers watch.List[func()]
}

// Fixed holds c for good, for callers that have no file to follow.
func Fixed(c *Config) *Live {
	l := new(Live)
	l.update(c, nil)
	return l
}

// Follow loads path now and whenever it is saved, until stop is called. It keeps at lastGood a copy with no mistake, for
// a server that starts while the file has one: with the defaults, that would delete what the user's retention keeps.
func Follow(path, lastGood string, check Check) (l *Live, stop func(), err error) {
	kept, _ := yamlfile.Read(lastGood) // none means the defaults
	before, _ := Parse(lastGood, kept, check)
	l = Fixed(cmp.Or(before, Default()))
	var loading sync.Mutex
	reload := func() {
		loading.Lock()
		defer loading.Unlock()
		c, data, problem := load(path, check)
		if problem == nil && !bytes.Equal(data, kept) {
			if err := renameio.WriteFile(lastGood, data, 0o600, renameio.WithTempDir(filepath.Dir(lastGood))); err != nil {
				slog.Warn("no copy of the settings was kept", "error", err)
			}
			kept = data
		}
		l.update(c, problem)
	}
	misnamed := func(name string) bool { return yamlfile.NearlyNamed(name, filepath.Base(path)) }
	if stop, err = watch.Saves(path, misnamed, settle, reload); err != nil {
		return nil, nil, err
	}
	reload()
	return l, stop, nil
}

// Get returns the settings in force.
func (l *Live) Get() *Config { return l.current.Load() }

// Problem is the mistake in the file as it stands, or nil.
func (l *Live) Problem() error { return *l.problem.Load() }

// Watch calls changed, which must not block, after each reload.
func (l *Live) Watch(changed func()) (cancel func()) { return l.watchers.Add(changed) }

func (l *Live) update(c *Config, problem error) {
	if problem == nil {
		l.current.Store(c)
	}
	l.problem.Store(&problem)
	for changed := range l.watchers.All() {
		changed()
	}
}
