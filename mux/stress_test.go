package mux

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"ragtime/mux/layout"
	"ragtime/term"
)

// Several users act at once on a few names. Most refusals are rightful, so what
// counts is the state that they leave, and what the race detector says.
func TestRacingUsersLeaveEveryPaneInOnePlaceAndEveryStartWithAnExit(t *testing.T) {
	f := newFixture(t)
	f.configure(func(s *Settings) { s.KeepClosed = 2 })
	var users sync.WaitGroup
	for seed := range uint64(4) {
		users.Go(func() {
			random, v := rand.New(rand.NewPCG(seed, 0)), f.viewer(80, 24)
			for range 60 {
				actAtRandom(f, v, random)
			}
		})
	}
	users.Wait()

	placed := map[*Pane]int{}
	f.ok(f.Kill(slices.DeleteFunc(f.Panes(), func(p *Pane) bool { return p.Info().Command[0] == "cat" })...))
	for _, w := range f.Windows() {
		for _, p := range w.Panes {
			placed[p]++
		}
	}
	for _, p := range f.Panes() {
		equal(t, p.Name()+" is in one window unless closed", placed[p] == 1, !p.Info().Closed)
		delete(placed, p)
	}
	equal(t, "forgotten panes in windows", len(placed), 0)

	f.ok(f.Kill(f.Panes()...))
	f.record.Lock()
	defer f.record.Unlock()
	running := map[*Pane]bool{}
	for _, event := range f.events {
		switch event.Kind {
		case Started, Forgotten:
			equal(t, "started or forgotten while running", running[event.Pane], false)
			running[event.Pane] = event.Kind == Started
		case Exited:
			equal(t, "exited while running", running[event.Pane], true)
			running[event.Pane] = false
		default:
		}
	}
	for p, still := range running {
		equal(t, p.Name()+" has no exit", still, false)
	}
}

func actAtRandom(f *fixture, v *Viewer, random *rand.Rand) {
	name := string(rune('a' + random.IntN(4)))
	p := f.Pane(name)
	action := random.IntN(8)
	if p == nil {
		action = 0
	}
	switch action {
	case 0, 1:
		argv := []string{[]string{"cat", "true", "false"}[random.IntN(3)]}
		place := Placement{Beside: v.Focused(), Cut: layout.Cut{Axis: layout.Axis(random.IntN(2))}, Viewer: v}
		_, _ = f.Spawn(Spec{Name: name, Argv: argv, Dir: f.dir, Place: []Placement{{}, place}[action]})
	case 2:
		_ = f.Kill(p)
	case 3:
		_, _ = f.Restart(p, nil)
	case 4:
		_ = f.Forget(p)
	case 5:
		v.SetArea(layout.Size{W: random.IntN(100), H: random.IntN(40)})
		v.MarkActive()
	case 6:
		_ = f.ToggleZoom(p)
		_ = v.Show(p)
	default:
		_ = p.Type([]byte("text\r"))
		p.Capture(term.CaptureOptions{})
	}
}
