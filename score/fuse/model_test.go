package fuse

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/score"
	"ragtime/score/scoretest"
)

// mounted reaches a Score through the kernel, as whoever it is told to be.
type mounted struct {
	*Mount
	actor atomic.Value
}

func mount(t *testing.T) *mounted {
	need.FUSE(t)
	m := &mounted{}
	m.actor.Store("ann")
	s, _ := scoretest.Open(t, scoretest.Plain)
	m.Mount = New(Options{
		Dir: filepath.Join(t.TempDir(), "fs"), Score: s,
		Actor: func(int) score.Actor { return score.Actor{Name: m.actor.Load().(string)} },
	})
	check(t, m.Mount.Mount())
	t.Cleanup(func() { check(t, m.Unmount()) })
	return m
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *mounted) path(p string) string { return filepath.Join(m.opts.Dir, p) }

func TestRandomOperationsThroughTheKernelAgreeWithTheModel(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { scoretest.CheckModel(t, mount(t), 100+seed, 300) })
	}
}

// code turns an errno back into the code that it stands for.
func code(err error) error {
	for errno, code := range map[syscall.Errno]score.Code{
		syscall.ENOENT: score.NotFound, syscall.EEXIST: score.Exists, syscall.EINVAL: score.Invalid,
		syscall.ESTALE: score.Stale, syscall.EACCES: score.ReadOnly, syscall.EPERM: score.Rejected,
	} {
		if errors.Is(err, errno) {
			return code
		}
	}
	return err
}

func (m *mounted) Write(actor, path string, chunks []string) error {
	m.actor.Store(actor)
	f, err := os.Create(m.path(path))
	if err != nil {
		return code(err)
	}
	for _, chunk := range chunks {
		if err == nil {
			_, err = f.WriteString(chunk)
		}
	}
	return code(errors.Join(err, f.Close()))
}

func (m *mounted) Rename(actor, from, to string) error {
	m.actor.Store(actor)
	return code(syscall.Rename(m.path(from), m.path(to)))
}

func (m *mounted) Remove(actor, path string) error {
	m.actor.Store(actor)
	return code(syscall.Unlink(m.path(path)))
}

func (m *mounted) Read(path string) (string, error) {
	data, err := os.ReadFile(m.path(path))
	return string(data), err
}

func (m *mounted) List(dir string) (names []string, err error) {
	entries, err := os.ReadDir(m.path(dir))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names, err
}
