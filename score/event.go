package score

import "ragtime/score/store"

// The store's types, so that callers need only this package.
type (
	Object       = store.Object
	Key          = store.Key
	Record       = store.Record
	Filter       = store.Filter
	Contains     = store.Contains
	Query        = store.Query
	Entry        = store.Entry
	HistoryQuery = store.HistoryQuery
	Effect       = store.Effect
	EffectKind   = store.EffectKind
)

// The kinds of effect, and the order of creation in a Query.
const (
	Nudge   = store.Nudge
	Spawn   = store.Spawn
	Kill    = store.Kill
	Notify  = store.Notify
	Job     = store.Job
	Cancel  = store.Cancel
	Created = store.Created
)

// Human is the name of the actor who is not a session.
const Human = "human"

// Actor is who asks for a change. It labels cooperating processes of one user
// and is not authentication.
type Actor struct {
	Name     string // a session name, or Human
	ShellID  string
	Terminal string  // tells the human's terminals apart
	Process  int     // set by the mount: the program that is saving
	Caller   *Caller // set for a command
}

// writer is the session, or the human's terminal.
func (a Actor) writer() string {
	if a.Name == Human {
		return Human + ":" + a.Terminal
	}
	return a.id()
}

// The events that the Score raises itself.
const (
	EventWrite  = "vfs-write"
	EventMove   = "vfs-move"
	EventDelete = "vfs-delete"
	// EventChange follows every change to a record, once all the rules for the
	// event that made it have run. Several writes to one record make one
	// event, and a write that changes nothing makes none.
	EventChange = "record-change"
)

// EventCommand is fired by a command that leaves its work to the rules. Undo
// counts what it changes as asked for by its actor.
const EventCommand = "command"

// Event is what rules are run on.
type Event struct {
	Type  string
	Actor Actor
	By    string // who made a Move on the actor's behalf, if anyone

	// File events and record-change. A record-change carries the Path and From
	// at which the record shows, if any.
	Path   string  // vfs_path: the destination of a move
	From   string  // vfs_from
	Data   string  // vfs_data: always a JSON object; plain text arrives wrapped in the text_field
	Key    Key     // the record concerned; the default Cause of effects
	Before *Record // nil if it did not exist
	After  *Record // record-change only; nil if it was deleted
	Undo   bool    // part of an undo: effects caused by the record put back are dropped, but for jobs
	Depth  int     // 0 unless caused by another event
	Origin *Event  // the event at depth 0, when Depth > 0

	// Agent, hook and timer events.
	SessionID    string // the session's name
	ShellID      string
	Agent        string // claude, codex, gemini
	Project      string
	Cwd          string
	ToolName     string
	ToolInput    any // decoded JSON
	ToolResponse any
	Prompt       string
	Status       Object
	Rule         string // if set, the only rule to run: a timer's
	Extra        Object // further fields of the event, such as via, text or reason

	// Settles lists effects that are removed in this event's transaction.
	Settles []int64

	above int    // for a Move, how many events led to it
	frame *frame // for a record-change that is queued, the outer of its frame
}

// Decision is a rule's answer to a request.
type Decision string

// The decisions. The zero value is no opinion.
const (
	// Approve, given to a file event, also waives two of the Score's own
	// objections: a move into a directory that is not writable, and a new
	// body over a record that someone else changed last.
	Approve Decision = "approve"
	Deny    Decision = "deny"
	Ask     Decision = "ask"
)

// Response is what the rules answered.
type Response struct {
	Decision Decision
	Reason   string
	Context  []string // text for the agent's context
	Value    any      // a rule's answer to a command, as decoded JSON
}

// Handler runs the rules for an event. An error rolls the transaction back; an
// *Error chooses the errno. A file event for which nothing is written and no
// effect added is refused as unhandled.
//
// The Score's write lock is held: a handler, and all that it calls, may use the
// Score's reading methods but must write through tx alone.
type Handler interface {
	Handle(tx *Tx, e *Event) (Response, error)
}
