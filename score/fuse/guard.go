package fuse

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/term/confine"
)

// guard keeps confined processes out of the tree. Landlock refuses them all other operations, and most need a lookup too.
type guard struct{ *fileSystem }

func (g guard) Lookup(cancel <-chan struct{}, h *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	if confine.Has(int(h.Pid)) {
		return fuse.EACCES
	}
	return g.fileSystem.Lookup(cancel, h, name, out)
}

func (g guard) OpenDir(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	if confine.Has(int(in.Pid)) {
		return fuse.EACCES
	}
	return g.fileSystem.OpenDir(cancel, in, out)
}

func (g guard) SetAttr(cancel <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	if confine.Has(int(in.Pid)) {
		return fuse.EACCES
	}
	return g.fileSystem.SetAttr(cancel, in, out)
}
