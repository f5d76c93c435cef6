package store

import "time"

// Filter selects records by top-level fields, all of which must match. A value
// is a string, number or bool (equal to it), nil (absent or null), a []any of
// those (any of them), or a Contains.
type Filter map[string]any

// Contains matches a field that is a list with this string in it.
type Contains string

// Created stands for the order of creation in Query.Order.
const Created = "@created"

// Query selects records. The first use of a shape of query builds its index;
// after that its cost follows the size of the answer, not of the table.
type Query struct {
	Where  Filter
	Order  []string // fields or Created; "-" in front descends. Ties, and the default: oldest first
	Limit  int      // 0 for all
	Offset int
}

// Entry is a line of history: a change to one record, or a refusal.
type Entry struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Actor  string    `json:"actor"`
	Op     string    `json:"op"` // write, move, delete, undo, or the type of the event
	Path   string    `json:"path,omitempty"`
	From   string    `json:"from,omitempty"` // the former path, if that differs
	Key    Key       `json:"record,omitzero"`
	Rule   string    `json:"rule,omitempty"`    // the rules that wrote, or the one that refused
	Before Object    `json:"before,omitzero"`   // nil for a creation
	After  Object    `json:"after,omitzero"`    // nil for a deletion
	Reason string    `json:"refused,omitempty"` // set in a refusal only
	Cause  int64     `json:"cause,omitempty"`   // the entry that this one followed from, in one transaction
	Undoes int64     `json:"undoes,omitempty"`
	Writer string    `json:"-"` // the session, or the human's terminal
	Seq    int64     `json:"-"` // of the record before, or 0
}

// HistoryQuery selects entries. Zero fields select everything.
type HistoryQuery struct {
	Key      Key    // one record, wherever it has been
	Under    string // entries whose path or former path is this or below it
	Actor    string
	Refusals bool      // refusals only
	After    int64     // entries with a greater ID
	Since    time.Time // entries of this time or later
	Limit    int       // the latest so many
}
