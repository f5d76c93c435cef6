package fuse

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"ragtime/score"
)

const (
	blockSize = 64 << 10
	// cacheFor is how long the kernel keeps what cannot mislead it: a version's
	// attributes, and a directory's name, since every use of one is checked here.
	cacheFor = 10 * time.Second
)

// fileSystem speaks go-fuse's raw protocol, since the tree has no inodes of its
// own to keep in step with the kernel's: everything is found by its path.
type fileSystem struct {
	fuse.RawFileSystem // ENOSYS for the rest

	score   *score.Score
	actorOf func(pid int) score.Actor
	owner   fuse.Owner
	dir     string // the mount point, as the kernel names it
	nodes   *nodes
	files   handles[*file]
	dirs    handles[*listing]

	processes [64]atomic.Int32 // of recent threads
}

func newFileSystem(opts Options) *fileSystem {
	parent, _ := filepath.EvalSymlinks(filepath.Dir(opts.Dir)) // it has just been made
	return &fileSystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		score:         opts.Score,
		actorOf:       opts.Actor,
		owner:         fuse.Owner{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())},
		nodes:         newNodes(),
		dir:           filepath.Join(parent, filepath.Base(opts.Dir)),
	}
}

func (fs *fileSystem) actor(h *fuse.InHeader) score.Actor {
	a := fs.actorOf(int(h.Pid))
	// Finding a thread's process reads /proc; checking a guess is one cheap call.
	guess := &fs.processes[h.Pid%uint32(len(fs.processes))]
	if a.Process = int(guess.Load()); a.Process == 0 || !inProcess(a.Process, h.Pid) {
		a.Process = processOf(h.Pid)
		guess.Store(int32(a.Process))
	}
	return a
}

func (fs *fileSystem) child(dir uint64, name string) string {
	if parent := fs.nodes.get(dir).path; parent != "" {
		return parent + "/" + name
	}
	return name
}

func (fs *fileSystem) attr(info score.Info) fuse.Attr {
	attr := fuse.Attr{Ino: info.Inode, Nlink: 1, Owner: fs.owner, Blksize: blockSize, Mode: syscall.S_IFREG | 0o400}
	switch {
	case info.Dir:
		attr.Mode = syscall.S_IFDIR | 0o700
	case info.Writable:
		attr.Mode |= 0o200
	}
	setSize(&attr, info.Size)
	attr.SetTimes(&info.Modified, &info.Modified, &info.Modified)
	return attr
}

// setSize gives the blocks too: with none, cp and tar take a file for one hole.
func setSize(attr *fuse.Attr, size int64) {
	attr.Size, attr.Blocks = uint64(size), uint64(size+511)/512
}

func (fs *fileSystem) entry(path string, info score.Info, h *fuse.InHeader, out *fuse.EntryOut) *node {
	out.Attr = fs.attr(info)
	n, settled := fs.nodes.lookedUp(path, info, out.Attr, h.Pid)
	out.NodeId = n.id
	if settled && !fs.nodes.macFUSE { // see renew
		out.SetAttrTimeout(cacheFor)
	}
	if info.Dir && info.Name[0] != '.' {
		out.SetEntryTimeout(cacheFor)
	}
	return n
}

func (fs *fileSystem) Lookup(_ <-chan struct{}, h *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	path := fs.child(h.NodeId, name)
	if process := fs.score.VacantFor(path); process != 0 && inProcess(process, h.Pid) {
		return fuse.ENOENT
	}
	info, err := fs.score.Stat(path)
	if err == nil {
		fs.entry(path, info, h, out)
		return fuse.OK
	}
	if n := fs.nodes.unwritten(path, h.Pid); n != nil {
		out.NodeId = n.id
		out.Attr, _ = fs.currentAttr(n, h.Pid)
		return fuse.OK
	}
	return status(err)
}

func (fs *fileSystem) Forget(id, lookups uint64) { fs.nodes.forget(id, lookups) }

func (fs *fileSystem) currentAttr(n *node, thread uint32) (fuse.Attr, error) {
	attr, f := fs.nodes.seenBy(n, thread)
	switch {
	case f != nil:
		setSize(&attr, f.Size())
	case !n.version:
		info, err := fs.score.Stat(n.path)
		return fs.attr(info), err
	}
	return attr, nil
}

func (fs *fileSystem) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	var err error
	out.Attr, err = fs.currentAttr(fs.nodes.get(in.NodeId), in.Pid)
	return status(err)
}

// SetAttr accepts any mode, owner and times, and keeps none of them.
func (fs *fileSystem) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	n := fs.nodes.get(in.NodeId)
	_, f := fs.nodes.seenBy(n, in.Pid)
	if fh, ok := in.GetFh(); ok {
		f = fs.files.get(fh)
	}
	var err error
	size, resized := in.GetSize()
	switch {
	case resized && f != nil && f.writing:
		err = f.Truncate(int64(size))
	case resized:
		err = fs.truncate(fs.actor(&in.InHeader), n.path, int64(size))
	case f != nil && in.Valid&fuse.FATTR_MTIME != 0:
		err = f.Touch()
	}
	if err == nil {
		out.Attr, err = fs.currentAttr(n, in.Pid)
	}
	return status(err)
}

func (fs *fileSystem) truncate(a score.Actor, path string, size int64) error {
	h, err := fs.score.OpenFile(a, path, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer h.Close()
	if err := h.Truncate(size); err != nil {
		return err
	}
	return h.Flush(true)
}

// StatFs reports the disk that the mount point is on, which has the database.
func (fs *fileSystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	var st unix.Statfs_t
	if err := unix.Statfs(filepath.Dir(fs.dir), &st); err != nil {
		return fuse.ToStatus(err)
	}
	size := uint32(st.Bsize)
	*out = fuse.StatfsOut{Blocks: st.Blocks, Bfree: st.Bfree, Bavail: st.Bavail, Bsize: size, Frsize: size, NameLen: 255}
	return fuse.OK
}
