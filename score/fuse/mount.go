// Package fuse serves a Score to the kernel. It translates and decides nothing:
// what an operation means is in package score.
package fuse

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// Options configure a Mount.
type Options struct {
	Dir   string // the caller must be its only user: a mount found there is taken as stale
	Score *score.Score
	// Actor says who a process is. The id may be a thread's.
	Actor func(pid int) score.Actor
	Log   *slog.Logger
}

// Status says whether the tree is mounted.
type Status struct {
	Dir     string `json:"dir"`
	Mounted bool   `json:"mounted"`
	Reason  string `json:"reason,omitempty"` // why not, and what to do, in one line
}

const (
	unmounted        = "the tree is not mounted: run rt mount"
	unmountedOutside = "the tree was unmounted from outside: run rt mount"
)

// Mount is the tree's mount point, mounted or not.
type Mount struct {
	opts   Options
	reason atomic.Pointer[string] // nil while mounted

	changing sync.Mutex // held while mounting or unmounting
	server   *fuse.Server

	watchers watch.List[func()]
}

// New returns a Mount that is not mounted.
func New(opts Options) *Mount {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	m := &Mount{opts: opts}
	m.reason.Store(new(unmounted))
	return m
}

// Status never asks the mount itself, so it cannot block.
func (m *Mount) Status() Status {
	status := Status{Dir: m.opts.Dir}
	switch reason := m.reason.Load(); {
	case reason != nil:
		status.Reason = *reason
	case !isMountPoint(m.opts.Dir): // detached, but still in use
		status.Reason = unmountedOutside
	default:
		status.Mounted = true
	}
	return status
}

// Mount mounts the tree, if it is not mounted, clearing what a crash left there.
func (m *Mount) Mount() error {
	return m.change(func() error {
		if m.Status().Mounted {
			return nil
		}
		m.server = nil
		if err := m.serve(); err != nil {
			m.reason.Store(new(strings.Join(strings.Fields(err.Error()), " ")))
			return err
		}
		m.reason.Store(nil)
		return nil
	})
}

func (m *Mount) serve() error {
	if err := m.clear(); err != nil {
		return err
	}
	if err := os.MkdirAll(m.opts.Dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the mount point: %w", err)
	}
	covered, err := os.Open(m.opts.Dir)
	if err != nil {
		return fmt.Errorf("cannot open the mount point: %w", err)
	}
	defer covered.Close()
	// fusermount needs it writable. At any other time a write there should fail, not seem to work.
	_ = covered.Chmod(0o700)
	defer func() { _ = covered.Chmod(0o500) }()
	if err := m.opts.Score.Uncover(m.opts.Dir); err != nil {
		return fmt.Errorf("not mounted, as that would hide the files in %s: move them away (%w), then run rt mount", m.opts.Dir, err)
	}
	server, err := fuse.NewServer(guard{newFileSystem(m.opts)}, m.opts.Dir, &fuse.MountOptions{
		FsName:             "ragtime",
		Name:               "ragtime",
		Options:            platformOptions(),
		DirectMount:        true, // root needs no helper program
		DisableXAttrs:      true,
		DisableReadDirPlus: true,
		DisableSplice:      true,
		ExtraCapabilities:  fuse.CAP_ATOMIC_O_TRUNC,
		Logger:             slog.NewLogLogger(m.opts.Log.Handler(), slog.LevelWarn),
		PanicHandler: func(p any) fuse.Status {
			m.opts.Log.Error("panic in a file operation", "panic", p, "stack", string(debug.Stack()))
			return fuse.EIO
		},
	})
	if err != nil {
		return explainMountFailure(err)
	}
	rescue.Go("the mount", func() {
		server.Serve()
		_ = m.change(func() error {
			if m.server == server {
				m.server = nil
				m.reason.Store(new(unmountedOutside))
			}
			return nil
		})
	})
	if err := server.WaitMount(); err != nil {
		return cmp.Or(m.clear(), explainMountFailure(err))
	}
	m.server = server
	return nil
}

// Unmount takes the tree away at once, even if a shell is parked in it.
func (m *Mount) Unmount() error {
	return m.change(func() error {
		if err := m.clear(); err != nil {
			return err
		}
		m.server = nil
		m.reason.Store(new(unmounted))
		return nil
	})
}

func (m *Mount) clear() error {
	for isMountPoint(m.opts.Dir) {
		if err := detach(m.opts.Dir); err != nil {
			return fmt.Errorf("cannot unmount %s: %w", m.opts.Dir, err)
		}
	}
	return nil
}

func (m *Mount) change(f func() error) error {
	defer func() {
		for watcher := range m.watchers.All() {
			watcher()
		}
	}()
	m.changing.Lock()
	defer m.changing.Unlock()
	return f()
}

// Watch calls f when the status may have changed. f must not block.
func (m *Mount) Watch(f func()) (cancel func()) { return m.watchers.Add(f) }
