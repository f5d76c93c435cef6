package server

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestADatabaseThatCannotBeOpenedIsLeftAsItIs(t *testing.T) {
	const userVersionAt = 60 // in SQLite's header
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		want  string
	}{
		"not a database": {func([]byte) []byte { return bytes.Repeat([]byte("junk"), 4096) }, "damaged"},
		"cut short":      {func(db []byte) []byte { return db[:len(db)/2] }, "damaged"},
		"pages zeroed":   {func(db []byte) []byte { clear(db[4096:]); return db }, "damaged"},
		"newer":          {func(db []byte) []byte { binary.BigEndian.PutUint32(db[userVersionAt:], 999); return db }, "newer"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			r.Run("task", "add", "Precious")
			r.Run("stop")
			path := filepath.Join(r.Home, "ragtime.db")
			db, err := os.ReadFile(path)
			rig.Check(t, err)
			db = c.spoil(db)
			rig.Check(t, os.WriteFile(path, db, 0o600))

			r.Fails(1, c.want, "start")
			if after, _ := os.ReadFile(path); !bytes.Equal(after, db) {
				t.Error("the database was changed")
			}
		})
	}
}

// onSmallDisk puts the home on a filesystem of its own, of 4 MiB.
func onSmallDisk(t *testing.T) (r *rig.Rig, disk string) {
	need.FUSE(t)
	r = rig.New(t)
	if mounted := r.TrySh(`mkdir "$RAGTIME_HOME"; mount -t tmpfs -o size=4m,mode=700 tmpfs "$RAGTIME_HOME"`); mounted.Code != 0 {
		need.Missing(t, "root, to mount a small disk: "+mounted.Stderr)
	}
	t.Cleanup(func() { r.TrySh(`rt stop; umount -l "$RAGTIME_HOME"`) })
	return r, r.Home
}

func TestAFullDiskRefusesWritesAndRecovers(t *testing.T) {
	r, disk := onSmallDisk(t)
	r.Run("task", "add", "Before", "--id", "before")
	r.Run("sh", "new", "--name", "shell")
	fill := fmt.Sprintf("cat /dev/zero > %s/filler", disk)
	r.TrySh(fill)

	r.Fails(1, "(?i)disk.* full|no space", "task", "add", "During", "--id", "during")
	if got := r.TrySh(`/bin/echo '{"title": "x"}' > $FS/tasks/inbox/before.json`); !strings.Contains(got.Stderr, "No space left") {
		t.Errorf("through the mount: %+v", got)
	}
	r.Run("sh", "send", "shell", "seq 20000; echo $((6*7))x", "--enter")
	r.Run("sh", "wait", "shell", "--text", "42x")

	r.Sh("rm " + disk + "/filler")
	r.Run("task", "add", "After", "--id", "after")
	rig.Matches(t, `during\.json`, func() string { return r.Run("log") }) // the refusal waited for room
	r.Run("stop")
	r.TrySh(fill)
	r.Fails(1, "(?i)disk.* full|no space", "start")
	r.Sh("rm " + disk + "/filler")
	if got := r.Sh(`rt start >/dev/null; cd $FS/tasks/inbox; grep -h title *`); got != "  \"title\": \"After\",\n  \"title\": \"Before\"," {
		t.Errorf("tasks:\n%s", got)
	}
}

func TestWhatHappensOnAFullDiskHoldsAndIsStoredWhenThereIsRoom(t *testing.T) {
	r, disk := onSmallDisk(t)
	r.Write(filepath.Join(r.Home, "rules", "guard.yaml"), `name: guard
match: {event: pre-tool-use}
actions: [{type: starlark, script: 'db.table("tries").upsert(str(time.now()), {}); response.deny("never")'}]
`)
	r.Write("worker", `#!/bin/sh
hook() { echo "{\"hook_event_name\": \"$1\"}" | rt hook --agent codex >>answers; }
rt task next; hook SessionStart; cat gate; hook PreToolUse; hook Stop; hook Stop; exit 1
`)
	r.Sh("mkfifo gate; rt task add t --id t --state pending; rt sh new --name w -- ./worker")
	rig.Matches(t, "You are w", func() string { return r.TrySh("cat answers").Stdout })
	r.Run("send", "w", "only once")
	r.TrySh("cat /dev/zero >" + disk + "/filler || while rt task add more; do :; done")
	r.Sh(": >gate; rt sh wait w --state exited")
	if answers := r.Sh("cat answers"); !strings.Contains(answers, `"deny"`) || strings.Count(answers, "only once") != 1 {
		t.Errorf("the hooks were answered %s", answers)
	}
	r.Sh("rm " + disk + "/filler")
	rig.Matches(t, "^t.json$", func() string { return r.Run("fs", "ls", "tasks/pending") })
	rig.Matches(t, `\A\w+\.json\z`, func() string { return r.Run("fs", "ls", "messages/w/read") })
}

func TestAReadOnlyHomeIsNamed(t *testing.T) {
	r, disk := onSmallDisk(t)
	r.Run("task", "add", "Before", "--id", "before")
	r.Run("stop")
	r.Sh("mount -o remount,ro " + disk)
	r.Fails(1, "read-only", "start")
	r.Sh("mount -o remount,rw " + disk)
	r.Sh(`rt start; grep Before $FS/tasks/inbox/before.json`)
}
