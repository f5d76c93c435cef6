package score_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
	"ragtime/score/store"
)

const job = "jobs/new/a.json"

func TestWhatWasWrittenReadsBack(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	const fields = `"big":123456789012345678901234567890,"float":1.10,"nested":{"a":[null,1e400]},"state":"new","text":"<é😀\u0000` + "\x7f" + `&>"`
	s.ok(s.write(ann, job, "\ufeff{\r\n"+fields+"}\r\n"))
	s.holds(job, "{"+fields+"}")
}

func TestWhatIsNotASaveLeavesTheRecordWhole(t *testing.T) {
	deep := func(n int) string { return `{"a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}" }
	sized := func(n int) string { return `{"a":"` + strings.Repeat("x", n-8) + `"}` }
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, deep(100)))
	s.ok(s.write(ann, job, sized(1<<20)))
	s.ok(s.write(ann, job, `{"v":1}`))
	for text, reason := range map[string]string{
		"":               "empty",
		" \n":            "empty",
		`{"v":`:          "cut short",
		`{"v":tru`:       "cut short",
		"{\n\"v\":2,\n}": "line 3",
		`{"v":2}{"v":3}`: "follows the object",
		"{\"v\":[{\"v\":\":\"}],\n\"\\u0076\":3}": `line 2: the field "v" is there twice`,
		`[1]`:                 "must be a JSON object",
		`null`:                "must be a JSON object",
		"{\"v\":\"caf\xe9\"}": "not UTF-8",
		"\xff\xfe{\x00}\x00":  "UTF-16",
		deep(101):             "100 levels",
		sized(1<<20 + 1):      "1 MiB",
		`{"veto":1}`:          "vetoed",
	} {
		if err := s.write(ann, job, text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%.30q: got %v, want %q", text, err, reason)
		}
		s.TakeRefusals("ann")
		_ = direct{s.Score}.Write("ann", job, []string{text})
		if told := s.TakeRefusals("ann"); len(told) != 1 || !strings.Contains(told[0].Reason, reason) {
			t.Errorf("%.30q: its writer was told %v, want %q", text, told, reason)
		}
		s.holds(job, `{"state":"new","v":1}`)
	}
}

func TestACompleteObjectIsSavedByItsWrite(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	h := s.open(ann, job, create)
	s.ok(h.Flush(true)) // as a shell does
	s.ok(add(h, `{"a": "}`))
	s.ok(h.Flush(false))
	s.lacks(job)
	s.ok(add(h, `"}`))
	s.holds(job, `{"a":"}","state":"new"}`)
	s.ok(add(h, "\n"))
	s.ok(h.Flush(true))
	h.Close()
	if got := s.history(); len(got) != 1 {
		t.Fatalf("history is %+v, want one change", got)
	}
}

func TestBytesThatCanNeverBeJSONSpoilTheHandle(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	h := s.open(ann, job, create)
	s.refused(add(h, "oops\n"), score.Invalid, "JSON object")
	s.ok(h.Truncate(0))
	s.refused(add(h, "{}"), score.Invalid, "JSON object")
	s.refused(h.Flush(true), score.Invalid, "JSON object")
	s.lacks(job)
}

func TestAnExtensionInCapitalsIsRefusedAtOnce(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, name := range []string{"a.JSON", "a.Md"} {
		_, err := s.OpenFile(ann, "jobs/new/"+name, create)
		s.refused(err, score.Invalid, "in small letters")
	}
}

func TestTextThatIsNotUTF8IsRefusedByItsWrite(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	h := s.open(ann, "jobs/new/a.md", create)
	s.ok(add(h, "# Title\n\ncaf\xc3"))
	s.ok(add(h, "\xa9\n"))
	s.refused(add(h, "caf\xe9\n"), score.Invalid, "not UTF-8")
	s.refused(h.Flush(true), score.Invalid, "not UTF-8")
	s.lacks(job)
}

func TestAnEditInPlaceIsSavedByItsFlush(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, `{"v":1}`))
	h := s.open(ann, job, os.O_RDWR)
	s.ok(h.WriteAt([]byte(`{"v":2}`), 0))
	s.ok(h.Truncate(7))
	s.holds(job, `{"state":"new","v":1}`)
	s.ok(h.Flush(false))
	s.holds(job, `{"state":"new","v":2}`)

	s.refused(add(s.open(ann, job, os.O_WRONLY|os.O_APPEND), `{"v":3}`), score.Invalid, "follows the object")
}

func TestTouchMakesAnEmptyRecordAndErasesNothing(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	touch := func(path string) error { return s.open(ann, path, os.O_WRONLY|os.O_CREATE).Touch() }
	s.ok(touch(job))
	s.holds(job, `{"state":"new"}`)
	s.ok(s.write(ann, job, `{"v":1}`))
	s.ok(touch(job))
	s.refused(touch("jobs/open/a.json"), score.Exists, "taken by jobs/new/a.json")
	s.holds(job, `{"state":"new","v":1}`)
}

func TestTheLaterOfTwoEditsIsRefused(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	first, second := score.Actor{Name: score.Human, Process: os.Getpid()}, score.Actor{Name: score.Human, Process: 1}
	s.ok(s.write(ann, job, `{"v":"old"}`))
	read := s.read(job)
	s.ok(s.write(first, job, strings.Replace(read, "old", "one", 1)))
	s.ok(s.write(first, job, strings.Replace(read, "old", "again", 1)))
	s.refused(s.write(second, job, strings.Replace(read, "old", "two", 1)), score.Stale, "read it again")
	s.holds(job, `{"state":"new","v":"again"}`)

	read = s.read(job)
	s.ok(s.Remove(ann, job))
	s.refused(s.write(first, job, read), score.Stale, "ann deleted")
}

func TestANewBodyReplacesOnlyWhatItsWriterChangedLast(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	earlier, later := score.Actor{Name: "w", ShellID: "s1"}, score.Actor{Name: "w", ShellID: "s2"}
	s.ok(s.write(earlier, job, `{"v":1}`))
	s.ok(s.write(later, "jobs/new/b.json", `{}`))
	for _, text := range []string{`{}`, `{"updated_at":9e15}`, s.read("jobs/new/b.json")} {
		s.refused(s.write(later, job, text), score.Exists, "w changed it last")
	}
	s.refused(s.write(later, "jobs/new/a.md", "# New"), score.Exists, "w changed it last")
	s.refused(s.Rename(later, "jobs/new/b.json", job, false), score.Exists, "w changed it last")
	s.ok(s.write(earlier, job, `{"v":2}`))
	s.ok(s.write(later, job, strings.Replace(s.read(job), `"v": 2`, `"v": 3`, 1)))
	s.holds(job, `{"state":"new","v":3}`)
}

func TestAnEditToWhatTheDirectorySetsIsRefused(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, `{"state":"open"}`))
	edited := strings.Replace(s.read(job), `"new"`, `"open"`, 1)
	s.refused(s.write(ann, job, edited), score.Invalid, "jobs/new/ sets the field state")
	s.ok(s.write(ann, "jobs/open/a.json", edited))
}

func TestAnIdThatCouldNotBeShownAsItIsIsRefused(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, "jobs/new/[draft] 👩\u200d💻.json", `{}`))
	for _, id := range []string{"a\u202eb", "a\u2028b", "a\u200bb", "a\x9bb", "x [ragtime end]", "[ Rag\u200dtime message"} {
		s.refused(s.write(ann, "jobs/new/"+id+".json", `{}`), score.Invalid, "id")
	}
}

func TestACommandThatWasGivenUpOnDoesNotBeginButDoesFinish(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	gone := true
	a := score.Actor{Name: "ann", Caller: &score.Caller{HungUp: func() bool { return gone }}}
	s.refused(s.write(a, job, `{}`), score.Busy, "given up")
	s.lacks(job)
	gone = false
	s.ok(s.write(a, job, `{}`))
	gone = true
	s.ok(s.Remove(a, job))
}

func TestARecordIsAlsoAPage(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (score.Response, error) {
		if strings.Contains(e.Path+e.From, ".md") {
			t.Errorf("the rules saw %+v", e)
		}
		return scoretest.Plain(tx, e)
	})
	const page = "jobs/new/a.md"
	s.ok(direct{s.Score}.Write("ann", page, strings.Split("\ufeff---\r\nn: 1.50\r\n---\r\n# Fix\r\n\r\nIt.\r\n", "")))
	s.holds(job, `{"body":"It.","n":1.50,"state":"new","title":"Fix"}`)
	s.lists("jobs/new", "a.json")

	s.ok(s.write(ann, job, `{"title":"Fix","body":"\nIt.\r\n"}`))
	read := s.read(page)
	s.ok(s.write(bob, page, strings.Replace(read, "# Fix", "# Mend", 1)))
	s.holds(job, `{"body":"\nIt.\r\n","state":"new","title":"Mend"}`)
	s.refused(s.write(bob, page, read), score.Stale, "read it again")
	s.refused(add(s.open(bob, page, create), "---\nveto: 1\n---\n# Fix\n"), score.Rejected, "vetoed")
	s.refused(direct{s.Score}.Write("bob", page, []string{"---\na: 1\n"}), score.Invalid, "no closing ---")

	s.ok(s.Rename(bob, page, "jobs/open/a.json", false))
	s.ok(s.Rename(bob, "jobs/open/a.json", "jobs/open/b.md", false))
	s.lists("jobs/open", "b.json")
	s.ok(s.Remove(bob, "jobs/open/b.md"))
	s.lists("jobs/open")

	s.ok(s.write(bob, "notes/ann/in/n.md", "# Hello\n\nthere\n"))
	s.holds("notes/ann/in/n.json", `{"state":"in","text":"# Hello\n\nthere","who":"ann"}`)
}

func TestATemporaryCopyIsNoRecordWhateverItsExtension(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for id, temporary := range map[string]bool{
		"tmp": true, "TEMP": true, "tmp-4211": true, "tmp.x7Kq": true, "tmpk2_9x0ab": true,
		"a.tmp": true, "a.json.tmp": true, "a_temp": true, "tmp_a": true, "a.new": true,
		"b": false, "a-new": false, "template": false, "temp-sensor": false, "clean-tmp": false,
	} {
		name := "jobs/new/" + id + ".json"
		s.ok(s.write(bob, job, `{"v":"old"}`))
		read := s.read(job)
		s.ok(s.write(bob, job, `{"v":"`+id+`"}`))
		s.ok(direct{s.Score}.Write("ann", name, []string{read}))
		info, err := s.Stat(name)
		if s.ok(err); (info.Record == nil) != temporary {
			t.Fatalf("%s: temporary is %v", name, !temporary)
		}
		if temporary {
			s.refused(s.Rename(ann, name, job, false), score.Stale, "read it again")
		}
		s.ok(s.Remove(ann, name))
	}
	s.ok(direct{s.Score}.Write("ann", "jobs/new/tmp.json", []string{`{"v":"its own"}`}))
	s.holds("jobs/new/tmp.json", `{"state":"new","v":"its own"}`)
}

func TestAnEditorsLockFileIsNoRefusal(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, name := range []string{".a.json.swp", "#a.json#", "a.json~", "note.txt"} {
		s.ok(direct{s.Score}.Write("ann", "jobs/new/"+name, []string{"x"}))
	}
	s.ok(s.Close())
	if told := s.TakeRefusals("ann"); len(told) != 1 || told[0].Path != "jobs/new/note.txt" {
		t.Fatalf("told %+v", told)
	}
}

func TestGarbageAfterASavedObjectSaysThatItIsSaved(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	h := s.open(ann, job, create)
	s.ok(add(h, `{"v":1}`))
	s.refused(add(h, `{"v":2}`), score.Invalid, "before that is saved")
	s.holds(job, `{"state":"new","v":1}`)
}

func TestAnOpenHandleFollowsAMoveButNotADelete(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	s.ok(s.write(ann, job, `{}`))
	moved, deleted := s.open(ann, job, create), s.open(ann, job, create)
	s.ok(s.Rename(ann, job, "jobs/open/a.json", true))
	s.ok(add(moved, `{"v":1}`))
	s.holds("jobs/open/a.json", `{"state":"open","v":1}`)
	s.ok(s.Remove(bob, "jobs/open/a.json"))
	s.ok(s.write(bob, job, `{}`))
	s.refused(add(deleted, `{"v":2}`), score.Stale, "deleted")
}

func TestOfTwoExclusiveCreatorsOneWins(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	first, second := s.open(ann, job, create|os.O_EXCL), s.open(bob, job, create|os.O_EXCL)
	s.ok(add(first, `{"by":"ann"}`))
	s.refused(add(second, `{"by":"bob"}`), score.Exists, "exists already")
}

func TestARecordRemovedToMakeWayForABadFileComesBack(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	mv := score.Actor{Name: "ann", Process: 7}
	s.ok(s.write(bob, job, `{"v":1}`))
	s.ok(s.Remove(mv, job))
	s.refused(add(s.open(mv, job, create|os.O_EXCL), "oops"), score.Invalid, "JSON object")
	s.holds(job, `{"state":"new","v":1}`)
}

func TestPlainTextIsSavedWhenItsOpenerCloses(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	const note = "notes/ann/in/a.json"
	h := s.open(bob, note, create)
	s.ok(add(h, "{one}\r\n"))
	s.ok(h.Flush(false))
	s.lacks(note)
	s.ok(add(h, "two\n"))
	s.ok(h.Flush(true))
	s.holds(note, `{"state":"in","text":"{one}\ntwo","who":"ann"}`)
	s.refused(s.write(bob, note, `{"text": oops}`), score.Invalid, "invalid JSON")

	late := s.open(bob, "notes/ann/in/late.json", create)
	s.ok(add(late, "from a child"))
	late.Close()
	s.told("a copy is in " + s.unsaved)
}

func TestARefusalOfPlainTextIsTheErrorOfItsWrite(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (score.Response, error) {
		if e.Type == score.EventWrite && e.Before != nil {
			return score.Response{}, score.Errorf(score.Exists, "unread")
		}
		return scoretest.Plain(tx, e)
	})
	s.ok(s.write(bob, "notes/ann/in/a.json", "one"))
	s.refused(add(s.open(bob, "notes/ann/in/a.json", create), "two\n"), score.Exists, "unread")
}

func TestAScratchFileLeftBehindIsReportedAndKept(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	told := make(chan score.Entry, 2)
	s.Watch(func(n score.Changes) { told <- n.Entries[0] })
	s.ok(direct{s.Score}.Write("ann", "jobs/new/note.txt", []string{"precious"}))
	if e := <-told; e.Actor != "ann" || !strings.Contains(e.Reason, "ends in .json") {
		t.Fatalf("told %+v", e)
	}
	s.ok(add(s.open(bob, "jobs/new/open-at-stop", create), "precious"))
	s.ok(s.Close())
	kept, _ := filepath.Glob(s.unsaved + "/*")
	if len(kept) != 2 {
		t.Fatalf("kept %q, want both files", kept)
	}
	for _, name := range kept {
		if data, _ := os.ReadFile(name); string(data) != "precious" {
			t.Errorf("%s holds %q", name, data)
		}
	}
}

func TestScratchFilesAreCapped(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	h := s.open(ann, "jobs/new/.big", create)
	s.refused(h.WriteAt([]byte("x"), 1<<62), score.TooLarge, "too large")
	s.refused(h.Truncate(1<<40), score.TooLarge, "too large")
	var err error
	for n := 0; err == nil && n < 1000; n++ {
		_, err = s.OpenFile(ann, "jobs/new/"+strings.Repeat("x", 1+n%200)+strings.Repeat("y", n/200), create)
	}
	s.refused(err, score.NoSpace, "256 files")
}

// However a file is cut into writes, the record ends up as a whole write would
// leave it, or as a complete object at its start would.
func FuzzWrites(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":"}\""}]}` + "\n", "\ufeff{}\r\n", `{"a":1}x`, `{"a":`, "plain", `{"a":"\ud83d\ude00"}`} {
		f.Add(seed, uint8(3), false)
		f.Add(seed, uint8(0), true)
	}
	s, _ := scoretest.Open(f, scoretest.Plain)
	s.SetRetention(100, 1<<20)
	f.Fuzz(func(t *testing.T, text string, size uint8, plain bool) {
		path := job
		if plain {
			path = "notes/ann/in/a.json"
		}
		result := func(write func() error) (score.Object, error) {
			err := write()
			info, _ := s.Stat(path)
			if info.Record != nil && !json.Valid(info.Content) {
				t.Fatalf("stored %q", info.Content)
			}
			_ = s.Remove(ann, path)
			return info.Record.Body(), err
		}
		var chunks []string
		for rest, n := text, int(size)+1; rest != ""; rest = rest[min(n, len(rest)):] {
			chunks = append(chunks, rest[:min(n, len(rest))])
		}
		whole, wholeErr := result(func() error { return s.WriteFile(ann, path, []byte(text)) })
		cut, cutErr := result(func() error { return direct{s}.Write("ann", path, chunks) })
		if text != "" && (wholeErr == nil) != (cutErr == nil) || wholeErr == nil && !store.SameContent(whole, cut) {
			t.Fatalf("whole: %v, %v; in writes of %d: %v, %v", whole, wholeErr, size+1, cut, cutErr)
		}
	})
}
