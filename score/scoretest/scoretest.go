// Package scoretest gives tests a small tree, and a reference model to check any
// way of reaching it against.
package scoretest

import (
	"path/filepath"
	"testing"

	"ragtime/score"
)

// Rules adapts a function to score.Handler.
type Rules func(tx *score.Tx, e *score.Event) (score.Response, error)

// Handle calls the function.
func (f Rules) Handle(tx *score.Tx, e *score.Event) (score.Response, error) { return f(tx, e) }

// Plain does what a vfs block with no script does, and rejects a body with "veto" in it.
func Plain(tx *score.Tx, e *score.Event) (score.Response, error) {
	tx.Rule = "plain"
	if e.After.Body()["veto"] != nil {
		return score.Response{}, &score.Error{Code: score.Rejected, Reason: "vetoed", Rule: tx.Rule}
	}
	return score.Response{}, tx.Apply()
}

// Namespaces declares:
//
//	jobs/{new,open}/, and jobs/shut/, which is not writable
//	urgent/                  the jobs that are new or open and have no owner
//	notes/{ann,bob}/{in,out} keyed by who, taking plain text
//	README.md, errors
func Namespaces() []score.Namespace {
	dir := func(name string, writable bool) score.Dir {
		return score.Dir{Name: name, Filter: score.Filter{"state": name}, Writable: writable}
	}
	return []score.Namespace{
		{Root: "jobs", Table: "jobs", Rule: "plain", Dirs: []score.Dir{dir("new", true), dir("open", true), dir("shut", false)}},
		{Root: "urgent", Table: "jobs", Rule: "plain", Dirs: []score.Dir{{Filter: score.Filter{"state": []any{"new", "open"}, "owner": nil}}}},
		{
			Root: "notes", Table: "notes", Rule: "plain", TextField: "text", Doc: "Leave a note.",
			DynKey: &score.DynKey{Source: "people", Field: "who"}, Dirs: []score.Dir{dir("in", true), dir("out", false)},
		},
		{Root: "README.md", Source: score.SourceGuide},
		{Root: "errors", Source: score.SourceRefusals},
	}
}

// Open returns a throwaway Score with Namespaces, and its folder of unsaved files.
func Open(t testing.TB, rules Rules) (s *score.Score, unsaved string) {
	t.Helper()
	unsaved = filepath.Join(t.TempDir(), "unsaved")
	s, err := score.Open(score.Options{Unsaved: unsaved})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	s.SetScopes("people", func() []string { return []string{"ann", "bob"} })
	if err := s.Declare(rules, Namespaces(), nil); err != nil {
		t.Fatal(err)
	}
	return s, unsaved
}
