// Package score is the filesystem without the kernel: directories that are
// queries, and file operations that are events for rules.
//
// It knows no namespace of its own. Rules declare them (Declare) and decide what
// an event does (Handler). Every durable change, whoever asks for it, takes one
// path:
//
//	begin, check the source, run the rules, write history and effects, commit, notify
//
// Paths are relative to the root of the tree, with slashes.
package score

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/score/store"
	"ragtime/term/watch"
)

// Options configure a Score.
type Options struct {
	Database string // the SQLite file; "" for a throwaway one that Close removes
	Unsaved  string // the folder that keeps files that never became records
	Log      *slog.Logger
}

// Score is the tree and the one path for every durable change.
type Score struct {
	store     *store.Store
	log       *slog.Logger
	tree      atomic.Pointer[tree]
	await     atomic.Pointer[func(*Event) error]
	scratch   *scratchFiles
	refusals  refusals
	vacancies *vacancies
	backlog   backlog
	changed   atomic.Int64 // when anything last did, in Unix nanoseconds: the time of every directory

	mu           sync.RWMutex
	scopeSources map[string]func() []string
	sources      map[string]Source

	watchers watch.List[func(Changes)]
}

// Changes says what a commit or a declaration changed.
type Changes struct {
	Entries      []Entry // changes and refusals
	Added, Ended []Effect
	Tree         bool // the namespaces changed
}

// Open opens the store. The tree is empty until Declare.
func Open(opts Options) (*Score, error) {
	db, err := store.Open(opts.Database)
	if err != nil {
		return nil, err
	}
	s := &Score{
		store:        db,
		vacancies:    newVacancies(),
		log:          cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
		scopeSources: map[string]func() []string{},
	}
	s.sources = map[string]Source{
		SourceGuide:    {Snapshot: func(string) ([]byte, error) { return s.tree.Load().guide, nil }},
		SourceRefusals: {Log: s.refusals.log},
	}
	s.scratch = newScratchFiles(s, opts.Unsaved)
	s.tree.Store(&tree{})
	s.changed.Store(time.Now().UnixNano())
	if s.refusals.latest, err = db.History(HistoryQuery{Refusals: true, Limit: latestRefusals}); err != nil {
		_ = db.Close()
		return nil, err
	}
	s.refusals.text = appendRefusal(nil, s.refusals.latest...)
	return s, nil
}

// Close saves the scratch files that are left and closes the store.
func (s *Score) Close() error {
	s.closeVacancies()
	s.scratch.close()
	return s.store.Close()
}

// Watch calls f after each commit, refusal and declaration, outside all locks,
// so not always in the order of the commits. f must not block.
func (s *Score) Watch(f func(Changes)) (cancel func()) { return s.watchers.Add(f) }

func (s *Score) notify(n Changes) {
	if len(n.Entries)+len(n.Added)+len(n.Ended) == 0 && !n.Tree {
		return
	}
	s.changed.Store(time.Now().UnixNano())
	for f := range s.watchers.All() {
		f(n)
	}
}

// Get returns a record, or nil if it does not exist.
func (s *Score) Get(k Key) (*Record, error) { return s.store.Get(k) }

// Query returns a table's records.
func (s *Score) Query(table string, q Query) ([]*Record, error) { return s.store.Query(table, q) }

// Requery is Query, but reuses those of the known records that have not changed.
func (s *Score) Requery(table string, q Query, known []*Record) ([]*Record, error) {
	return s.store.Requery(table, q, known)
}

// Count counts a table's records, at a cost that does not grow with the table.
func (s *Score) Count(table string, where Filter) (int, error) { return s.store.Count(table, where) }

// History returns changes and refusals, oldest first.
func (s *Score) History(q HistoryQuery) ([]Entry, error) { return s.store.History(q) }

// Entries is History, but never holds more than a few of them.
func (s *Score) Entries(q HistoryQuery) iter.Seq2[Entry, error] { return s.store.Entries(q) }

// DropIndexes removes the indexes that were built for any rule but these.
func (s *Score) DropIndexes(keepRules []string) error { return s.store.DropIndexes(keepRules) }

// Backup writes a whole, private copy of the database.
func (s *Score) Backup(ctx context.Context, file string) error { return s.store.Backup(ctx, file) }

// Scrub wipes replaced and deleted blobs from the database's files.
func (s *Score) Scrub() error { return s.store.Scrub() }

// SetRetention bounds history, by its entries and by the bytes of their bodies.
func (s *Score) SetRetention(entries, bytes int64) {
	s.store.SetRetention(store.Retention{Entries: entries, Bytes: bytes})
}

// Blob returns the server state kept under name, or nil.
func (s *Score) Blob(name string) ([]byte, error) { return s.store.Blob(name) }

// Blobs returns, by name, all the server state that is kept under names with a prefix.
func (s *Score) Blobs(prefix string) (map[string][]byte, error) { return s.store.Blobs(prefix) }

// SetBlob durably keeps server state under name. Nil deletes it.
func (s *Score) SetBlob(name string, data []byte) error {
	return s.store.Write(func(db *store.Tx) error { return db.SetBlob(name, data) })
}
