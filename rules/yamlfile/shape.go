package yamlfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// checkShape compares a node with the type that it will be decoded into, so that errors speak of keys and not of Go.
func (f *File) checkShape(node ast.Node, t reflect.Type, name string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	node = bare(node)
	if node == nil || node.Type() == ast.NullType || node.Type() == ast.AliasType || decodesItself(t) {
		return nil
	}
	_, isMap := node.(ast.MapNode)
	list, isList := node.(*ast.SequenceNode)
	if isMap && t.Kind() == reflect.String {
		return f.errorAt(lineOf(node), `%s must be text; text with ": " in it, or that starts with {, needs quotes`, name)
	}
	if isMap != (t.Kind() == reflect.Struct || t.Kind() == reflect.Map) || isList != (t.Kind() == reflect.Slice) {
		return f.errorAt(lineOf(node), "%s must be %s", name, describe(t))
	}
	switch {
	case isList:
		for _, item := range list.Values {
			if err := f.checkShape(item, t.Elem(), "each item of "+name); err != nil {
				return err
			}
		}
	case isMap:
		return f.checkKeys(node, t)
	case t == reflect.TypeFor[time.Duration]():
		if _, err := time.ParseDuration(node.GetToken().Value); err != nil {
			return f.errorAt(lineOf(node), "%s must be %s", name, describe(t))
		}
	case t.Kind() == reflect.Int && node.Type() == ast.FloatType:
		return f.errorAt(lineOf(node), "%s must be %s", name, describe(t))
	}
	return nil
}

func (f *File) checkKeys(node ast.Node, t reflect.Type) error {
	var known map[string]reflect.StructField
	if t.Kind() == reflect.Struct {
		known = fields(t)
	}
	for _, entry := range entries(node) {
		if entry.Key.IsMergeKey() {
			continue
		}
		key := keyOf(entry)
		field := known[key]
		if t.Kind() == reflect.Map {
			field.Type = t.Elem()
		} else if field.Type == nil {
			return f.errorAt(lineOf(entry.Key), "unknown key %q; %s", key, Hint(key, slices.Sorted(maps.Keys(known))))
		}
		if field.Tag.Get("loose") == "script" && isFolded(entry.Value) {
			return f.errorAt(lineOf(entry.Key), "YAML would join the lines of %s into one command: start each with \"- \", or write `%[1]s: >` if they are one", key)
		}
		entry.Value = asMeant(entry.Value, field)
		if err := f.checkShape(entry.Value, field.Type, key); err != nil {
			return err
		}
	}
	return nil
}

func decodesItself(t reflect.Type) bool {
	_, fromYAML := reflect.PointerTo(t).MethodByName("UnmarshalYAML")
	_, fromText := reflect.PointerTo(t).MethodByName("UnmarshalText")
	return fromYAML || fromText || t.Kind() == reflect.Interface
}

func fields(t reflect.Type) map[string]reflect.StructField {
	found := map[string]reflect.StructField{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ",")
		switch {
		case strings.Contains(options, "inline"):
			maps.Copy(found, fields(field.Type))
		case field.IsExported() && name != "-":
			found[cmp.Or(name, strings.ToLower(field.Name))] = field
		}
	}
	return found
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a duration such as 30s, 5m or 24h"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a set of `key: value` lines"
	case reflect.Slice:
		return "a list"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Float32, reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
