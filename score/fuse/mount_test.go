package fuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
)

func TestAReadReturnsOneWholeVersion(t *testing.T) {
	m := mount(t)
	const job = "jobs/new/a.json"
	save := func(n int) error {
		return m.opts.Score.WriteFile(score.Actor{}, job, fmt.Appendf(nil, `{"pad":%q}`, strings.Repeat("x", n*997%9000)))
	}
	check(t, save(0))
	var done atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 1; !done.Load(); n++ {
			if err := save(n); err != nil {
				t.Error(err)
			}
		}
	})
	defer writer.Wait()
	defer done.Store(true)
	for range 500 {
		check(t, readBySize(m.path(job)))
	}
}

// readBySize reads a record as Node does: the size, then exactly so many bytes, in pieces.
func readBySize(path string) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	data := make([]byte, info.Size())
	_, firstErr := io.ReadFull(f, data[:10])
	_, restErr := io.ReadFull(f, data[10:])
	if err := errors.Join(firstErr, restErr); err != nil {
		return err
	}
	if !json.Valid(data) || !bytes.HasSuffix(data, []byte("}\n")) {
		return fmt.Errorf("read a torn version: %q", data)
	}
	if !bytes.Contains(data, fmt.Appendf(nil, `"state": %q`, filepath.Base(filepath.Dir(path)))) {
		return fmt.Errorf("%s gave a version from another directory: %q", path, data)
	}
	return nil
}

func TestAReadIsWholeWhileItsRecordMoves(t *testing.T) {
	m := mount(t)
	paths := []string{m.path("jobs/new/a.json"), m.path("jobs/open/a.json")} // its state makes the sizes differ
	check(t, os.WriteFile(paths[0], []byte("{}"), 0o600))
	var done atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer done.Store(true)
	for r := range 4 {
		readers.Go(func() {
			for !done.Load() {
				err := readBySize(paths[r%2])
				// The kernel tries a name twice, and the record can have left it both times.
				if err != nil && !errors.Is(err, syscall.ENOENT) && !errors.Is(err, syscall.ESTALE) {
					t.Error(err)
					return
				}
			}
		})
	}
	for n := range 200 {
		check(t, syscall.Rename(paths[n%2], paths[(n+1)%2]))
		check(t, readBySize(paths[(n+1)%2]))
	}
}

func TestARecordExistsForOthersOnlyOnceItIsWritten(t *testing.T) {
	m := mount(t)
	f, err := os.Create(m.path("jobs/new/a.json"))
	check(t, err)
	defer f.Close()
	check(t, os.Chmod(f.Name(), 0o644))
	if names, _ := m.List("jobs/new"); len(names) != 0 {
		t.Fatalf("listed %q", names)
	}
}

func TestUnmountingDoesNotWaitForAnOpenDirectory(t *testing.T) {
	m := mount(t)
	parked, err := os.Open(m.path("jobs/new"))
	check(t, err)
	defer parked.Close()
	check(t, m.Unmount())
	if status := m.Status(); status.Mounted || !strings.Contains(status.Reason, "rt mount") {
		t.Fatalf("status is %+v", status)
	}
	check(t, m.Mount.Mount())
	check(t, m.Write("ann", "jobs/new/a.json", []string{"{}"}))
}

func TestAFileWrittenWhileUnmountedIsNotHidden(t *testing.T) {
	m := mount(t)
	check(t, m.Unmount())
	if info, err := os.Stat(m.opts.Dir); err != nil || info.Mode().Perm() != 0o500 {
		t.Fatalf("the bare mount point is %v, %v", info.Mode(), err)
	}
	check(t, errors.Join(os.Chmod(m.opts.Dir, 0o700), os.MkdirAll(m.path("jobs/new"), 0o700), os.WriteFile(m.path("jobs/new/a.json"), []byte("precious"), 0o600)))
	check(t, m.Mount.Mount())
	told, err := m.Read("errors")
	check(t, err)
	_, kept, _ := strings.Cut(strings.TrimSpace(told), "it is now ")
	if data, err := os.ReadFile(kept); string(data) != "precious" || !strings.Contains(told, "jobs/new/a.json  it was written while") {
		t.Fatalf("errors has %q, and the file %q, %v", told, data, err)
	}
}

func TestAnOutsideUnmountIsNoticed(t *testing.T) {
	m := mount(t)
	noticed := make(chan struct{}, 8)
	m.Watch(func() { noticed <- struct{}{} })
	check(t, detach(m.opts.Dir))
	<-noticed
	if status := m.Status(); status.Mounted || !strings.Contains(status.Reason, "from outside") {
		t.Fatalf("status is %+v", status)
	}
	check(t, m.Mount.Mount())
	if !m.Status().Mounted {
		t.Fatal("it did not mount again")
	}
}

type busySink struct{}

func (busySink) Write([]byte) (int, error) { return 0, score.Errorf(score.Busy, "a dialog is up") }
func (busySink) Flush() error              { return nil }

func TestServedFiles(t *testing.T) {
	m := mount(t)
	var log atomic.Value
	log.Store("one")
	s := m.opts.Score
	s.SetSource("log", score.Source{Log: func(string) (score.Log, error) { return strings.NewReader(log.Load().(string)), nil }})
	s.SetSource("panic", score.Source{Snapshot: func(string) ([]byte, error) { panic("in a source") }})
	s.SetSource("input", score.Source{
		Has:   func(key string) bool { return key == "ann" },
		Input: func(score.Actor, string) (score.Sink, error) { return busySink{}, nil },
	})
	check(t, s.Declare(scoretest.Rules(scoretest.Plain), []score.Namespace{{
		Root: "desks", DynKey: &score.DynKey{Source: "people"},
		Files: []score.File{{Name: "log", Source: "log"}, {Name: "input", Source: "input"}, {Name: "panic", Source: "panic"}},
	}}, nil))

	_, panicked := m.Read("desks/ann/panic")
	_, absent := m.Read("desks/bob/input")
	for want, got := range map[syscall.Errno]error{
		syscall.EIO:    panicked,
		syscall.ENOENT: absent,
		syscall.EBUSY:  os.WriteFile(m.path("desks/ann/input"), []byte("yes\n"), 0),
		syscall.EACCES: os.WriteFile(m.path("desks/ann/log"), []byte("x"), 0),
	} {
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if text, err := m.Read("desks/ann/input"); text != "" || err != nil {
		t.Errorf("input reads %q, %v", text, err)
	}

	f, err := os.Open(m.path("desks/ann/log"))
	check(t, err)
	defer f.Close()
	first, _ := io.ReadAll(f)
	log.Store("one two")
	info, err := f.Stat()
	check(t, err)
	if more, _ := io.ReadAll(f); string(first) != "one" || string(more) != " two" || info.Size() != 7 {
		t.Fatalf("followed %q, then %q at size %d", first, more, info.Size())
	}
}
