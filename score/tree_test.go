package score_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
)

func TestOfAnyNumberOfMoversOneWins(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for round := range 50 {
		name := fmt.Sprintf("%d.json", round)
		s.ok(s.write(ann, "jobs/new/"+name, "{}"))
		var won atomic.Int32
		var movers sync.WaitGroup
		for range 8 {
			movers.Go(func() {
				if s.Rename(bob, "jobs/new/"+name, "jobs/open/"+name, false) == nil {
					won.Add(1)
				}
			})
		}
		if movers.Wait(); won.Load() != 1 {
			t.Fatalf("%d movers won", won.Load())
		}
	}
	s.told("it is now jobs/open/49.json, last changed by bob")
}

func TestOnlyABackupsNameTakesACopyOfARecord(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	editor := score.Actor{Name: "ann", Process: 7}
	s.ok(s.write(ann, job, `{"v":1}`))
	for _, to := range []string{"jobs/open/a", "jobs/open/a.json~", "jobs/new/a.jsn"} {
		s.refused(s.Rename(editor, job, to, false), score.Rejected, "was not moved")
	}
	s.ok(s.Rename(editor, job, job+"~", false))
	if s.read(job+"~") != s.read(job) {
		t.Fatal("the backup differs")
	}
	s.ok(s.Close()) // and no save has followed
	if told := s.Refusals(); !strings.Contains(told[len(told)-1].Reason, "is still there") {
		t.Fatalf("told %+v", told)
	}
}

func TestAViewShowsListAndNullFilters(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, `{"owner":null}`))
	s.ok(s.write(ann, "jobs/open/b.json", `{}`))
	s.ok(s.write(ann, "jobs/open/c.json", `{"owner":"bob"}`))
	s.lists("urgent", "a.json", "b.json")
	s.lacks("urgent/c.json")
	for state, want := range map[string]int{"open": 1, "shut": 0} {
		if list, err := s.List("urgent", score.Query{Where: score.Filter{"state": state}}); len(list) != want || err != nil {
			t.Errorf("%d are urgent and %s (%v), want %d", len(list), state, err, want)
		}
	}
	s.ok(s.Rename(ann, "urgent/a.json", "jobs/open/a.json", true))
	s.lists("jobs/new")
}

func TestIdsBelongToTheirKey(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, "notes/ann/in/hi.json", "one"))
	s.ok(s.write(ann, "notes/bob/in/hi.json", `{"text":"two","who":"ann"}`))
	s.holds("notes/ann/in/hi.json", `{"state":"in","text":"one","who":"ann"}`)
	s.holds("notes/bob/in/hi.json", `{"state":"in","text":"two","who":"bob"}`)
	s.refused(s.write(ann, "notes/bobb/in/hi.json", "x"), score.NotFound, "notes/ has ann, bob")
}

func TestATableIsKeyedAgainWhenItsDeclarationChanges(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	flat := []score.Namespace{{Root: "notes", Table: "notes", Dirs: []score.Dir{{Writable: true}}}}
	s.ok(s.write(ann, "notes/ann/in/hi.json", "one"))
	s.ok(s.Declare(scoretest.Rules(scoretest.Plain), flat, nil))
	s.holds("notes/hi.json", `{"state":"in","text":"one","who":"ann"}`)

	s.ok(s.Declare(scoretest.Rules(scoretest.Plain), scoretest.Namespaces(), nil))
	s.ok(s.write(ann, "notes/bob/in/hi.json", "two"))
	s.ok(s.Declare(scoretest.Rules(scoretest.Plain), flat, nil)) // the ids would clash
	s.lists("notes", "hi.json")
	if n, _ := s.Count("notes", nil); n != 2 {
		t.Fatalf("%d notes are left, want 2", n)
	}
}

func TestAnOperationThatNoRuleHandlesIsRefused(t *testing.T) {
	s := newTree(t, func(*score.Tx, *score.Event) (score.Response, error) { return score.Response{}, nil })
	s.refused(s.write(ann, job, "{}"), score.Rejected, "no rule handles vfs-write")
}

func TestARuleCanApproveAMoveIntoADirectoryThatIsNotWritable(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (r score.Response, err error) {
		if e.Actor.Name == e.Key.Scope {
			r.Decision = score.Approve
		}
		return r, tx.Apply()
	})
	s.ok(s.write(bob, "notes/ann/in/a.json", "hi"))
	s.refused(s.Rename(bob, "notes/ann/in/a.json", "notes/ann/out/a.json", false), score.ReadOnly, "not writable")
	s.refused(s.write(ann, "notes/ann/out/b.json", "hi"), score.ReadOnly, "not writable")
	s.ok(s.Rename(ann, "notes/ann/in/a.json", "notes/ann/out/a.json", false))
}

func TestOnlyDotDirectoriesInANamespaceRootCanBeMade(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, dir := range []string{"jobs/.git", "notes/.git", "urgent/.git"} {
		s.ok(s.Mkdir(ann, dir))
		s.refused(s.Mkdir(bob, dir), score.Exists, "exists")
		s.lists(dir)
		s.ok(s.Rmdir(bob, dir))
		s.lacks(dir)
	}
	for _, dir := range []string{".git", "jobs/later", "jobs/new/.git", "notes/ann/.git"} {
		s.refused(s.Mkdir(ann, dir), score.Rejected, "rules declare")
	}
	s.refused(s.Rmdir(ann, "jobs/new"), score.Rejected, "rules declare")
	s.refused(s.Rename(ann, "jobs/new", "jobs/newer", false), score.Rejected, "rules declare")
}

func TestBadDeclarationsNameTheirFaultAndChangeNothing(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	dirs := []score.Dir{{Name: "a"}}
	for reason, n := range map[string]score.Namespace{
		"root name":      {Root: "a/b", Table: "t", Dirs: dirs},
		"table name":     {Root: "a", Table: "t'; DROP TABLE records; --", Dirs: dirs},
		"field name":     {Root: "a", Table: "t", Dirs: []score.Dir{{Filter: score.Filter{`x"')`: 1}}}},
		"filter on":      {Root: "a", Table: "t", Dirs: []score.Dir{{Filter: score.Filter{"x": map[string]any{}}}}},
		"declared twice": {Root: "a", Table: "t", Dirs: append(dirs, dirs...)},
		"nothing in it":  {Root: "a"},
	} {
		if err := s.Declare(nil, []score.Namespace{n}, nil); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
	s.lists("", "README.md", "errors", "jobs", "notes", "urgent")
}

func TestTheGuideIsBuiltFromTheDeclarations(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, want := range []string{"jobs/{new,open}/<id>.json", "notes/<name>/out/<id>.json  (not writable)", "Leave a note."} {
		if got := s.read("README.md"); !strings.Contains(got, want) {
			t.Errorf("the guide lacks %q:\n%s", want, got)
		}
	}
}

func TestSearchFindsValuesAndNotFieldNames(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, `{"notes":["Update \"it\""]}`))
	s.ok(s.write(ann, "jobs/new/b.json", `{}`))
	for _, text := range []string{"update", `"IT"`} {
		if found, err := s.Search("jobs/new", text, 10); err != nil || len(found) != 1 {
			t.Errorf("%s: found %d, %v", text, len(found), err)
		}
	}
}

func TestATitleGivesAFreeId(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	var makers sync.WaitGroup
	for range 3 {
		makers.Go(func() {
			if _, err := s.CreateTitled(ann, "jobs/new", "../Fix login!", []byte("{}")); err != nil {
				t.Error(err)
			}
		})
	}
	makers.Wait()
	s.lists("jobs/new", "fix-login-2.json", "fix-login-3.json", "fix-login.json")
}

func TestAnIdKeepsAccentsAndVowelSigns(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	if _, err := s.CreateTitled(ann, "jobs/new", "✔\ufe0f Cafe\u0301 हिन्दी", []byte("{}")); err != nil {
		t.Fatal(err)
	}
	s.lists("jobs/new", "café-हिन्दी.json")
}

func FuzzPaths(f *testing.F) {
	f.Add("jobs/new/a.json", "notes/ann/in/../in/b.json")
	f.Add("urgent/.x/y", "README.md/z")
	f.Add("jobs/new/\x1b[2J.json", "/")
	s, _ := scoretest.Open(f, scoretest.Plain)
	s.SetRetention(100, 1<<20)
	f.Fuzz(func(t *testing.T, a, b string) {
		_, listErr := s.ReadDir(a)
		for _, err := range []error{
			listErr, s.WriteFile(ann, a, []byte("{}")), s.Rename(ann, a, b, false),
			s.Remove(ann, a), s.Remove(ann, b), s.Mkdir(ann, a), s.Rmdir(ann, a),
		} {
			if err != nil && score.CodeOf(err) == score.Failed {
				t.Fatal(err)
			}
		}
		if text, _ := s.ReadFile("errors"); strings.Contains(string(text), "\x1b") {
			t.Fatalf("an escape got into errors: %q", text)
		}
	})
}
