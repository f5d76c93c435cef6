package fuse

import (
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

// listing is an open directory. It is read once, from its start, so that a name
// is neither missed nor repeated while records come and go.
type listing struct {
	path    string
	mu      sync.Mutex
	entries []score.DirEntry
}

func (fs *fileSystem) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	path := fs.nodes.get(in.NodeId).path
	if _, err := fs.score.Stat(path); err != nil {
		return status(err)
	}
	out.Fh = fs.dirs.add(&listing{path: path})
	return fuse.OK
}

func (fs *fileSystem) ReadDir(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	l := fs.dirs.get(in.Fh)
	l.mu.Lock()
	defer l.mu.Unlock()
	if in.Offset == 0 || l.entries == nil {
		entries, err := fs.score.ReadDir(l.path)
		if err != nil {
			return status(err)
		}
		l.entries = append(entries, score.DirEntry{Name: ".", Dir: true}, score.DirEntry{Name: "..", Dir: true})
	}
	for _, e := range l.entries[min(in.Offset, uint64(len(l.entries))):] {
		mode := uint32(syscall.S_IFREG)
		if e.Dir {
			mode = syscall.S_IFDIR
		}
		if !out.AddDirEntry(fuse.DirEntry{Name: e.Name, Mode: mode}) {
			break
		}
	}
	return fuse.OK
}

func (fs *fileSystem) ReleaseDir(in *fuse.ReleaseIn) { fs.dirs.take(in.Fh) }

// FsyncDir has nothing to do: every change is durable when it returns.
func (fs *fileSystem) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }

func (fs *fileSystem) Mkdir(cancel <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	if err := fs.score.Mkdir(fs.actor(&in.InHeader), fs.child(in.NodeId, name)); err != nil {
		return status(err)
	}
	return fs.Lookup(cancel, &in.InHeader, name, out)
}

func (fs *fileSystem) Rmdir(_ <-chan struct{}, h *fuse.InHeader, name string) fuse.Status {
	path := fs.child(h.NodeId, name)
	if err := fs.score.Rmdir(fs.actor(h), path); err != nil {
		return status(err)
	}
	fs.nodes.unname(path) // the kernel has marked that inode dead
	return fuse.OK
}
