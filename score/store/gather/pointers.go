package gather

import (
	"unsafe"

	"modernc.org/libc"
)

// modernc's SQLite is C translated to Go. Its pointers are uintptrs to memory
// outside Go's heap, and its function pointers are Go's func values.

type (
	openFunc     = func(tls *libc.TLS, vfs, name, handle uintptr, flags int32, outFlags uintptr) int32
	transferFunc = func(tls *libc.TLS, handle, data uintptr, size int32, offset int64) int32
	syncFunc     = func(tls *libc.TLS, handle uintptr, flags int32) int32
	lockFunc     = func(tls *libc.TLS, handle uintptr, first, count, flags int32) int32
	closeFunc    = func(tls *libc.TLS, handle uintptr) int32
)

type method interface {
	openFunc | transferFunc | syncFunc | lockFunc | closeFunc
}

func at[T any](pointer uintptr) *T { return *(**T)(unsafe.Pointer(&pointer)) }

func function[F method](pointer uintptr) F { return *(*F)(unsafe.Pointer(&pointer)) }

// address takes only top-level functions: nothing would keep a closure alive.
func address[F method](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }
