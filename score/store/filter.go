package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// CheckName refuses a table or field name that could not be spelled in SQL.
// Names must be spelled there, because SQLite uses an index on an expression
// only for a query with the same literal text.
func CheckName(kind, name string) error {
	bad := strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if bad || name == "" || len(name) > 64 {
		return fmt.Errorf("%w %s name %q: use 1 to 64 letters, digits, _ or -", ErrInvalid, kind, name)
	}
	return nil
}

// Check says what is wrong with a filter.
func (f Filter) Check() error {
	for field, want := range f {
		if err := CheckName("field", field); err != nil {
			return err
		}
		if _, ok := want.(Contains); ok {
			continue
		}
		for _, v := range choices(want) {
			switch v.(type) {
			case nil, bool, string, json.Number, int, int64, uint64, float64:
			default:
				return fmt.Errorf("%w filter on %q: use a string, number, boolean or null, or a list of those", ErrInvalid, field)
			}
		}
	}
	return nil
}

// Matches reports whether a body passes the filter, exactly as SQL would find.
func (f Filter) Matches(data Object) bool {
	for field, want := range f {
		if !fieldMatches(data[field], want) {
			return false
		}
	}
	return true
}

func fieldMatches(have, want any) bool {
	if member, ok := want.(Contains); ok {
		return slices.Contains(members(have), string(member))
	}
	value := sqlValue(have)
	return slices.ContainsFunc(choices(want), func(v any) bool { return sqlValue(v) == value })
}

// Impose changes data as little as it can so that it passes the filter.
func (f Filter) Impose(data Object) {
	for field, want := range f {
		if fieldMatches(data[field], want) {
			continue
		}
		if member, ok := want.(Contains); ok {
			list, _ := data[field].([]any)
			data[field] = append(slices.Clone(list), string(member))
		} else if values := choices(want); len(values) > 0 && values[0] != nil {
			data[field] = values[0]
		} else {
			delete(data, field)
		}
	}
}

func choices(want any) []any {
	if list, ok := want.([]any); ok {
		return list
	}
	return []any{want}
}

// members returns the strings in a list.
func members(v any) []string {
	list, _ := v.([]any)
	var out []string
	for _, item := range list {
		if s, ok := item.(string); ok {
			out = append(out, s)
		}
	}
	return out
}

// fieldSQL is a field's value in SQL. An absent one is an empty blob, not NULL,
// so that it can stand in an IN list and sorts last.
func fieldSQL(field string) string {
	return `coalesce(json_extract(data, '$."` + field + `"'), x'')`
}

// sqlValue is what fieldSQL yields for a value, in a form that == compares as
// SQLite does, with nil for the empty blob.
func sqlValue(v any) any {
	switch v := v.(type) {
	case nil, string, int64:
		return v
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	case int:
		return int64(v)
	case uint64:
		return sqlValue(json.Number(fmt.Sprint(v)))
	case float64:
		if v >= -1<<63 && v < 1<<63 && v == float64(int64(v)) {
			return int64(v)
		}
		return v
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		f, _ := v.Float64() // out of range is an infinity, as in SQLite
		return sqlValue(f)
	}
	text, _ := Encode(v) // it was decoded from JSON
	return string(text)
}
