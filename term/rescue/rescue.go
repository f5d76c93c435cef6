// Package rescue keeps a panic to the one piece of work that raised it. The server holds every
// agent's terminal, so all of its goroutines and timers start here.
package rescue

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Call runs work, and logs and returns a panic as an error. What names the work, as in "a command".
// Work that takes a lock must release it with defer.
func Call(what string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic in "+what, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

// Do is Call for work with no result. A loop that must outlive a panic calls it for each turn.
func Do(what string, work func()) (finished bool) {
	return Call(what, func() error { work(); return nil }) == nil
}

// Func returns work that only logs its panic, for a WaitGroup or a callback.
func Func(what string, work func()) func() {
	return func() { Do(what, work) }
}

// Go is the go statement.
func Go(what string, work func()) { go Do(what, work) }

// After is time.AfterFunc.
func After(wait time.Duration, what string, work func()) *time.Timer {
	return time.AfterFunc(wait, Func(what, work))
}
