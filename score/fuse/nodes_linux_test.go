package fuse

import (
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

func TestAMovedRecordKeepsItsNodeOnlyWhereNoReaderCanTell(t *testing.T) {
	for name, c := range map[string]struct {
		reader, mover     uint32
		opened, closed    bool // by the reader, before the move
		forgotten, isKept bool
	}{
		"seen by the mover alone": {reader: 1, mover: 1, isKept: true},
		"read and closed":         {reader: 1, mover: 2, opened: true, closed: true, isKept: true},
		"about to be opened":      {reader: 1, mover: 2},
		"open":                    {reader: 1, mover: 2, opened: true},
		"used from out of sight":  {reader: 0, mover: 0},
		"forgotten":               {reader: 1, mover: 1, forgotten: true},
	} {
		ns := newNodes()
		lookUp := func(path string, thread uint32) *node {
			n, _ := ns.lookedUp(path, score.Info{Content: []byte(path)}, fuse.Attr{Ino: 7}, thread)
			return n
		}
		f := &file{node: lookUp("new/a", c.reader)}
		if c.opened {
			ns.opened(f, c.reader)
		}
		if c.closed {
			ns.closed(f)
		}
		lookUp("new/a", c.mover)
		ns.moved("new/a", "done/a", c.mover)
		if c.forgotten {
			ns.forget(f.node.id, 2)
		}
		if n := lookUp("done/a", c.mover); (n.id == f.node.id) != c.isKept || string(n.content) != "done/a" {
			t.Errorf("%s: node %d is followed by %+v", name, f.node.id, n)
		}
	}
}
