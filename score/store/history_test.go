package store

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARecordsHistoryIsItsPartOfTheWholeThroughTrimming(t *testing.T) {
	s, random := throwaway(t), rand.New(rand.NewPCG(3, 4))
	s.SetRetention(Retention{Entries: 1500, Bytes: 1 << 20})
	keys := []Key{{Table: "t", ID: "a"}, {Table: "t", ID: "b"}, {Table: "t", Scope: "s", ID: "a"}, {Table: "u", ID: "a"}}
	same := func(a, b Entry) bool { return a.ID == b.ID }
	for round := range 12 {
		rollback := errors.New("rolled back")
		err := s.Write(func(tx *Tx) error {
			for range []int{3, 400, 2000}[round%3] { // the last takes several batches
				_, err := tx.Append(Entry{Key: keys[random.IntN(len(keys))], Reason: []string{"", "refused"}[random.IntN(2)]}, nil, nil)
				check(t, err)
			}
			if round%5 == 4 {
				return rollback
			}
			return nil
		})
		if !errors.Is(err, rollback) {
			check(t, err)
		}
		all, err := s.History(HistoryQuery{})
		check(t, err)
		for _, k := range keys {
			want := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return e.Key != k })
			for _, limit := range []int{1, 300, 5000} {
				got, err := s.History(HistoryQuery{Key: k, Limit: limit})
				if err != nil || !slices.EqualFunc(got, want[max(0, len(want)-limit):], same) {
					t.Fatalf("round %d: the latest %d of %v are %d entries of %d, %v", round, limit, k, len(got), len(want), err)
				}
			}
			changes := slices.DeleteFunc(want, func(e Entry) bool { return e.Reason != "" })
			if last, err := s.LastChange(k); err != nil || (last == nil) != (len(changes) == 0) || last != nil && !same(*last, changes[len(changes)-1]) {
				t.Fatalf("round %d: the last change to %v is %+v, %v", round, k, last, err)
			}
		}

	}
}
