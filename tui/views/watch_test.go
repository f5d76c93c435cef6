package views

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ragtime/tui/view"
)

// feedInto runs a feed on the test's pretend clock.
func feedInto(t *testing.T, refresh func(view.Changed)) *feed {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	f := newFeed()
	go f.run(ctx, refresh)
	return f
}

func TestABurstCostsAFewRefreshesASecondAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := make(chan view.Changed, 10_000)
		f := feedInto(t, func(c view.Changed) { got <- c })
		f.note(view.Records)
		if synctest.Wait(); len(got) != 1 {
			t.Fatal("the first change waited")
		}
		for range 10_000 {
			f.note(view.Records)
			<-time.After(time.Millisecond)
		}
		f.note(view.Setup)
		<-time.After(time.Minute)
		var all []view.Changed
		for len(got) > 0 {
			all = append(all, <-got)
		}
		if len(all) > 60 || !all[len(all)-1].Has(view.Setup) || slices.Contains(all, 0) {
			t.Errorf("10 s of changes gave %v", all)
		}
	})
}

func TestAFrozenClientHoldsUpNoWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		frozen := make(chan view.Changed)
		f := feedInto(t, func(c view.Changed) { frozen <- c })
		f.note(view.Records)
		synctest.Wait()
		f.note(view.Sessions)
		f.note(view.Setup)
		if first, second := <-frozen, <-frozen; first != view.Records || second != view.Sessions|view.Setup {
			t.Errorf("got %v, then %v", first, second)
		}
	})
}
