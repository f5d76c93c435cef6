package server

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/score"
)

// ledger is what the server has acknowledged.
type ledger struct {
	mu      sync.Mutex
	titles  map[string]string // by task id
	done    map[string]bool
	letters []string
	count   atomic.Int64
	crashed atomic.Bool
}

// work writes, moves and sends until the server has been killed.
func (l *ledger) work(r *rig.Rig, prefix string) {
	for n := 0; !l.crashed.Load(); n++ {
		id := fmt.Sprintf("%s-%d", prefix, n)
		title := id + strings.Repeat(".", n*977%9000)
		pending := r.FS("tasks", "pending", id+".json")
		for _, step := range []struct {
			do   func() error
			note func()
		}{
			{func() error { return os.WriteFile(pending, fmt.Appendf(nil, `{"title": %q}`, title), 0o600) }, func() { l.titles[id] = title }},
			{func() error { return os.Rename(pending, r.FS("tasks", "done", id+".json")) }, func() { l.done[id] = true }},
			{func() error {
				return os.WriteFile(r.FS("messages", "reader", "inbox", id+".json"), fmt.Appendf(nil, `{"text": %q}`, id), 0o600)
			}, func() { l.letters = append(l.letters, id) }},
		} {
			if step.do() != nil {
				return
			}
			l.mu.Lock()
			step.note()
			l.mu.Unlock()
			l.count.Add(1)
		}
	}
}

func TestAHundredCrashesLoseNothingAcknowledged(t *testing.T) {
	r := rig.Mounted(t)
	random := rand.New(rand.NewPCG(1899, 1902))
	acknowledged := &ledger{titles: map[string]string{}, done: map[string]bool{}}
	r.Run("sh", "new", "--name", "reader")
	for round := range 100 {
		pid := r.ServerPID()
		acknowledged.crashed.Store(false)
		moment := acknowledged.count.Load() + 1 + random.Int64N(12)
		var writers sync.WaitGroup
		for writer := range 3 {
			writers.Go(func() { acknowledged.work(r, fmt.Sprintf("r%d-w%d", round, writer)) })
		}
		rig.Eventually(t, "some writes", func() bool { return acknowledged.count.Load() >= moment })
		rig.Check(t, syscall.Kill(pid, syscall.SIGKILL))
		acknowledged.crashed.Store(true)
		writers.Wait()
		if started := r.Run("start"); !strings.Contains(started, "mounted at") {
			t.Fatalf("after crash %d:\n%s", round, started)
		}
	}

	for id, title := range acknowledged.titles {
		body, err := os.ReadFile(r.FS("tasks", "done", id+".json"))
		if err != nil && !acknowledged.done[id] {
			body, err = os.ReadFile(r.FS("tasks", "pending", id+".json"))
		}
		if !strings.Contains(string(body), `"`+title+`"`) {
			t.Errorf("task %s: %v: %.80s", id, err, body)
		}
	}
	letters, err := os.ReadDir(r.FS("messages", "reader", "inbox"))
	rig.Check(t, err)
	r.Run("stop")
	queued := queuedNudges(t, r)
	for _, id := range acknowledged.letters {
		if queued[id] != 1 {
			t.Errorf("message %s is queued %d times", id, queued[id])
		}
	}
	if len(letters) != len(queued) {
		t.Errorf("%d messages are in the inbox and %d are queued", len(letters), len(queued))
	}
	t.Logf("%d changes acknowledged", acknowledged.count.Load())
}

func queuedNudges(t *testing.T, r *rig.Rig) map[string]int {
	s, err := score.Open(score.Options{Database: filepath.Join(r.Home, "ragtime.db")})
	rig.Check(t, err)
	defer s.Close()
	queued := map[string]int{}
	for _, effect := range s.Effects() {
		if effect.Kind == score.Nudge {
			queued[effect.Text]++
		}
	}
	return queued
}
