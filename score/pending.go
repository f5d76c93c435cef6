// Package score is the filesystem without the kernel.
package score

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

var errPending = errors.New("score: not built yet")

// Options configure a Score.
type Options struct {
	Database string // the SQLite file; "" for a scratch store in memory
	Unsaved  string // the folder that keeps files that never became records
	History  int    // entries of history to keep; 0 for the default
	Log      *slog.Logger
}

// Score is the tree and the one path for every durable change.
type Score struct{}

// Notice says what a commit or a declaration changed.
type Notice struct {
	Entries []Entry // changes and refusals
	Effects bool    // effects were added, withdrawn or settled
	Tree    bool    // the namespaces changed
}

// Info describes a file or directory.
type Info struct {
	Name     string
	Dir      bool
	Writable bool
	Size     int64
	Modified time.Time
	Record   *Record // nil for anything but a record
}

// DirEntry is a name in a directory.
type DirEntry struct {
	Name string
	Dir  bool
}

func Open(Options) (*Score, error) { return &Score{}, nil }
func (s *Score) Close() error      { return nil }

// Validate says what is wrong with a declaration.
func (n Namespace) Validate() error { return nil }

// Declare replaces the namespaces and the handler, both at once. The guide is
// the docs given here, in order, then each namespace's directories and Doc.
func (s *Score) Declare(h Handler, namespaces []Namespace, docs []string) error { return nil }
func (s *Score) Namespaces() []Namespace                                        { return nil }

// SetKeys registers a dyn_key source. It is called on every lookup, also inside transactions.
func (s *Score) SetKeys(name string, keys func() []string) {}
func (s *Score) SetSource(name string, src Source)         {}

// SourceNames lists the registered dyn_key sources and file sources.
func (s *Score) SourceNames() (keys, files []string) { return nil, nil }

// Fire runs events in one transaction, and returns the last response.
func (s *Score) Fire(events ...Event) (Response, error) { return Response{}, errPending }

// Watch calls f after each commit, refusal and declaration, outside all locks. f must not block.
func (s *Score) Watch(f func(Notice)) (cancel func()) { return func() {} }

// Paths are relative to the root of the tree: tasks/inbox/x.json.
func (s *Score) Stat(path string) (Info, error)                        { return Info{}, errPending }
func (s *Score) ReadDir(path string) ([]DirEntry, error)               { return nil, errPending }
func (s *Score) ReadFile(path string) ([]byte, error)                  { return nil, errPending }
func (s *Score) WriteFile(a Actor, path string, data []byte) error     { return errPending }
func (s *Score) CreateFile(a Actor, path string, data []byte) error    { return errPending } // Exists if the id is taken
func (s *Score) Rename(a Actor, from, to string, noReplace bool) error { return errPending }
func (s *Score) Remove(a Actor, path string) error                     { return errPending }

// List returns a directory's records; q.Where narrows its filter.
func (s *Score) List(dir string, q Query) ([]*Record, error) { return nil, errPending }

// CountDir counts them, at a cost that does not grow with the table.
func (s *Score) CountDir(dir string, where Filter) (int, error) { return 0, errPending }

// Search returns up to limit of a directory's records whose JSON has text in it, ignoring ASCII case. It scans.
func (s *Score) Search(dir, text string, limit int) ([]*Record, error) { return nil, errPending }

// PathOf returns where a record shows, preferring a writable directory, or "".
func (s *Score) PathOf(r *Record) string { return "" }

// Get returns nil for a record that does not exist.
func (s *Score) Get(k Key) (*Record, error)                     { return nil, errPending }
func (s *Score) Query(table string, q Query) ([]*Record, error) { return nil, errPending }
func (s *Score) Count(table string, where Filter) (int, error)  { return 0, errPending }

// History returns entries, oldest first.
func (s *Score) History(q HistoryQuery) ([]Entry, error) { return nil, errPending }

// Undo takes back an entry, or with id 0 the actor's last, and returns the entry taken back.
func (s *Score) Undo(a Actor, id int64) (Entry, error) { return Entry{}, errPending }

// TakeRefusals returns the refusals that a session has not been told of, once. It is cheap.
func (s *Score) TakeRefusals(session string) []Entry { return nil }

// Wait blocks until a file exists or a directory has an entry.
func (s *Score) Wait(ctx context.Context, path string) error { return errPending }

// Effects returns the effects that are not settled, oldest first. It reads memory.
func (s *Score) Effects() []Effect { return nil }

// Settle removes effects. Event.Settles does so together with an event.
func (s *Score) Settle(ids ...int64) error { return errPending }

// Blob returns named server state, or nil. SetBlob is durable; nil deletes.
func (s *Score) Blob(name string) ([]byte, error)       { return nil, nil }
func (s *Score) SetBlob(name string, data []byte) error { return nil }

// Tx is the transaction that an event's rules run in.
type Tx struct {
	Rule     string    // set by the handler: the rule now running, for history and effects
	Steps    uint64    // for the handler: the steps used so far by all events of the transaction
	Deadline time.Time // when the rules must have finished
}

// In a keyed table a Key with no Scope means: that of the data given, else that
// of the event's record, else the only record with this id.
func (tx *Tx) Get(k Key) (*Record, error)                     { return nil, errPending }
func (tx *Tx) Query(table string, q Query) ([]*Record, error) { return nil, errPending }
func (tx *Tx) Count(table string, where Filter) (int, error)  { return 0, errPending }
func (tx *Tx) Upsert(k Key, data Object) (*Record, error)     { return nil, errPending }

// Update merges fields; nil removes one. A missing record is NotFound.
func (tx *Tx) Update(k Key, fields Object) (*Record, error) { return nil, errPending }

// Delete of a missing record does nothing.
func (tx *Tx) Delete(k Key) error { return errPending }

// Apply does what the current file event means with no script: store, move or delete, with the directory's filter setting the fields.
func (tx *Tx) Apply() error { return errPending }

// AddEffect fills in ID, Actor, Rule, Time and, if zero, Cause.
func (tx *Tx) AddEffect(e Effect) error { return errPending }

// Withdraw removes the waiting nudges that a record caused.
func (tx *Tx) Withdraw(cause Key) error { return errPending }

// PathOf returns where a record shows, or "".
func (tx *Tx) PathOf(r *Record) string { return "" }
