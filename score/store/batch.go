package store

import (
	"database/sql"
	"errors"
	"iter"
)

// A long answer is read a batch at a time, each from after the last row of the
// one before. So it never is in memory whole, and a slow consumer, such as a
// pager, holds no connection.
const (
	batchRows  = 512
	batchBytes = 1 << 20
)

type batch[T any] struct {
	last T // of the batch before; zero for the first
	rows []T
}

var errBatchFull = errors.New("the batch is full")

// fill reads a query's rows, and returns errBatchFull if there may be more.
func (b *batch[T]) fill(on *statements, query string, args []any, scan func(*sql.Rows) (T, int, error)) error {
	bytes := 0
	return on.each(query, args, func(rows *sql.Rows) error {
		row, size, err := scan(rows)
		b.rows = append(b.rows, row)
		if bytes += size; err == nil && (len(b.rows) == batchRows || bytes >= batchBytes) {
			return errBatchFull
		}
		return err
	})
}

func inBatches[T any](read func(*batch[T]) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var b batch[T]
		for {
			err := read(&b)
			if err != nil && !errors.Is(err, errBatchFull) {
				yield(b.last, err)
				return
			}
			for _, b.last = range b.rows {
				if !yield(b.last, nil) {
					return
				}
			}
			if b.rows = b.rows[:0]; err == nil {
				return
			}
		}
	}
}
