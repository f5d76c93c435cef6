// Package fuse serves a Score to the kernel.
package fuse

import (
	"errors"
	"log/slog"

	"ragtime/score"
)

// Options configure a Mount.
type Options struct {
	Dir   string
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

// Mount is the tree's mount point, mounted or not.
type Mount struct{ opts Options }

func New(opts Options) *Mount                   { return &Mount{opts} }
func (m *Mount) Mount() error                   { return errors.New("not built yet") }
func (m *Mount) Unmount() error                 { return nil }
func (m *Mount) Status() Status                 { return Status{Dir: m.opts.Dir} }
func (m *Mount) Watch(f func()) (cancel func()) { return func() {} }
