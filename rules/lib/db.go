package lib

// db is the store, inside the event's transaction. A record is a dict, with id and updated_at.
//
//	db.apply()                     does what the file event means: stores, moves or deletes its record
//	db.move(source, to, actor=, by=, fields={})   moves a record as that actor's mv would; returns None,
//	                               or the refusal (why, code, rule), and then has changed nothing
//	t = db.table(name)             any name; the table is made by its first write
//	t.get(id, key="")              the record, or None
//	t.path(id, key="")             where it shows in the tree, or None
//	t.query(where={}, order=[], limit=0, offset=0)
//	t.count(where={})
//	t.upsert(id, data)             replaces the record; returns it
//	t.update(id, fields, key="")   merges, and None removes a field; the record must exist; returns it
//	t.delete(id, key="")
//
// In where, a list means any of its values, None means absent, and {"contains": x} finds x in a list
// of strings. order is a field or a list of them, with "-" in front to descend; "@created" is the order
// of creation, which also breaks ties. In a table with a dyn_key, key names the directory. It defaults
// to that of the event's record.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/score"
)

func dbModule() *starlarkstruct.Module {
	methods := module("table", map[string]function{
		"get": get, "path": pathOf, "query": query, "count": count, "upsert": upsert, "update": update, "delete": remove,
	}).Members
	return module("db", map[string]function{
		"apply": apply,
		"move":  move,
		"table": func(c call) (starlark.Value, error) {
			t := &table{methods: methods}
			if err := c.unpack("name", &t.name); err != nil {
				return nil, err
			}
			return t, nil
		},
	})
}

func apply(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	if !IsFileEvent(c.Event.Type) {
		return c.fail("%s is not a file event", c.Event.Type)
	}
	return c.done(c.Tx.Apply())
}

func move(c call) (starlark.Value, error) {
	m, fields := score.Move{Actor: c.Event.Actor, By: c.Event.By}, object{run: c.Run}
	var actor, by string
	if err := c.unpack("source", &m.From, "to", &m.To, "actor??", &actor, "by??", &by, "fields??", &fields); err != nil {
		return nil, err
	}
	if actor != "" && actor != m.Actor.Name && actor != m.Actor.ShellID {
		m.Actor, m.By = score.Actor{Name: actor}, c.Tx.Rule
		if s, ok := c.Agents.Get(actor); ok && !c.sees(&s) {
			return c.fail("%s is not a session of this rule's project", actor)
		} else if ok {
			m.Actor = score.Actor{Name: s.Name, ShellID: s.ShellID}
		}
	}
	if m.By, m.Fields = cmp.Or(by, m.By), fields.Object; m.By == m.Actor.Name {
		m.By = ""
	}
	refusal, err := c.move(m)
	if refusal == nil {
		return c.done(err)
	}
	return c.codec.ToStarlark(map[string]any{"why": refusal.Reason, "code": string(refusal.Code), "rule": refusal.Rule}), nil
}

type table struct {
	name    string
	methods starlark.StringDict
}

func (t *table) Attr(name string) (starlark.Value, error) {
	if method, ok := t.methods[name]; ok {
		return method.(*starlark.Builtin).BindReceiver(t), nil
	}
	return nil, nil
}

func (t *table) AttrNames() []string { return t.methods.Keys() }
func (t *table) String() string      { return "<table " + t.name + ">" }
func (*table) Type() string          { return "table" }
func (*table) Freeze()               {}
func (*table) Truth() starlark.Bool  { return true }
func (*table) Hash() (uint32, error) { return 0, errors.New("unhashable: table") }

func (c call) table() string { return c.fn.Receiver().(*table).name }

// record turns the result of a call on the store into that of a script's call.
func (c call) record(r *score.Record, err error) (starlark.Value, error) {
	if err != nil {
		return c.done(err)
	}
	return c.codec.ToStarlark(r.Body()), nil
}

func get(c call) (starlark.Value, error) {
	k := score.Key{Table: c.table()}
	if err := c.unpack("id", &k.ID, "key??", &k.Scope); err != nil {
		return nil, err
	}
	return c.record(c.Tx.Get(k))
}

func pathOf(c call) (starlark.Value, error) {
	k := score.Key{Table: c.table()}
	if err := c.unpack("id", &k.ID, "key??", &k.Scope); err != nil {
		return nil, err
	}
	r, err := c.Tx.Get(k)
	if path := c.Tx.PathOf(r); path != "" {
		return starlark.String(path), nil
	}
	return c.done(err)
}

func upsert(c call) (starlark.Value, error) {
	k, data := score.Key{Table: c.table()}, object{run: c.Run}
	if err := c.unpack("id", &k.ID, "data", &data); err != nil {
		return nil, err
	}
	return c.record(c.Tx.Upsert(k, data.Object))
}

func update(c call) (starlark.Value, error) {
	k, fields := score.Key{Table: c.table()}, object{run: c.Run}
	if err := c.unpack("id", &k.ID, "fields", &fields, "key??", &k.Scope); err != nil {
		return nil, err
	}
	return c.record(c.Tx.Update(k, fields.Object))
}

func remove(c call) (starlark.Value, error) {
	k := score.Key{Table: c.table()}
	if err := c.unpack("id", &k.ID, "key??", &k.Scope); err != nil {
		return nil, err
	}
	return c.done(c.Tx.Delete(k))
}

func query(c call) (starlark.Value, error) {
	var q score.Query
	var order words
	where := object{run: c.Run}
	err := c.unpack("where??", &where, "order??", &order, "limit??", &q.Limit, "offset??", &q.Offset)
	if err != nil {
		return nil, err
	}
	if q.Limit < 0 || q.Offset < 0 {
		return c.fail("limit and offset cannot be negative")
	}
	if q.Where, err = Filter(where.Object); err != nil {
		return c.done(err)
	}
	q.Order = order
	records, err := c.Tx.Query(c.table(), q)
	if err != nil {
		return c.done(err)
	}
	found := make([]starlark.Value, len(records))
	for i, r := range records {
		found[i] = c.codec.ToStarlark(r.Data)
	}
	return starlark.NewList(found), nil
}

func count(c call) (starlark.Value, error) {
	where := object{run: c.Run}
	if err := c.unpack("where??", &where); err != nil {
		return nil, err
	}
	filter, err := Filter(where.Object)
	if err != nil {
		return c.done(err)
	}
	n, err := c.Tx.Count(c.table(), filter)
	if err != nil {
		return c.done(err)
	}
	return starlark.MakeInt(n), nil
}

// Filter reads a query's where, or a directory's filter, from decoded JSON.
func Filter(where score.Object) (score.Filter, error) {
	filter := score.Filter(maps.Clone(where))
	for field, value := range where {
		switch value := value.(type) {
		case map[string]any:
			item, ok := value["contains"].(string)
			if !ok || len(value) != 1 {
				return nil, fmt.Errorf(`%s: the only test with a name is {"contains": "some text"}`, field)
			}
			filter[field] = score.Contains(item)
		case []any:
			if slices.ContainsFunc(value, isContainer) {
				return nil, fmt.Errorf("%s: a list of alternatives takes only strings, numbers, booleans and null", field)
			}
		}
	}
	return filter, nil
}

func isContainer(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
