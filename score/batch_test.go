package score_test

import (
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
)

func TestABatchMayBeginWithANote(t *testing.T) {
	s, _ := scoretest.Open(t, scoretest.Plain)
	ann, k := score.Actor{Name: "ann"}, score.Key{Table: "ledger", ID: "a"}
	if err := s.Batch(ann, func(b *score.Batch) error { return b.Note(k, score.Object{"task": "x"}) }); err != nil {
		t.Fatal(err)
	}
	if r, err := s.Get(k); r == nil || r.Data.Text("task") != "x" || r.Actor != "ann" {
		t.Fatalf("the note is %+v, %v", r, err)
	}
	if _, err := s.Undo(ann, 0); err != nil {
		t.Fatal(err)
	}
	if r, err := s.Get(k); r != nil || err != nil {
		t.Fatalf("after an undo the note is %+v, %v", r, err)
	}
}
