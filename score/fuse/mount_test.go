package fuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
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
		// As Node reads a file: the size, then exactly so many bytes, in pieces.
		f, err := os.Open(m.path(job))
		check(t, err)
		info, err := f.Stat()
		check(t, err)
		data := make([]byte, info.Size())
		_, firstErr := io.ReadFull(f, data[:10])
		_, restErr := io.ReadFull(f, data[10:])
		check(t, errors.Join(firstErr, restErr, f.Close()))
		if !json.Valid(data) || !bytes.HasSuffix(data, []byte("}\n")) {
			t.Fatalf("read a torn version of %d bytes", len(data))
		}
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
