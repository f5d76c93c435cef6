package store

import (
	"database/sql"
	"errors"
	"iter"
)

// A long answer is read a page at a time, each from after the last row of the
// one before. So it never is in memory whole, and a slow consumer, such as a
// pager, holds no connection.
const (
	pageRows  = 512
	pageBytes = 1 << 20
)

type page[T any] struct {
	last T // of the page before; zero for the first
	rows []T
}

var errPageFull = errors.New("the page is full")

// fill reads a query's rows, and returns errPageFull if there may be more.
func (p *page[T]) fill(on *statements, query string, args []any, scan func(*sql.Rows) (T, int, error)) error {
	bytes := 0
	return on.each(query, args, func(rows *sql.Rows) error {
		row, size, err := scan(rows)
		p.rows = append(p.rows, row)
		if bytes += size; err == nil && (len(p.rows) == pageRows || bytes >= pageBytes) {
			return errPageFull
		}
		return err
	})
}

func paged[T any](read func(*page[T]) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var p page[T]
		for {
			err := read(&p)
			if err != nil && !errors.Is(err, errPageFull) {
				yield(p.last, err)
				return
			}
			for _, p.last = range p.rows {
				if !yield(p.last, nil) {
					return
				}
			}
			if p.rows = p.rows[:0]; err == nil {
				return
			}
		}
	}
}
