package score_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
	"ragtime/score/store"
)

var (
	ann = score.Actor{Name: "ann"}
	bob = score.Actor{Name: "bob"}
)

// tree is a Score whose helpers end the test on an error.
type tree struct {
	*score.Score
	t       *testing.T
	unsaved string
}

func newTree(t *testing.T, rules scoretest.Rules) tree {
	t.Parallel()
	s, unsaved := scoretest.Open(t, rules)
	return tree{s, t, unsaved}
}

func (s tree) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s tree) refused(err error, code score.Code, reason string) {
	s.t.Helper()
	if err == nil || score.CodeOf(err) != code || !strings.Contains(err.Error(), reason) {
		s.t.Fatalf("got %v (%s), want %s with %q", err, score.CodeOf(err), code, reason)
	}
}

func (s tree) write(a score.Actor, path, text string) error {
	return s.WriteFile(a, path, []byte(text))
}

func (s tree) read(path string) string {
	s.t.Helper()
	data, err := s.ReadFile(path)
	s.ok(err)
	return string(data)
}

// holds checks a record's body, without its id and version.
func (s tree) holds(path, want string) {
	s.t.Helper()
	data, err := store.Decode([]byte(s.read(path)))
	s.ok(err)
	delete(data, "id")
	delete(data, "updated_at")
	if got, _ := store.Encode(data); string(got) != want {
		s.t.Fatalf("%s holds %s, want %s", path, got, want)
	}
}

func (s tree) lists(dir string, want ...string) {
	s.t.Helper()
	got, err := direct{s.Score}.List(dir)
	s.ok(err)
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Fatalf("%s has %q, want %q", dir, got, want)
	}
}

func (s tree) lacks(path string) {
	s.t.Helper()
	if _, err := s.Stat(path); !errors.Is(err, score.NotFound) {
		s.t.Fatalf("%s: got %v, want it not to exist", path, err)
	}
}

const create = os.O_WRONLY | os.O_CREATE | os.O_TRUNC

func (s tree) open(a score.Actor, path string, flag int) score.Handle {
	s.t.Helper()
	h, err := s.OpenFile(a, path, flag)
	s.ok(err)
	return h
}

func add(h score.Handle, text string) error { return h.WriteAt([]byte(text), h.Size()) }

func (s tree) history() []score.Entry {
	s.t.Helper()
	entries, err := s.History(score.HistoryQuery{})
	s.ok(err)
	return entries
}

func (s tree) told(reason string) {
	s.t.Helper()
	if got := s.read("errors"); !strings.Contains(got, reason) {
		s.t.Fatalf("errors lacks %q:\n%s", reason, got)
	}
}
