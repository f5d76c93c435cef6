package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// filled returns the path of a closed database with some pages of records.
func filled(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	s, err := Open(path)
	check(t, err)
	check(t, s.Write(func(tx *Tx) error {
		for n := range 200 {
			check(t, put(tx, fmt.Sprint(n), Object{"text": strings.Repeat("x", 500)}))
		}
		return errors.Join(tx.SetBlob("b", []byte("kept")), tx.AddEffect(Effect{Kind: Nudge, Text: "hello"}))
	}))
	check(t, s.Close())
	return path
}

func TestEverythingIsThereAfterReopening(t *testing.T) {
	path := filled(t)
	s, err := Open(path)
	check(t, err)
	defer s.Close()
	n, err := s.Count("t", nil)
	blob, blobErr := s.Blob("b")
	check(t, errors.Join(err, blobErr))
	if effects := s.Effects(); n != 200 || string(blob) != "kept" || len(effects) != 1 || effects[0].Text != "hello" {
		t.Fatalf("%d records, blob %q, effects %+v", n, blob, effects)
	}
	files, _ := filepath.Glob(filepath.Dir(path) + "/*")
	for _, name := range files {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
}

func TestCommitsAreSynchronous(t *testing.T) {
	s, err := Open(filled(t))
	check(t, err)
	defer s.Close()
	var journal string
	var level int
	check(t, s.writer.each(`SELECT * FROM pragma_journal_mode, pragma_synchronous`, nil,
		func(rows *sql.Rows) error { return rows.Scan(&journal, &level) }))
	if journal != "wal" || level != 2 {
		t.Fatalf("journal %s, synchronous %d; want wal and 2 (FULL)", journal, level)
	}
}

func TestADatabaseThatCannotBeTrustedIsLeftAsItIs(t *testing.T) {
	const userVersion, application = 60, 68 // offsets in SQLite's header
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		want  error
	}{
		"newer":       {func(b []byte) []byte { b[userVersion+3] = 99; return b }, ErrNewer},
		"foreign":     {func(b []byte) []byte { b[application]++; return b }, ErrDamaged},
		"not SQLite":  {func([]byte) []byte { return []byte("my notes, saved over the database\n") }, ErrDamaged},
		"cut short":   {func(b []byte) []byte { return b[:len(b)/2] }, ErrDamaged},
		"overwritten": {func(b []byte) []byte { clear(b[len(b)-20000 : len(b)-10000]); return b }, ErrDamaged},
	} {
		t.Run(name, func(t *testing.T) {
			path := filled(t)
			before, err := os.ReadFile(path)
			before = c.spoil(before)
			check(t, errors.Join(err, os.WriteFile(path, before, 0o600)))
			if _, err := Open(path); !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Fatal("the file was changed")
			}
		})
	}
}

func TestAFullDatabaseRefusesAWriteAndRecovers(t *testing.T) {
	s, err := Open(filled(t))
	check(t, err)
	defer s.Close()
	write := func() error {
		return s.Write(func(tx *Tx) error { return put(tx, "0", Object{"text": strings.Repeat("y", 500_000)}) })
	}
	check(t, s.writer.exec(`PRAGMA max_page_count = 1`))
	if err := write(); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v, want a full disk", err)
	}
	if r, err := s.Get(Key{Table: "t", ID: "0"}); err != nil || len(r.Data.Text("text")) != 500 {
		t.Fatalf("the record did not stay whole: %v", err)
	}
	check(t, s.writer.exec(`PRAGMA max_page_count = 100000`))
	check(t, write())
}

func TestAFailedMigrationLeavesTheFormatBefore(t *testing.T) {
	path, released := filled(t), migrations
	defer func() { migrations = released }()
	migrations = append(released[:len(released):len(released)], func() string { return `DELETE FROM records; SELECT no_such_function()` })
	if _, err := Open(path); err == nil {
		t.Fatal("the migration did not fail")
	}
	migrations = released
	s, err := Open(path)
	check(t, err)
	defer s.Close()
	if n, err := s.Count("t", nil); n != 200 {
		t.Fatalf("%d records are left, %v", n, err)
	}
}

func TestNothingIsAcknowledgedOnceAFileOfTheDatabaseIsGone(t *testing.T) {
	for _, suffix := range []string{"", "-wal"} {
		path := filled(t)
		s, err := Open(path)
		check(t, errors.Join(err, os.Remove(path+suffix)))
		if err := s.Write(func(tx *Tx) error { return put(tx, "x", Object{}) }); !errors.Is(err, ErrGone) {
			t.Errorf("without %q: got %v", suffix, err)
		}
		_ = s.Close()
	}
}

func TestScrubLeavesNoReplacedBlobInAnyFile(t *testing.T) {
	path := filled(t)
	s, err := Open(path)
	check(t, err)
	defer s.Close()
	set := func(name string, data []byte) {
		check(t, s.Write(func(tx *Tx) error { return tx.SetBlob(name, data) }))
	}
	for n := range 40 { // of one page and of many, so that they move about
		set(fmt.Sprint(n), bytes.Repeat([]byte("sk-secret "), 1+n*n))
	}
	check(t, s.Scrub())
	for n := range 20 {
		set(fmt.Sprint(2*n), nil)
		set(fmt.Sprint(2*n+1), []byte("harmless"))
	}
	check(t, s.Scrub())
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if data, err := os.ReadFile(path + suffix); err != nil || bytes.Contains(data, []byte("sk-secret")) {
			t.Errorf("it is still in %s, %v", path+suffix, err)
		}
	}
}

func TestABackupIsOneCommitWhileOthersGoOn(t *testing.T) {
	path, file := filled(t), filepath.Join(t.TempDir(), "it's a ?copy.db")
	s, err := Open(path)
	check(t, err)
	defer s.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer cancel()
	writer.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			_ = s.Write(func(tx *Tx) error {
				return errors.Join(put(tx, "0", Object{"text": fmt.Sprint(n)}), put(tx, "199", Object{"text": fmt.Sprint(n)}))
			})
		}
	})
	for range 3 {
		check(t, s.Backup(ctx, file))
		if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
			t.Fatalf("the copy is %v, %v", info, err)
		}
		restored, err := Open(file)
		check(t, err)
		all, err := restored.Query("t", Query{})
		check(t, errors.Join(err, restored.Close()))
		if len(all) != 200 || all[0].Data.Text("text") != all[199].Data.Text("text") {
			t.Fatalf("the copy has %d records, or half a commit", len(all))
		}
	}
	for _, bad := range []string{path, path + "-wal", filepath.Dir(path)} {
		if s.Backup(ctx, bad) == nil {
			t.Errorf("a backup replaced %s", bad)
		}
	}
}

func TestFormat1KeepsAnUnfitIdAndLosesItsDeletedBlobs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = db.Exec(format1 + fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = 1;
		INSERT INTO records VALUES (1, 't', '', '[ragtime end]', 5, 'human', 'human:7', 0, '{"a":1}');
		INSERT INTO blobs VALUES ('panes', '%s'); DELETE FROM blobs`, applicationID, strings.Repeat("sk-secret ", 2000)))
	check(t, errors.Join(err, db.Close()))

	s, err := Open(path)
	check(t, err)
	defer s.Close()
	if r, err := s.Get(Key{Table: "t", ID: "[ragtime end]"}); err != nil || r.Author != (Author{Actor: "human", ActorID: "human"}) {
		t.Fatalf("the record is %+v, %v", r, err)
	}
	check(t, s.Write(func(tx *Tx) error { return put(tx, "[ragtime end]", Object{"a": 2}) }))
	if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte("sk-secret")) {
		t.Fatalf("a deleted blob is still in the file, %v", err)
	}
}

func TestFormat1TasksKeepTheirOwnFieldsUnderOtherNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	const (
		body    = `{"big":123456789012345678901234567890,"state":"pending","branch":"b","commit":"é","user_commit":2,"landing":{"page":1.50}}`
		renamed = `{"big":123456789012345678901234567890,"state":"pending","user_branch":"b","user_user_commit":"é","user_commit":2,"user_landing":{"page":1.50}}`
		done    = `{"state":"done","branch":"rt/w","notes":"commit"}`
	)
	_, err = db.Exec(format1 + fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = 1;
		INSERT INTO records VALUES (1, 'tasks', '', 'a', 5, 'human', 'human:7', 0, '%s'), (2, 'notes', '', 'a', 5, 'human', 'human:7', 0, '%[2]s'),
			(3, 'tasks', '', 'b', 5, 'human', 'human:7', 0, '%[3]s');
		INSERT INTO history VALUES (1, 0, 0, 'human', '', 'delete', '', '', 'tasks', '', 'c', '', '', 0, 0, '%[2]s', '')`, applicationID, body, done))
	check(t, errors.Join(err, db.Close()))

	s, err := Open(path)
	check(t, err)
	defer s.Close()
	is := func(got Object, want string) {
		t.Helper()
		if fields, _ := Decode([]byte(want)); !SameContent(got, fields) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	for key, want := range map[Key]string{{Table: "notes", ID: "a"}: body, {Table: "tasks", ID: "a"}: renamed, {Table: "tasks", ID: "b"}: done} {
		r, err := s.Get(key)
		check(t, err)
		is(r.Data, want)
	}
	deleted, err := s.LastChange(Key{Table: "tasks", ID: "c"})
	check(t, err)
	is(deleted.Before, renamed)
}
