// Package gather is SQLite's unix VFS, except that a commit reaches the
// write-ahead log in one system call for each 64 KiB, and not two for each page.
//
// It needs synchronous=FULL, under which SQLite syncs the log before it shows a
// commit to anyone. What is held back is written before any sync or read of the
// log.
package gather

import (
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// VFS registers the VFS and returns its name, for the vfs parameter of a DSN.
var VFS = sync.OnceValue(func() string {
	const name = "unix-gather"
	tls := libc.NewTLS()
	defer tls.Close()
	unixVFS = sqlite3.Xsqlite3_vfs_find(tls, 0)
	ours := libc.Xmalloc(tls, libc.Tsize_t(unsafe.Sizeof(sqlite3.Tsqlite3_vfs{})))
	vfs := at[sqlite3.Tsqlite3_vfs](ours)
	*vfs = *at[sqlite3.Tsqlite3_vfs](unixVFS)
	vfs.FzName, _ = libc.CString(name)
	vfs.FszOsFile += int32(unsafe.Sizeof(file{}))
	vfs.FxOpen = address[openFunc](open)
	sqlite3.Xsqlite3_vfs_register(tls, ours, 0)
	return name
})

var unixVFS uintptr

// file follows the unix VFS's own data, in memory that SQLite owns.
type file struct {
	methods sqlite3.Tsqlite3_io_methods // first, so that SQLite's pointer to them finds the file
	unix    sqlite3.Tsqlite3_io_methods
	batch   uintptr // owned by a database, and shared with its log
}

// batch is consecutive bytes of a log that have not been written.
type batch struct {
	log    uintptr
	offset int64
	size   int32
	data   [64 << 10]byte // the unix VFS writes less than 128 KiB at once
}

func fileOf(handle uintptr) *file { return at[file](at[sqlite3.Tsqlite3_file](handle).FpMethods) }

func open(tls *libc.TLS, _, name, handle uintptr, flags int32, outFlags uintptr) int32 {
	vfs := at[sqlite3.Tsqlite3_vfs](unixVFS)
	status := function[openFunc](vfs.FxOpen)(tls, unixVFS, name, handle, flags, outFlags)
	if status != sqlite3.SQLITE_OK || flags&(sqlite3.SQLITE_OPEN_MAIN_DB|sqlite3.SQLITE_OPEN_WAL) == 0 {
		return status
	}
	head, tail := at[sqlite3.Tsqlite3_file](handle), handle+uintptr(vfs.FszOsFile)
	f, unix := at[file](tail), *at[sqlite3.Tsqlite3_io_methods](head.FpMethods)
	*f, head.FpMethods = file{methods: unix, unix: unix}, tail
	if flags&sqlite3.SQLITE_OPEN_WAL != 0 {
		f.batch = fileOf(sqlite3.Xsqlite3_database_file_object(tls, name)).batch
		f.methods.FxWrite = address[transferFunc](writeLog)
		f.methods.FxRead = address[transferFunc](readLog)
		f.methods.FxSync = address[syncFunc](syncLog)
		return status
	}
	f.methods.FxShmLock = address[lockFunc](lockDatabase)
	f.methods.FxClose = address[closeFunc](closeDatabase)
	if f.batch = libc.Xcalloc(tls, 1, libc.Tsize_t(unsafe.Sizeof(batch{}))); f.batch == 0 {
		return sqlite3.SQLITE_NOMEM // SQLite closes a file that has methods
	}
	return status
}

// flush keeps what it fails to write, so that no commit can have a hole in it.
func (f *file) flush(tls *libc.TLS) int32 {
	b := at[batch](f.batch)
	if b.size == 0 {
		return sqlite3.SQLITE_OK
	}
	status := function[transferFunc](fileOf(b.log).unix.FxWrite)(tls, b.log, f.batch+unsafe.Offsetof(b.data), b.size, b.offset)
	if status == sqlite3.SQLITE_OK {
		b.size = 0
	}
	return status
}

// writeLog takes a header or a page, which is at most 64 KiB.
func writeLog(tls *libc.TLS, handle, data uintptr, size int32, offset int64) int32 {
	f := fileOf(handle)
	b := at[batch](f.batch)
	if offset != b.offset+int64(b.size) || int(b.size+size) > len(b.data) {
		if status := f.flush(tls); status != sqlite3.SQLITE_OK {
			return status
		}
	}
	if b.size == 0 {
		b.log, b.offset = handle, offset
	}
	b.size += int32(copy(b.data[b.size:b.size+size], libc.GoBytes(data, int(size))))
	return sqlite3.SQLITE_OK
}

func readLog(tls *libc.TLS, handle, data uintptr, size int32, offset int64) int32 {
	f := fileOf(handle)
	if status := f.flush(tls); status != sqlite3.SQLITE_OK {
		return status
	}
	return function[transferFunc](f.unix.FxRead)(tls, handle, data, size, offset)
}

func syncLog(tls *libc.TLS, handle uintptr, flags int32) int32 {
	f := fileOf(handle)
	if status := f.flush(tls); status != sqlite3.SQLITE_OK {
		return status
	}
	return function[syncFunc](f.unix.FxSync)(tls, handle, flags)
}

// lockDatabase drops the pages of a transaction that was rolled back. Written
// later, they could land on another connection's commit.
func lockDatabase(tls *libc.TLS, handle uintptr, first, count, flags int32) int32 {
	const writeLock = 0
	f := fileOf(handle)
	if first == writeLock {
		at[batch](f.batch).size = 0
	}
	return function[lockFunc](f.unix.FxShmLock)(tls, handle, first, count, flags)
}

func closeDatabase(tls *libc.TLS, handle uintptr) int32 {
	f := fileOf(handle)
	libc.Xfree(tls, f.batch)
	return function[closeFunc](f.unix.FxClose)(tls, handle)
}
