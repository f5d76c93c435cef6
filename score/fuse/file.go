package fuse

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
	"ragtime/term/proc"
)

// file is an open file.
type file struct {
	score.Handle
	node    *node
	writing bool
	process int // that opened it for writing
}

// handles numbers the open files or directories for the kernel.
type handles[T any] struct {
	mu   sync.Mutex
	last uint64
	open map[uint64]T
}

func (h *handles[T]) add(v T) uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open == nil {
		h.open = map[uint64]T{}
	}
	h.last++
	h.open[h.last] = v
	return h.last
}

func (h *handles[T]) get(fh uint64) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.open[fh]
}

func (h *handles[T]) take(fh uint64) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer delete(h.open, fh)
	return h.open[fh]
}

func (fs *fileSystem) opened(f *file, out *fuse.OpenOut) fuse.Status {
	fs.nodes.opened(f)
	out.Fh, out.OpenFlags = fs.files.add(f), fuse.FOPEN_DIRECT_IO
	if !f.writing {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	}
	return fuse.OK
}

func (fs *fileSystem) Create(_ <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	path, a := fs.child(in.NodeId, name), fs.actor(&in.InHeader)
	h, err := fs.score.OpenFile(a, path, int(in.Flags)|os.O_CREATE)
	if err != nil {
		return status(err)
	}
	fs.nodes.unname(path)
	info, err := fs.score.Stat(path)
	if err != nil { // a record exists only once it has been written
		info = score.Info{Writable: true, Modified: time.Now(), Inode: unwrittenInode}
	}
	n := fs.entry(path, info, &in.InHeader, &out.EntryOut)
	out.SetAttrTimeout(0)
	return fs.opened(&file{Handle: h, node: n, writing: true, process: a.Process}, &out.OpenOut)
}

// unwrittenInode is a number that the Score gives to no file.
const unwrittenInode = 1

func (fs *fileSystem) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	f := &file{node: fs.nodes.get(in.NodeId), writing: in.Flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != 0}
	if !f.writing {
		fs.score.NoteReader(int(in.Pid)) // the programs that it cares about read on their first thread
	}
	var err error
	switch {
	case f.writing:
		a := fs.actor(&in.InHeader)
		flags := int(in.Flags)
		if f.node.stamp == unwrittenInode {
			flags |= os.O_CREATE
		}
		f.process = a.Process
		f.Handle, err = fs.score.OpenFile(a, f.node.path, flags)
	case f.node.version:
		f.Handle, err = fs.openVersion(f.node)
	default:
		f.Handle, err = fs.score.OpenFile(score.Actor{}, f.node.path, os.O_RDONLY)
	}
	if err != nil {
		return status(err)
	}
	return fs.opened(f, out)
}

// openVersion opens the version that the kernel has just looked up.
func (fs *fileSystem) openVersion(n *node) (score.Handle, error) {
	if content := fs.nodes.heldContent(n); content != nil {
		return score.OpenContent(content), nil
	}
	info, err := fs.score.Stat(n.path)
	if err == nil && fs.nodes.stamp(info) != n.stamp {
		if !fs.nodes.macFUSE {
			return nil, score.Stale // the kernel looks it up again
		}
		fs.nodes.renew(n, fs.attr(info))
	}
	return score.OpenContent(info.Content), err
}

func (fs *fileSystem) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	n, err := fs.files.get(in.Fh).ReadAt(buf[:in.Size], int64(in.Offset))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, status(err)
	}
	return fuse.ReadResultData(buf[:n]), fuse.OK
}

func (fs *fileSystem) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	if err := fs.files.get(in.Fh).WriteAt(data, int64(in.Offset)); err != nil {
		return 0, status(err)
	}
	return uint32(len(data)), fuse.OK
}

func (fs *fileSystem) Flush(_ <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	f := fs.files.get(in.Fh)
	final := f.writing && inProcess(f.process, in.Pid)
	if b, ok := f.Handle.(score.Buffered); ok && final && b.Unsaved() {
		final = !stillWrites(f.process, fs.dir+"/"+f.node.path)
	}
	// The touch of macOS sets no time on a file that it has made, so only its name tells it from a command that failed.
	if final && f.node.stamp == unwrittenInode && f.Size() == 0 && proc.Program(f.process) == "touch" {
		return status(cmp.Or(f.Touch(), f.Flush(final)))
	}
	return status(f.Flush(final))
}

func (fs *fileSystem) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return status(fs.files.get(in.Fh).Flush(false))
}

func (fs *fileSystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	f := fs.files.take(in.Fh)
	fs.nodes.closed(f)
	f.Close()
}
