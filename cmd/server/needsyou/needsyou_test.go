package needsyou

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ragtime/mux/attention"
)

func TestAnItemIsAnnouncedOnceAndOnlyIfItLasts(t *testing.T) {
	var heard []string
	start := time.Now()
	n := &announcer{started: start, announce: func(item attention.Item) { heard = append(heard, item.ID) }}
	old, brief, lasting := attention.Item{ID: "old", Since: start.Add(-1)}, attention.Item{ID: "brief", Since: start}, attention.Item{ID: "a", Since: start}
	if wait := n.step([]attention.Item{old, brief, lasting}, start); wait != grace {
		t.Errorf("the next step is in %v", wait)
	}
	for range 2 {
		if wait := n.step([]attention.Item{old, lasting}, start.Add(grace)); wait != 0 || !slices.Equal(heard, []string{"a"}) {
			t.Errorf("heard %q, and the next step is in %v", heard, wait)
		}
	}
	lasting.Since = start.Add(time.Minute) // the same agent's next dialog
	if n.step([]attention.Item{lasting}, start.Add(time.Hour)); len(heard) != 2 {
		t.Errorf("heard %q", heard)
	}
}

func TestAFloodIsSlowedAndNothingOfItIsLost(t *testing.T) {
	heard, start := 0, time.Now()
	n := &announcer{announce: func(attention.Item) { heard++ }}
	var items []attention.Item
	for i := range burst + 5 {
		items = append(items, attention.Item{ID: fmt.Sprint(i), Since: start})
	}
	now := start.Add(grace)
	wait := n.step(items, now)
	if heard != burst || wait != interval {
		t.Fatalf("%d were heard at once, and the next is in %v", heard, wait)
	}
	for ; wait > 0; wait = n.step(items, now) {
		now = now.Add(wait)
	}
	if heard != len(items) {
		t.Errorf("%d were heard in the end", heard)
	}
}
