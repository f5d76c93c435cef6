package agent

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Add a new field to keptFields or, if the next server can do without it, here.
var notKept = strings.Fields(`kind keyboard wake done stop looking mail beingTyped screen drawn look warm`)

func TestEveryFieldOfARunOutlivesTheServerOrNeedNot(t *testing.T) {
	a := new(run)
	kept := map[uintptr]reflect.Type{}
	for _, field := range a.keptFields() {
		kept[reflect.ValueOf(field).Pointer()] = reflect.TypeOf(field).Elem()
	}
	var check func(reflect.Value)
	check = func(v reflect.Value) {
		for field, value := range v.Fields() {
			switch {
			case kept[value.UnsafeAddr()] == field.Type || slices.Contains(notKept, field.Name):
			case field.Type.Kind() == reflect.Struct && field.Type.PkgPath() == v.Type().PkgPath():
				check(value)
			default:
				t.Errorf("%s.%s is lost in a restart: add it to keptFields", v.Type().Name(), field.Name)
			}
		}
	}
	check(reflect.ValueOf(a).Elem())
}
