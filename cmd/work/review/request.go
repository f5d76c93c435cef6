package review

import "ragtime/cmd/work"

// Request is the argument of the review view, as JSON.
type Request struct {
	Name   string // of a session, a worktree or a task; "" for the first that waits
	Caller work.Caller
	Detach bool // the terminal was attached only for this
}
