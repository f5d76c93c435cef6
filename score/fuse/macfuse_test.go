package fuse

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
	"ragtime/score/scoretest"
)

// asMacFUSE is a filesystem with one record, to which the test sends what that kernel would.
func asMacFUSE(t *testing.T) (fs *fileSystem, lookUp func(pid uint32) fuse.InHeader) {
	s, _ := scoretest.Open(t, scoretest.Plain)
	check(t, s.WriteFile(score.Actor{}, "jobs/new/a.json", []byte("{}")))
	fs = newFileSystem(Options{Dir: t.TempDir(), Score: s})
	fs.nodes.macFUSE = true
	return fs, func(pid uint32) fuse.InHeader {
		h := fuse.InHeader{NodeId: fuse.FUSE_ROOT_ID, Caller: fuse.Caller{Pid: pid}}
		for _, name := range []string{"jobs", "new", "a.json"} {
			var out fuse.EntryOut
			if status := fs.Lookup(nil, &h, name, &out); !status.Ok() {
				t.Fatal(name, status)
			}
			h.NodeId = out.NodeId
		}
		return h
	}
}

func TestWithMacFUSENoTwoProcessesShareAFilesNode(t *testing.T) {
	_, lookUp := asMacFUSE(t)
	if first, again, other := lookUp(1).NodeId, lookUp(1).NodeId, lookUp(2).NodeId; first != again || first == other {
		t.Errorf("one process got %d and %d, and another %d", first, again, other)
	}
}

func TestWithMacFUSEALateOpenGetsTheNewVersionAndItsSize(t *testing.T) {
	fs, lookUp := asMacFUSE(t)
	h := lookUp(1)
	for pid := range uint32(maxHeld) {
		lookUp(pid + 2)
	}
	check(t, fs.score.WriteFile(score.Actor{}, "jobs/new/a.json", []byte(`{"more": "text"}`)))
	now, err := fs.score.Stat("jobs/new/a.json")
	check(t, err)
	var opened fuse.OpenOut
	var attr fuse.AttrOut
	if status := fs.Open(nil, &fuse.OpenIn{InHeader: h}, &opened); !status.Ok() {
		t.Fatal(status)
	}
	fs.GetAttr(nil, &fuse.GetAttrIn{InHeader: h}, &attr)
	if size := fs.files.get(opened.Fh).Size(); size != now.Size || int64(attr.Size) != size {
		t.Errorf("the record has %d bytes, the open file %d, and its attributes say %d", now.Size, size, attr.Size)
	}
}

func TestATouchThatSetsNoTimeMakesARecord(t *testing.T) {
	m := mount(t)
	for name, makes := range map[string]bool{"touch": true, "other": false} {
		program, record := filepath.Join(t.TempDir(), name), m.path("jobs/new/"+name+".json")
		check(t, exec.Command("cp", "/bin/bash", program).Run())
		check(t, exec.Command(program, "-c", `: >"$0"`, record).Run())
		if _, err := os.Stat(record); (err == nil) != makes {
			t.Errorf("after %s: %v", name, err)
		}
	}
}
