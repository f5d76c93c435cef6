// Package store keeps records, their history, effects and small blobs of
// server state in one SQLite database.
//
// There is one writer at a time, on its own connection. Readers use other
// connections and never wait for it. What is kept in memory (hot records, large
// counts, waiting effects) changes only when a commit has succeeded.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"modernc.org/sqlite"
)

// Store is an open database.
type Store struct {
	path    string
	tempDir string           // of a throwaway store
	files   map[string]inode // the database and its log, as they were opened
	db      *sql.DB
	readers *statements
	jobs    sync.WaitGroup // index builds that readers asked for
	// querying is read-locked from the choice of an index to the end of the query that uses it.
	querying sync.RWMutex

	// writeMu is held for the length of a Tx, and guards the fields below.
	writeMu    sync.Mutex
	writerConn *sql.Conn
	writer     *statements
	counters   sequences
	retention  Retention
	trimmedAt  sequences

	// mu guards what readers share with the writer. The writer, which alone
	// changes keyFields, indexes and effects, reads those without it.
	mu        sync.RWMutex
	closed    bool
	keyFields map[string]string // by table
	indexes   map[string]index  // by name
	preparing map[string]bool
	tallies   map[string]*tally
	effects   effectSet
	hot       recordCache
}

// sequences are the last numbers given out.
type sequences struct {
	record, entry, effect int64
	historyBytes          int64
	deletedVersion        int64 // a record made again starts above this
}

// Open opens or creates the database at path. An empty path gives a throwaway
// store, which Close removes. A database that is damaged or from a newer version
// is left exactly as it is.
func Open(path string) (*Store, error) {
	s := &Store{
		path:      path,
		preparing: map[string]bool{},
		tallies:   map[string]*tally{},
	}
	if err := s.open(); err != nil {
		_ = s.Close()
		return nil, explain(s.path, err)
	}
	return s, nil
}

func (s *Store) open() (err error) {
	synchronous := "FULL"
	if s.path == "" {
		if s.tempDir, err = os.MkdirTemp("", "ragtime-store-"); err != nil {
			return err
		}
		s.path, synchronous = filepath.Join(s.tempDir, "throwaway.db"), "OFF"
	}
	format, err := inspect(s.path)
	if err != nil {
		return err
	}
	// As durable as fsync, without waiting for timestamps. macOS has no such call.
	_, _ = sqlite.Fdatasync(true)
	s.db, err = sql.Open("sqlite", dsn(s.path, url.Values{"_pragma": {
		"busy_timeout(5000)", "synchronous(" + synchronous + ")", "fullfsync(1)",
		"temp_store(MEMORY)", "wal_autocheckpoint(4000)", "journal_size_limit(8388608)",
	}}))
	if err != nil {
		return err
	}
	const connections = 4 // the writer and three readers
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
	if s.writerConn, err = s.db.Conn(context.Background()); err != nil {
		return err
	}
	s.readers, s.writer = newStatements(s.db), newStatements(s.writerConn)
	if err := migrate(s.writerConn, format); err != nil {
		return err
	}
	if err := s.load(); err != nil {
		return err
	}
	s.files = map[string]inode{}
	for _, name := range []string{s.path, s.path + "-wal"} {
		if s.files[name], err = inodeOf(name); err != nil {
			return err
		}
	}
	return nil
}

// checkFiles refuses to go on with files that have lost their names: what
// SQLite writes to them would be gone when the server ends.
func (s *Store) checkFiles() error {
	for name, opened := range s.files {
		if now, err := inodeOf(name); err != nil || now != opened {
			return fmt.Errorf("%s %w, so nothing was changed: run rt stop", name, ErrGone)
		}
	}
	return nil
}

func dsn(path string, query url.Values) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: query.Encode()}).String()
}

// load reads what is kept in memory.
func (s *Store) load() error {
	c := &s.counters
	err := s.writer.each(`SELECT
		(SELECT coalesce(max(seq), 0) FROM records),
		(SELECT coalesce(max(id), 0) FROM history),
		(SELECT coalesce(max(id), 0) FROM effects),
		coalesce((SELECT total_bytes FROM history ORDER BY id DESC LIMIT 1), 0)`,
		nil, func(rows *sql.Rows) error { return rows.Scan(&c.record, &c.entry, &c.effect, &c.historyBytes) })
	// Each record has had an entry, so this keeps free the places of deleted ones, for Restore.
	c.record = max(c.record, c.entry)
	return errors.Join(err, s.loadKeyFields(), s.loadIndexes(), s.loadEffects())
}

// Close waits for the transaction in progress and closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	if again {
		return nil
	}
	s.jobs.Wait()
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	var errs []error
	if s.writerConn != nil {
		s.writer.close()
		s.readers.close()
		errs = append(errs, s.writerConn.Close())
	}
	if s.db != nil {
		errs = append(errs, s.db.Close())
	}
	if s.tempDir != "" {
		errs = append(errs, os.RemoveAll(s.tempDir))
	}
	return errors.Join(errs...)
}
