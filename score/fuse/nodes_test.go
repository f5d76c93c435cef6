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
		"open":                 {true, func(ns *nodes, n *node) { ns.opened(&file{node: n}) }, false},
		"asked for its size":   {true, func(ns *nodes, n *node) { ns.seenBy(n, 1) }, false},
		"forgotten":            {true, func(ns *nodes, n *node) { ns.forget(n.id, 1) }, false},
	} {
		ns := newNodes()
		lookUp := func(path string) *node {
			n, _ := ns.lookedUp(path, score.Info{Content: []byte(path)}, fuse.Attr{Ino: 7})
			return n
		}
		before := lookUp("new/a")
		ns.moved("new/a", "done/a", func(uint64) bool { return c.dropped })
		c.meanwhile(ns, before)
		after := lookUp("done/a")
		if keeps := after.id == before.id; keeps != c.keeps || string(after.content) != "done/a" {
			t.Errorf("%s: node %d is now %+v", name, before.id, after)
		}
		if c.keeps && ns.opened(&file{node: before}) {
			t.Errorf("%s: the old content can be opened with the new size", name)
		}
	}
}
