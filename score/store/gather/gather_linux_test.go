package gather

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func writeCalls(t *testing.T) int {
	counters, err := os.ReadFile("/proc/self/io")
	check(t, err)
	n, err := strconv.Atoi(string(regexp.MustCompile(`syscw: (\d+)`).FindSubmatch(counters)[1]))
	check(t, err)
	return n
}

func TestACommitIsOneWrite(t *testing.T) {
	db := connect(t, filepath.Join(t.TempDir(), "a.db"), VFS())
	const commits = 50
	before := writeCalls(t)
	for range commits {
		run(t, db, `INSERT INTO t (v) VALUES (zeroblob(4000))`)
	}
	if calls := writeCalls(t) - before; calls >= 2*commits { // Go's runtime makes a few too
		t.Fatalf("%d commits made %d writes", commits, calls)
	}
}

func TestAFailedWriteFailsItsCommitAndNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db := connect(t, path, VFS())
	var usual unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	for _, size := range []int{30_000, 300_000} { // fails at the sync, and before it
		check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 20_000, Max: usual.Max}))
		_, err := db.Exec(`INSERT INTO t VALUES (1, zeroblob(?))`, size)
		check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))
		if err == nil {
			t.Fatalf("%d bytes were committed to a log that cannot hold them", size)
		}
	}
	run(t, db, `INSERT INTO t VALUES (2, 'a')`)
	if got, want := contents(t, connect(t, path, "unix")), "ok2.097.0"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}
