package fuse

import (
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

func TestAMovedRecordKeepsItsNodeOnlyWhereNoReaderCanTell(t *testing.T) {
	for name, c := range map[string]struct {
		dropped   bool
		meanwhile func(*nodes, *node)
		keeps     bool
	}{
		"left alone":           {true, func(*nodes, *node) {}, true},
		"cached by the kernel": {false, func(*nodes, *node) {}, false},
		"open":                 {true, func(ns *nodes, n *node) { ns.opened(&file{node: n}, 1) }, false},
		"asked for its size":   {true, func(ns *nodes, n *node) { ns.seenBy(n, 1) }, false},
		"forgotten":            {true, func(ns *nodes, n *node) { ns.forget(n.id, 1) }, false},
	} {
		ns := newNodes()
		lookUp := func(path string) *node {
			n, _ := ns.lookedUp(path, score.Info{Content: []byte(path)}, fuse.Attr{Ino: 7}, 1)
			return n
		}
		before := lookUp("new/a")
		ns.moved("new/a", "done/a", 1, func(uint64) bool { return c.dropped })
		c.meanwhile(ns, before)
		after := lookUp("done/a")
		if keeps := after.id == before.id; keeps != c.keeps || string(after.content) != "done/a" {
			t.Errorf("%s: node %d is now %+v", name, before.id, after)
		}
		if c.keeps && ns.opened(&file{node: before}, 1) {
			t.Errorf("%s: the old content can be opened with the new size", name)
		}
	}
}

func TestAnOpenThatAMoveOvertakesGetsWhatItLookedUp(t *testing.T) {
	for name, c := range map[string]struct {
		reader, mover uint32
		hasRead       bool
	}{
		"about to open":      {1, 2, false},
		"both out of sight":  {0, 0, false},
		"done with the file": {1, 2, true},
	} {
		ns := newNodes()
		lookUp := func(path string, thread uint32) *node {
			n, _ := ns.lookedUp(path, score.Info{Content: []byte(path)}, fuse.Attr{Ino: 7}, thread)
			return n
		}
		f := &file{node: lookUp("new/a", c.reader)}
		if c.hasRead {
			ns.opened(f, c.reader)
			ns.closed(f)
		}
		lookUp("new/a", c.mover)
		ns.moved("new/a", "done/a", c.mover, func(uint64) bool { return true })
		lookUp("done/a", c.mover)
		if n := ns.get(f.node.id); (n != f.node) != c.hasRead {
			t.Errorf("%s: the reader's node now holds %s", name, n.content)
		}
	}
}
