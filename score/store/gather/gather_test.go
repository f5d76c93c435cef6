package gather

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, db *sql.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(statement, args...)
	check(t, err)
}

// connect gives so small a cache that pages reach the log, and are read and
// rewritten there, before their transaction ends.
func connect(t *testing.T, path, vfs string) *sql.DB {
	db, err := sql.Open("sqlite", "file:"+path+"?vfs="+vfs+"&_pragma=synchronous(FULL)&_pragma=cache_size(10)")
	check(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { check(t, db.Close()) })
	run(t, db, `PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (k INTEGER PRIMARY KEY, v TEXT)`)
	return db
}

func contents(t *testing.T, db *sql.DB) (all string) {
	t.Helper()
	check(t, db.QueryRow(`SELECT (SELECT * FROM pragma_integrity_check) || total(length(v) * k) || total(unicode(v)) FROM t`).Scan(&all))
	return all
}

// The other connection stands for someone's sqlite3, and the copy for a crash.
func TestADatabaseEndsAsItWouldWithSQLitesOwnVFS(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(dir, "shared.db")
	ours, other, reference := connect(t, path, VFS()), connect(t, path, "unix"), connect(t, filepath.Join(dir, "reference.db"), "unix")
	for round := range 120 {
		writer := []*sql.DB{ours, ours, other}[random.IntN(3)]
		both := func(statement string, args ...any) {
			run(t, writer, statement, args...)
			run(t, reference, statement, args...)
		}
		both(`BEGIN`)
		for range 1 + random.IntN(12) {
			size := random.IntN([]int{100, 5000, 100_000}[random.IntN(3)])
			both(`REPLACE INTO t VALUES (?, ?)`, random.IntN(20), strings.Repeat(string(rune('a'+random.IntN(26))), size))
		}
		both([]string{`COMMIT`, `ROLLBACK`}[random.IntN(2)])
		if got, want := contents(t, other), contents(t, reference); got != want {
			t.Fatalf("round %d left %s, want %s", round, got, want)
		}
		if round%20 == 19 {
			crashed := filepath.Join(dir, fmt.Sprint(round))
			for _, suffix := range []string{"", "-wal"} {
				data, err := os.ReadFile(path + suffix)
				check(t, err)
				check(t, os.WriteFile(crashed+suffix, data, 0o600))
			}
			if got, want := contents(t, connect(t, crashed, "unix")), contents(t, reference); got != want {
				t.Fatalf("a crash after round %d would leave %s, want %s", round, got, want)
			}
		}
	}
}
