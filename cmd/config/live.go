package config

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Live is the settings as last saved without a mistake.
type Live struct {
	current atomic.Pointer[Config]

	mu       sync.Mutex
	problem  error
	watchers map[*func()]struct{}
}

// Fixed holds c for good, for callers that have no file to follow.
func Fixed(c *Config) *Live {
	l := &Live{watchers: map[*func()]struct{}{}}
	l.current.Store(c)
	return l
}

// Follow loads path now and whenever it is saved, until stop is called.
func Follow(path string, check Check) (l *Live, stop func(), err error) {
	l = Fixed(Default())
	var loading sync.Mutex
	reload := func() {
		loading.Lock()
		defer loading.Unlock()
		l.update(Load(path, check))
	}
	if stop, err = watchSaves(path, reload); err != nil {
		return nil, nil, err
	}
	reload()
	return l, stop, nil
}

// Get returns the settings in force.
func (l *Live) Get() *Config { return l.current.Load() }

// Problem is the mistake in the file as it stands, or nil.
func (l *Live) Problem() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.problem
}

// Watch calls changed, which must not block, after each reload.
func (l *Live) Watch(changed func()) (cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watchers[&changed] = struct{}{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watchers, &changed)
	}
}

func (l *Live) update(c *Config, problem error) {
	l.mu.Lock()
	l.problem = problem
	if problem == nil {
		l.current.Store(c)
	}
	watchers := slices.Collect(maps.Keys(l.watchers))
	l.mu.Unlock()
	for _, changed := range watchers {
		(*changed)()
	}
}
