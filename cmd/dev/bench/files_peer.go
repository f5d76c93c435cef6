package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

func init() { roles["empty-fuse"] = serveEmptyFUSE }

// serveEmptyFUSE is the least that a durable FUSE server can do: files in
// memory, and for each change one fsync of a block that is already on disk. It
// has Ragtime's mount options and caching, and serves until its input ends.
func serveEmptyFUSE(args []string) error {
	journal, err := os.Create(args[0] + ".journal")
	if err != nil {
		return err
	}
	files, err := strconv.Atoi(args[1]) // that pending/ starts with
	if err != nil {
		return err
	}
	root := &emptyDir{journal: journal}
	server, err := fs.Mount(args[0], root, &fs.Options{
		MountOptions: fuse.MountOptions{DirectMount: true, DisableXAttrs: true, DisableReadDirPlus: true, DisableSplice: true},
		OnAdd: func(ctx context.Context) {
			for _, name := range []string{"inbox", "pending"} {
				root.AddChild(name, root.NewPersistentInode(ctx, &emptyDir{journal: journal}, fs.StableAttr{Mode: fuse.S_IFDIR}), false)
			}
			for n := range files {
				file := root.NewPersistentInode(ctx, &emptyFile{journal: journal, data: []byte(filledBody)}, fs.StableAttr{})
				root.GetChild("pending").AddChild(filledName(n)+".json", file, false)
			}
		},
	})
	if err != nil {
		return err
	}
	fmt.Println("mounted")
	_, _ = io.Copy(io.Discard, os.Stdin)
	return server.Unmount()
}

func syncChange(journal *os.File) syscall.Errno {
	if _, err := journal.WriteAt([]byte("changed"), 0); err != nil {
		return fs.ToErrno(err)
	}
	return fs.ToErrno(journal.Sync())
}

type emptyDir struct {
	fs.Inode
	journal *os.File
}

func (d *emptyDir) Lookup(_ context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	child := d.GetChild(name)
	if child == nil {
		return nil, syscall.ENOENT
	}
	if file, ok := child.Operations().(*emptyFile); ok {
		out.Size = uint64(len(file.data))
		out.SetAttrTimeout(time.Minute)
	} else {
		out.SetEntryTimeout(time.Minute)
	}
	return child, 0
}

func (d *emptyDir) Create(ctx context.Context, _ string, _, _ uint32, _ *fuse.EntryOut) (*fs.Inode, fs.FileHandle, uint32, syscall.Errno) {
	return d.NewPersistentInode(ctx, &emptyFile{journal: d.journal}, fs.StableAttr{}), nil, fuse.FOPEN_DIRECT_IO, 0
}

func (d *emptyDir) Unlink(context.Context, string) syscall.Errno { return syncChange(d.journal) }

func (d *emptyDir) Rename(context.Context, string, fs.InodeEmbedder, string, uint32) syscall.Errno {
	return syncChange(d.journal)
}

type emptyFile struct {
	fs.Inode
	journal *os.File
	data    []byte
}

func (f *emptyFile) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	return nil, fuse.FOPEN_DIRECT_IO | fuse.FOPEN_NOFLUSH, 0
}

func (f *emptyFile) Read(_ context.Context, _ fs.FileHandle, _ []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	return fuse.ReadResultData(f.data[min(int(offset), len(f.data)):]), 0
}

func (f *emptyFile) Write(_ context.Context, _ fs.FileHandle, data []byte, _ int64) (uint32, syscall.Errno) {
	f.data = append(f.data, data...)
	return uint32(len(data)), syncChange(f.journal)
}
