package fuse

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

func (fs *fileSystem) Unlink(_ <-chan struct{}, h *fuse.InHeader, name string) fuse.Status {
	path := fs.child(h.NodeId, name)
	defer fs.nodes.unname(path)
	// When its save is refused, vim removes the file and renames the backup back.
	// It means to remove what it wrote, and the record is not that.
	if a, ok := fs.asides.of(path, h.Pid); ok && a.version == fs.version(path) {
		fs.asides.set(path, a.process, a.version)
		return fuse.OK
	}
	a := fs.actor(h)
	if fs.readers.makesWay(h.Pid) {
		if version := fs.version(path); version != 0 {
			fs.asides.set(path, a.Process, version)
			return fuse.OK
		}
	}
	return status(fs.score.Remove(a, path))
}

func (fs *fileSystem) Rename(_ <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	if in.Flags&^renameNoReplace != 0 {
		return fuse.EINVAL
	}
	from, to := fs.child(in.NodeId, oldName), fs.child(in.Newdir, newName)
	a, wasFree := fs.actor(&in.InHeader), fs.asides.refill(to, in.Pid)
	if err := fs.score.Rename(a, from, to, in.Flags != 0 && !wasFree); err != nil {
		return status(err)
	}
	fs.nodes.moved(from, to, in.Pid)
	if !score.IsRecordName(newName) {
		if version := fs.version(from); version != 0 {
			fs.asides.set(from, a.Process, version)
		}
	}
	return fuse.OK
}

// version returns that of the record at a path, or 0.
func (fs *fileSystem) version(path string) int64 {
	if info, _ := fs.score.Stat(path); info.Record != nil {
		return info.Record.Version
	}
	return 0
}

// Links and devices get the errno that makes programs try another way.

func (fs *fileSystem) Link(<-chan struct{}, *fuse.LinkIn, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}

func (fs *fileSystem) Symlink(<-chan struct{}, *fuse.InHeader, string, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}

func (fs *fileSystem) Mknod(<-chan struct{}, *fuse.MknodIn, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}
