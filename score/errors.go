package score

import (
	"errors"
	"fmt"

	"ragtime/score/store"
)

// Code is the kind of a refusal. It is an error itself, so
// errors.Is(err, score.NotFound) works.
type Code string

// The codes, with the errno that the mount gives each.
const (
	NotFound Code = "not-found" // ENOENT
	Exists   Code = "exists"    // EEXIST
	Invalid  Code = "invalid"   // EINVAL
	Stale    Code = "stale"     // ESTALE
	ReadOnly Code = "read-only" // EACCES
	Rejected Code = "rejected"  // EPERM
	Busy     Code = "busy"      // EBUSY
	TooLarge Code = "too-large" // EFBIG
	NoSpace  Code = "no-space"  // ENOSPC
	IsDir    Code = "is-dir"    // EISDIR
	NotDir   Code = "not-dir"   // ENOTDIR
	Failed   Code = "failed"    // EIO: a broken rule, or the database
)

func (c Code) Error() string { return string(c) }

// Error is a refusal with its reason.
type Error struct {
	Code   Code
	Reason string
	Rule   string // the rule that refused, if one did
}

func (e *Error) Error() string { return e.Reason }
func (e *Error) Unwrap() error { return e.Code }

// Errorf returns an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// CodeOf returns the kind of any error.
func CodeOf(err error) Code {
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	switch {
	case errors.Is(err, store.ErrInvalid):
		return Invalid
	case errors.Is(err, store.ErrTooLarge):
		return TooLarge
	case errors.Is(err, store.ErrFull):
		return NoSpace
	}
	return Failed
}
