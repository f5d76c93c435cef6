package fuse

import (
	"github.com/hanwen/go-fuse/v2/fuse"
)

func (fs *fileSystem) Unlink(_ <-chan struct{}, h *fuse.InHeader, name string) fuse.Status {
	path := fs.child(h.NodeId, name)
	defer fs.nodes.unname(path)
	return status(fs.score.Remove(fs.actor(h), path))
}

func (fs *fileSystem) Rename(_ <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	if in.Flags&^renameNoReplace != 0 {
		return fuse.EINVAL
	}
	from, to := fs.child(in.NodeId, oldName), fs.child(in.Newdir, newName)
	if err := fs.score.Rename(fs.actor(&in.InHeader), from, to, in.Flags != 0); err != nil {
		return status(err)
	}
	fs.nodes.unname(from)
	fs.nodes.unname(to)
	return fuse.OK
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
