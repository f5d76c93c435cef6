package keymap

import (
	"slices"
	"strconv"
	"strings"
)

// Label names one or more keys, with runs written short, as in "0-9" and "ctrl-←↓↑→".
func Label(keys []string) string {
	keys = slices.Sorted(slices.Values(keys))
	if strings.Join(keys, "") == "0123456789" {
		return "0-9"
	}
	if first, last := keys[0], keys[len(keys)-1]; len(keys) > 2 && strings.HasSuffix(first, "-1") &&
		last == strings.TrimSuffix(first, "1")+strconv.Itoa(len(keys)) {
		return first + "…" + strconv.Itoa(len(keys))
	}
	if modifier, ok := strings.CutSuffix(keys[0], "down"); ok &&
		slices.Equal(keys, []string{modifier + "down", modifier + "left", modifier + "right", modifier + "up"}) {
		return modifier + "←↓↑→"
	}
	return strings.Join(keys, " ")
}

// Describe is what to press for a command with any arguments, as in "ctrl-b 0-9", or "".
func (m *Keymap) Describe(name string) string {
	var keys []string
	for _, b := range m.Bindings {
		if b.Command.Name == name {
			keys = append(keys, b.Key)
		}
	}
	const most = 4
	if len(keys) == 0 {
		return ""
	}
	label := Label(keys)
	if strings.Count(label, " ") >= most {
		label = Label(keys[:most]) + " …"
	}
	return m.Prefix + " " + label
}
