package team

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// midWork unpacks what testdata/mid-work.sh made, and returns the rig as seen from its project. Never change that fixture.
func midWork(t *testing.T) *rig.Rig {
	need.Programs(t, "git", "tar")
	madeIn := "/tmp/ragtime-mid-work-" + strings.Repeat("0", 42)
	r := rig.New(t)
	top := r.Dir + "/"
	if len(top) >= len(madeIn) {
		t.Fatalf("%s is too long a path for the fixture", top)
	}
	top += strings.Repeat("x", len(madeIn)-len(top))
	archive, err := filepath.Abs("testdata/mid-work.tar.gz")
	rig.Check(t, err)
	r.Sh("mkdir " + top + "; tar -C " + top + " --no-same-owner -xzf '" + archive + "'")
	rig.Check(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(data, []byte(madeIn)) {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(data, []byte(madeIn), []byte(top)), 0)
	}))
	// A review knows a worktree by when this file was written, which tar has kept only to the second.
	r.Sh("mkdir -p " + r.Home + "; mv " + top + "/home/* " + r.Home + "; touch -d 2027-01-02T10:31:29.359211Z " + top + "/shop/.git/worktrees/-making-solo-*/commondir")
	shop := *r
	shop.Dir = top + "/shop"
	return &shop
}

func TestAHomeThatFormatTwoLeftInMidWorkGoesOn(t *testing.T) {
	t.Parallel()
	r := midWork(t)
	r.Run("start")
	awaitTask(r, "checked", "done")
	awaitTask(r, "queued", "done")
	awaitTask(r, "red", "pending")
	contains(t, r.Run("task", "show", "red"), "checking")

	awaitTask(r, "reviewed", "review")
	contains(t, r.Run("diff", "reviewed"), "+reviewed")
	contains(t, r.Run("land", "reviewed"), "landed on main")
	contains(t, r.Run("diff", "active"), "+more")
	contains(t, r.Run("land", "active"), "landed on main")

	contains(t, r.Run("fs", "cat", "review-notes/open/why.json"), `"quote": "two"`)
	contains(t, r.Run("land", "solo"), "landed on main")
	r.Run("discard", "--undo", "dropped")
	contains(t, r.Run("land", "dropped"), "landed on main")

	equal(t, "the files", r.Sh("git status --short; git ls-tree --name-only main | xargs"), ".ragtime active alone checked queued reviewed tried uncommitted")
	equal(t, "the subjects", r.Sh("git log --format=%s | sort | xargs"), "Start Task active Task checked Task queued Task reviewed Try something Work alone")
}
