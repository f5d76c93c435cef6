package fuse

import (
	"hash/maphash"
	"runtime"
	"slices"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

// node is what the kernel knows as an inode. A record or a snapshot has a new
// node for each version, so the size that fstat reports and the bytes that read
// returns always belong together.
type node struct {
	id      uint64
	path    string
	stamp   uint64 // tells this version, or this file, from another at the path
	version bool   // its content never changes
	process uint32 // the only one that is given it, or 0

	// Guarded by nodes.mu.
	attr    fuse.Attr
	lookups uint64
	content []byte // held for a while after a lookup, for the open that follows
	files   []*file
	written bool // it has been open for writing, so the kernel's idea of its size is not to be trusted
}

// The content that is held for opens to come.
const (
	maxHeld      = 128
	maxHeldBytes = 32 << 20
)

// nodes are the nodes that the kernel has not forgotten.
type nodes struct {
	seed maphash.Seed
	// macFUSE gives all who open one node one handle, and so one actor and one buffer. With it, no two
	// processes get the same node for a file. Nor does it look a name up again after ESTALE.
	macFUSE bool

	mu        sync.Mutex
	lastID    uint64
	byID      map[uint64]*node
	byPath    map[string]*node // the latest
	held      []*node
	heldBytes int
}

func newNodes() *nodes {
	root := &node{id: fuse.FUSE_ROOT_ID, lookups: 1}
	return &nodes{
		seed: maphash.MakeSeed(), macFUSE: runtime.GOOS == "darwin", lastID: root.id,
		byID: map[uint64]*node{root.id: root}, byPath: map[string]*node{},
	}
}

func (ns *nodes) get(id uint64) *node {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	return ns.byID[id]
}

func (ns *nodes) stamp(info score.Info) uint64 {
	if info.Content != nil {
		return maphash.Bytes(ns.seed, info.Content)
	}
	if info.Dir {
		return ^info.Inode
	}
	return info.Inode
}

// lookedUp returns the node for what is at a path, and counts the kernel's
// reference to it. It also reports whether the kernel may cache its attributes.
func (ns *nodes) lookedUp(path string, info score.Info, attr fuse.Attr, process uint32) (n *node, settled bool) {
	stamp := ns.stamp(info)
	if !ns.macFUSE || info.Dir {
		process = 0
	}
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if n = ns.byPath[path]; n == nil || n.stamp != stamp || n.process != process {
		ns.lastID++
		n = &node{id: ns.lastID, path: path, stamp: stamp, version: info.Content != nil, process: process}
		ns.byID[n.id], ns.byPath[path] = n, n
	}
	n.lookups++
	n.attr = attr
	if n.version && n.content == nil {
		n.content = info.Content
		ns.hold(n)
	}
	return n, n.version && !n.written
}

func (ns *nodes) hold(n *node) {
	ns.held = append(ns.held, n)
	ns.heldBytes += len(n.content)
	for len(ns.held) > maxHeld || ns.heldBytes > maxHeldBytes && len(ns.held) > 1 {
		oldest := ns.held[0]
		ns.held = ns.held[1:]
		ns.heldBytes -= len(oldest.content)
		oldest.content = nil
	}
}

func (ns *nodes) heldContent(n *node) []byte {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	return n.content
}

// renew makes a node tell of a later version than the one that it was made for.
func (ns *nodes) renew(n *node, attr fuse.Attr) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if n.attr = attr; ns.byPath[n.path] == n {
		delete(ns.byPath, n.path)
	}
}

// unwritten returns the node of a record that a process has created and not yet
// written, if that is who asks. For everyone else it does not exist yet.
func (ns *nodes) unwritten(path string, thread uint32) *node {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	n := ns.byPath[path]
	if n == nil || n.version || n.writer(thread) == nil {
		return nil
	}
	n.lookups++
	return n
}

// writer returns the file through which a thread's process is writing the node.
func (n *node) writer(thread uint32) *file {
	for _, f := range slices.Backward(n.files) {
		if f.writing && inProcess(f.process, thread) {
			return f
		}
	}
	return nil
}

// unname makes the next lookup of a path give a new node.
func (ns *nodes) unname(path string) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	delete(ns.byPath, path)
}

func (ns *nodes) forget(id, lookups uint64) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	n := ns.byID[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.lookups -= min(lookups, n.lookups); n.lookups == 0 {
		delete(ns.byID, id)
		if ns.byPath[n.path] == n {
			delete(ns.byPath, n.path)
		}
	}
}

func (ns *nodes) opened(f *file) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	f.node.files = append(f.node.files, f)
	f.node.written = f.node.written || f.writing
}

func (ns *nodes) closed(f *file) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	f.node.files = slices.DeleteFunc(f.node.files, func(other *file) bool { return other == f })
}

// seenBy returns a node's last attributes, and the open file, if any, that
// knows its size better for this caller.
func (ns *nodes) seenBy(n *node, thread uint32) (fuse.Attr, *file) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	f := n.writer(thread)
	if f == nil && !n.version && len(n.files) > 0 {
		f = n.files[0]
	}
	return n.attr, f
}
