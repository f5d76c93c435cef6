package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// maxStatements bounds the cache: rules can make any number of query shapes.
const maxStatements = 256

type preparer interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// statements runs SQL on a connection or a pool, compiling each text once.
type statements struct {
	on     preparer
	mu     sync.Mutex
	cached map[string]*sql.Stmt
}

func newStatements(on preparer) *statements {
	return &statements{on: on, cached: map[string]*sql.Stmt{}}
}

func (s *statements) with(query string, use func(*sql.Stmt) error) error {
	s.mu.Lock()
	stmt := s.cached[query]
	s.mu.Unlock()
	if stmt != nil {
		return use(stmt)
	}
	stmt, err := s.on.PrepareContext(context.Background(), query)
	if err != nil {
		return err
	}
	s.mu.Lock()
	keep := s.cached[query] == nil && len(s.cached) < maxStatements
	if keep {
		s.cached[query] = stmt
	}
	s.mu.Unlock()
	if !keep {
		defer stmt.Close()
	}
	return use(stmt)
}

func (s *statements) exec(query string, args ...any) error {
	return s.with(query, func(stmt *sql.Stmt) error {
		_, err := stmt.Exec(args...)
		return err
	})
}

// each calls scan for every row.
func (s *statements) each(query string, args []any, scan func(*sql.Rows) error) error {
	return s.with(query, func(stmt *sql.Stmt) error {
		rows, err := stmt.Query(args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for err == nil && rows.Next() {
			err = scan(rows)
		}
		return errors.Join(err, rows.Err())
	})
}

func (s *statements) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stmt := range s.cached {
		_ = stmt.Close()
	}
	clear(s.cached)
}
