package rulefile

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"ragtime/assets"
	"ragtime/rules/yamlfile"
)

const script = "match:\n  event: stop\nactions:\n  - type: starlark\n    script: |\n\n      x = 1\n"

var mistakes = map[string]string{
	"":                                  "1: the file holds no rule",
	"just words":                        "1: the file must be a set",
	"name: a\nprority: 1":               `2: unknown key "prority"; did you mean "priority"`,
	"name: \"a\\e[2J\"\ndoc: d":         "1: a name is one line",
	"doc: d\npriority: high":            "2: expected a whole number",
	"doc: d\nmatch:\n  evnt: stop":      `3: unknown key "evnt"; did you mean "event"`,
	"doc: d\nmatch:\n  tool: Bash":      "2: a match needs an `event`",
	"doc: d\nmatch: {event: stop}":      "2: nothing is done on a match",
	"doc: d\nactions: [{script: pass}]": "2: these actions would never run",
	"match:\n- event: stop\n- event: stop|vfs_write":                                `3: unknown event "vfs_write"; did you mean "vfs-write"`,
	"match:\n  event: PreToolUse":                                                   `2: unknown event "PreToolUse"; did you mean "pre-tool-use"`,
	"match:\n  event: stop|":                                                        "2: event: an alternative is empty",
	"match:\n  event: {a: b}":                                                       "2: ",
	"match:\n  event: stop\n  vfs_path: 'a/[b'":                                     "3: vfs_path: a bracket or brace is not closed",
	"match:\n  event: stop\n  vfs_path: /tasks/**":                                  "3: vfs_path: no file is at",
	"match:\n  event: stop\n  vfs_from: tasks/done":                                 "3: vfs_from: no file is at",
	"match:\n  event: stop\n  vfs_path: tasks/*/":                                   "3: vfs_path: no file is at",
	"match:\n  event: vfs-move\n  changed: state":                                   "3: `changed` goes with",
	"match:\n  event: timer":                                                        "1: a timer needs `every`",
	"match:\n  event: timer\n  every: 5":                                            "3: every must be a duration",
	"match:\n  event: stop\n  every: 5m":                                            "3: `every` goes with `event: timer`",
	"vfs:\n- root: a/b\n  table: t":                                                 "2: invalid root name",
	"vfs:\n- root: a\n  table: t\n  dirs:\n  - name: b\n  - name: b":                "6: a/b is declared twice",
	"vfs:\n- root: a\n  table: t\n  dirs:\n  - name: b\n    filter: {n: {over: 1}}": "6: filter: n: the only test",
	"vfs:\n- root: a\n  table: t\n  writable: true\n  dirs: [{name: b}]":            "5: with `dirs`",
	strings.Replace(script, "starlark", "shell", 1):                                 `4: unknown type "shell"`,
	script + "      if x:\n      y = 2\n":                                           "9: got identifier, want indent",
	script + "      agent.nudge('a', 'b')\n":                                        "8: undefined: agent",
	script + "      if False:\n          agents.nuge('a', 'b')\n":                   `9: agents has no .nuge; did you mean "nudge"`,
	"vfs:\n- root: a\n  table: t\n  dirs:\n  - name: b\n  - name: c":                "6: c/ would show the same records as b/",
	"match:\n  event: vfs-write\n  vfs_from: tasks/done/*":                          "3: `vfs_from` never holds",
	"match:\n  event: stop\n  tool: Bash":                                           "3: `tool` never holds",
	script + "      x = event.before is None\n":                                     "8: Starlark has no `is`",
	script + "      import os\n":                                                    "8: Starlark has no `import`",
	script + "      try: pass\n":                                                    "8: Starlark has no `try`",
	script + "      x = f'{event.id}'\n":                                            "8: got string literal, want newline; Starlark has no f-strings",
	script + "      x = event.tool\n":                                               "8: event has no .tool",
	script + "      event.after['a'] = lambda: event.tool\n":                        "8: event has no .tool",
	script + "      load('a', 'b')\n":                                               "8: there is no module",
	script + "  - script: x = (\n":                                                  "8: got end of file",
	script + "tests:\n- name: t\n  steps:\n  - {write: a, delete: b}":               "11: a step does one of",
	script + "tests:\n- name: t\n  steps:\n  - expect:\n      file: {}":             `12: unknown key "file"; did you mean "files"`,
}

func TestAMistakeIsNamedWithItsLineHoweverTheFileWasSaved(t *testing.T) {
	for text, want := range mistakes {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := Parse("r.yaml", []byte(saved), nil); err == nil || !strings.HasPrefix(err.Error(), "r.yaml:"+want) {
				t.Errorf("%q\n got %v\nwant r.yaml:%s", saved, err, want)
			}
		}
	}
}

func TestAScriptMayUseTheNameOfAModuleForItsOwnVariable(t *testing.T) {
	for _, line := range []string{
		"agents = []; agents.append(1)", "event = []; event.append(1)", "n, event = 1, []; event.append(n)",
		"for event in [[]]: event.append(1)", "def add(event): event.append(1)", "x = [event.pop() for event in [[1]]]",
	} {
		if _, err := Parse("r.yaml", []byte(script+"      "+line+"\n"), nil); err != nil {
			t.Error(line, err)
		}
	}
}

// FuzzParse holds that any file gives a rule that the Score accepts, or a mistake with its line.
func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add([]byte(text))
	}
	for _, name := range []string{"task-state.yaml", "message-bus.yaml", "agents.yaml"} {
		data, err := fs.ReadFile(assets.Rules(), name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		rule, err := Parse("r.yaml", data, nil)
		if err != nil {
			if located, ok := errors.AsType[*yamlfile.Error](err); !ok || located.Line < 1 || located.Cause == "" {
				t.Fatalf("no line or no cause: %v", err)
			}
			return
		}
		for _, n := range rule.Namespaces {
			if err := n.Validate(); err != nil {
				t.Fatal(err)
			}
			rule.Handles(n)
		}
	})
}
