package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func throwaway(t *testing.T) *Store {
	s, err := Open("")
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(tx *Tx, id string, data Object) error {
	_, err := tx.Put(Key{Table: "t", ID: id}, data, Author{})
	return err
}

// SQL, the kept counts and Filter.Matches are three readings of one filter.
func TestQueriesAgreeWithFiltersThroughCommitsAndRollbacks(t *testing.T) {
	values := []any{nil, "a", "1", "it's", true, json.Number("1"), json.Number("1.0"), json.Number("2.5"), []any{"a", "b"}, []any{"b", 1}}
	filters := []Filter{
		nil, {"x": "a"}, {"x": nil}, {"x": 1}, {"x": "it's"}, {"x": 2.5}, {"x": []any{}}, {"x": []any{"a", nil, "1"}},
		{"x": Contains("b")}, {"x": Contains("a"), "y": []any{nil, true}}, {"x": Contains("b"), "y": Contains("a")},
	}
	s, random := throwaway(t), rand.New(rand.NewPCG(1, 2))
	type querier interface {
		Query(string, Query) ([]*Record, error)
		Count(string, Filter) (int, error)
	}
	compare := func(from querier) {
		all, err := from.Query("t", Query{})
		check(t, err)
		for _, f := range filters {
			want := slices.DeleteFunc(slices.Clone(all), func(r *Record) bool { return !f.Matches(r.Data) })
			got, err := from.Query("t", Query{Where: f})
			n, countErr := from.Count("t", f)
			check(t, errors.Join(err, countErr))
			if n != len(want) || !slices.EqualFunc(got, want, func(a, b *Record) bool { return a.Key == b.Key }) {
				t.Fatalf("%T, %v: found %d and counted %d, want %d", from, f, len(got), n, len(want))
			}
		}
	}
	rollback := errors.New("rollback")
	for round := range 24 {
		err := s.Write(func(tx *Tx) error {
			for n := range 80 {
				id := fmt.Sprint(random.IntN(300))
				if random.IntN(5) == 0 {
					check(t, tx.Delete(Key{Table: "t", ID: id}))
				} else {
					check(t, put(tx, id, Object{"x": values[random.IntN(len(values))], "y": values[random.IntN(len(values))]}))
				}
				if n == 40 && round%3 == 1 {
					compare(tx)
				}
			}
			if round%4 == 1 {
				return rollback
			}
			return nil
		})
		if !errors.Is(err, rollback) {
			check(t, err)
		}
		compare(s)
	}
	if len(s.tallies) == 0 {
		t.Fatal("no count was large enough to be kept")
	}
}

func TestOrderAndLimit(t *testing.T) {
	s := throwaway(t)
	check(t, s.Write(func(tx *Tx) error {
		return errors.Join(put(tx, "d", Object{"n": 10}), put(tx, "c", nil), put(tx, "b", Object{"n": 9}), put(tx, "a", Object{"n": 9}))
	}))
	for want, q := range map[string]Query{
		"dcba": {},
		"abcd": {Order: []string{"-" + Created}},
		"badc": {Order: []string{"n"}},
		"ab":   {Order: []string{"n", "id"}, Limit: 2},
		"db":   {Order: []string{"-n"}, Limit: 2, Offset: 1},
	} {
		found, err := s.Query("t", q)
		check(t, err)
		got := ""
		for _, r := range found {
			got += r.ID
		}
		if got != want {
			t.Errorf("%+v gives %s, want %s", q, got, want)
		}
	}
}

func TestAnIndexOutlivesTheRollbackOfItsFirstQuery(t *testing.T) {
	s := throwaway(t)
	_ = s.Write(func(tx *Tx) error {
		_, err := tx.Query("t", Query{Where: Filter{"x": 1}})
		return errors.Join(err, errors.New("out of time"))
	})
	if s.jobs.Wait(); len(s.indexes) != 1 {
		t.Fatalf("the indexes are %v", s.indexes)
	}
}

// The cost of a query is flat only while SQLite neither scans nor sorts.
func TestQueriesUseTheirIndex(t *testing.T) {
	s := throwaway(t)
	for _, q := range []Query{
		{Where: Filter{"state": "a"}},
		{Where: Filter{"state": "a", "owner": nil}, Order: []string{"-" + Created}},
		{Where: Filter{"state": "a"}, Order: []string{"-updated_at"}},
		{Where: Filter{"state": "a"}, Order: []string{"priority", Created}},
		{Where: Filter{"state": "a", "needs": Contains("x")}},
	} {
		check(t, s.Write(func(tx *Tx) error {
			p, err := tx.plan("t", q)
			check(t, err)
			query := `EXPLAIN QUERY PLAN SELECT data` + p.from(tx.indexes) + ` ORDER BY ` + p.order
			return s.writer.each(query, p.args, func(rows *sql.Rows) error {
				var id, parent, unused int
				var step string
				err := rows.Scan(&id, &parent, &unused, &step)
				if strings.Contains(step, "SCAN") || strings.Contains(step, "TEMP B-TREE") {
					t.Errorf("%+v: %s", q, step)
				}
				return err
			})
		}))
	}
}

func TestAListsMembersAreFoundHoweverTheyWereIndexed(t *testing.T) {
	path := filled(t)
	s, err := Open(path)
	check(t, err)
	find := func(when, member string, want int) {
		check(t, s.Write(func(tx *Tx) error {
			found, err := tx.Query("t", Query{Where: Filter{"needs": Contains(member)}})
			if len(found) != want {
				t.Errorf("%s: %d records need %s, want %d", when, len(found), member, want)
			}
			return err
		}))
	}
	check(t, s.Write(func(tx *Tx) error { return put(tx, "early", Object{"needs": []any{"a"}}) }))
	find("before the index", "a", 1)
	find("before its write", "b", 0)
	check(t, s.Write(func(tx *Tx) error { return put(tx, "late", Object{"needs": []any{"b"}}) }))
	find("after the index", "b", 1)
	check(t, s.Close())
	s, err = Open(path)
	check(t, err)
	defer s.Close()
	find("after reopening", "b", 1)
}

func TestARecordInMemoryIsTheOneOnDisk(t *testing.T) {
	s := throwaway(t)
	for _, data := range []Object{{"a": "é", "b": nil, "c": json.Number("1.50")}, {"a": "\xff"}, {"\xff": true}, {"a": 1}, {"a": []string{"b"}}} {
		check(t, s.Write(func(tx *Tx) error { return put(tx, "x", data) }))
		kept, err := s.Get(Key{Table: "t", ID: "x"})
		stored, storedErr := s.Query("t", Query{})
		check(t, errors.Join(err, storedErr))
		if !SameContent(kept.Data, stored[0].Data) {
			t.Errorf("%q is %q in memory and %q on disk", data, kept.Data, stored[0].Data)
		}
	}
}

func TestRecordsComeOnceAndInOrderWhileTheTableChanges(t *testing.T) {
	s := throwaway(t)
	const count = 2*batchRows + 1
	check(t, s.Write(func(tx *Tx) error {
		for n := range count {
			check(t, put(tx, fmt.Sprint(n), Object{"x": "a", "pad": strings.Repeat("x", max(0, 4-n)*200_000)}))
		}
		return put(tx, "other", Object{"x": "b"})
	}))
	seen := 0
	for r, err := range s.Records("t", Filter{"x": "a"}) {
		if check(t, err); r.ID != fmt.Sprint(seen) {
			t.Fatalf("record %d is %s", seen, r.ID)
		}
		if seen++; seen%100 == 0 {
			check(t, s.Write(func(tx *Tx) error { return tx.Delete(r.Key) }))
		}
	}
	if seen != count {
		t.Fatalf("saw %d of %d", seen, count)
	}
}

func TestIndexesGoWithTheirRule(t *testing.T) {
	s := throwaway(t)
	ask := func(rule string, where Filter) (found []*Record) {
		check(t, s.Write(func(tx *Tx) (err error) {
			tx.Asker = rule
			found, err = tx.Query("t", Query{Where: where})
			return err
		}))
		return found
	}
	left := func(want int, rules ...string) {
		t.Helper()
		check(t, s.DropIndexes(rules))
		var rows int
		check(t, s.db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name LIKE 'ix_%'`).Scan(&rows))
		if len(s.indexes) != want || rows != want {
			t.Fatalf("%d indexes are known and %d exist, want %d", len(s.indexes), rows, want)
		}
	}
	check(t, s.Write(func(tx *Tx) error { return put(tx, "a", Object{"list": []any{"old"}}) }))
	ask("", Filter{"x": 1})
	ask("stays", Filter{"y": 1})
	ask("goes", Filter{"z": 1})
	ask("goes", Filter{"list": Contains("old")})
	left(2, "stays")
	check(t, s.Write(func(tx *Tx) error { return put(tx, "a", Object{"list": []any{"new"}}) }))
	if found := ask("stays", Filter{"list": Contains("old")}); len(found) != 0 {
		t.Fatal("a dropped index has left its members")
	}
	for n := range 40 {
		ask("stays", Filter{fmt.Sprint("f", n): 1})
	}
	left(1, "stays")
}
