package details

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ragtime/tui/theme"
)

// leaves spells out an object's values, each under a name such as "landing.target".
func leaves(object map[string]any) map[string]string {
	all := map[string]string{}
	for name, value := range object {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 {
			for innerName, text := range leaves(inner) {
				all[name+"."+innerName] = text
			}
		} else {
			all[name] = show(name, value)
		}
	}
	return all
}

// show puts a value in words. A list has a line for each item, unless all are single words.
func show(name string, value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case json.Number:
		const year2001 = 1e12 // in Unix milliseconds
		if millis, _ := value.Int64(); millis > year2001 && (name == "at" || strings.HasSuffix(name, "_at")) {
			return theme.Clock(time.UnixMilli(millis))
		}
		return value.String()
	case []any:
		for _, item := range value {
			parts = append(parts, show(name, item))
		}
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, " ") }) {
			return strings.Join(parts, "\n")
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+": "+show(key, value[key]))
		}
	default:
		parts = append(parts, fmt.Sprint(value))
	}
	if text := strings.Join(parts, ", "); text != "" {
		return text
	}
	return none
}

const none = "none"
