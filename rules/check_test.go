package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/work/queue"
)

// busy does one of everything that an example can expect.
const busy = `match: {event: command}
actions:
  - script: |
      db.table("tasks").upsert("a", {"state": "done", "n": 1.0, "tags": [{"x": 1, "y": 2}]})
      agents.nudge("ann", "wake up")
      agents.spawn("claude --continue", name = "new")
      agents.kill("ann")
      notify("look here")
      response.ask("unsure")
      response.inject_context(agents.capture("ann"))
      response.answer({"id": "a"})
tests:
`

func checkerOf(t *testing.T, files map[string]string, chosen string) *Checker {
	dir := t.TempDir()
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	d := NewChecker(nil)
	check(t, d.Add(filepath.Join(dir, chosen)))
	return d
}

func TestAnExampleFailsWhenAnyExpectationIsWrong(t *testing.T) {
	cases := [][2]string{
		{`expect: {files: {tasks/done/a.json: {n: 1, tags: [{x: 1}], owner: null}}, list: {tasks/done: [a.json]}, records: {tasks: {b: null}},
		  nudges: [{to: ann, text: wake}], waiting: [{}], spawns: [new claude], kills: [ann], notices: [look],
		  decision: ask, reason: unsure, context: [on show], answer: {id: a}}`, ""},
		{"refused: anything", "it was not refused"},
		{"expect: {files: {tasks/done/a.json: null}}", "expected absent"},
		{"expect: {files: {tasks/done/b.json: {}}}", "b.json is absent"},
		{"expect: {files: {tasks/done/a.json: {n: '1'}}}", `n is 1.0; expected "1"`},
		{"expect: {files: {tasks/done/a.json: {tags: [{x: 2}]}}}", "tags[0]: x is 1; expected 2"},
		{"expect: {files: {README.md: no such words}}", "README.md holds"},
		{"expect: {list: {tasks/done: []}}", `tasks/done holds ["a.json"]`},
		{"expect: {records: {tasks: {a: {state: null}}}}", `state is "done"`},
		{"expect: {nudges: []}", `nudges: got [{to: ann, text: "wake up"`},
		{"expect: {nudges: [{to: bob}]}", "nudges: got"},
		{"expect: {waiting: [{now: true}]}", "waiting: got"},
		{"expect: {notices: []}", "notices: got"},
		{"expect: {spawns: [codex]}", `spawns: got ["new claude --continue"]`},
		{"expect: {kills: []}", "kills: got"},
		{"expect: {decision: none}", "the decision is ask"},
		{"expect: {reason: certain}", `the reason is "unsure"`},
		{"expect: {context: []}", "context: got"},
		{"expect: {answer: none}", "the answer is {"},
	}
	text := busy
	for _, c := range cases {
		text += "  - {name: t, agents: [{name: ann, screen: on show}], steps: [{event: command, " + strings.Join(strings.Fields(c[0]), " ") + "}]}\n"
	}
	results := checkerOf(t, map[string]string{"r.yaml": text}, "r.yaml").Test()
	if len(results) != len(cases) {
		t.Fatalf("got %+v", results)
	}
	for i, r := range results {
		if want := cases[i][1]; r.Passed != (want == "") || !strings.Contains(r.Failure, want) {
			t.Errorf("%s gave %q, want %q", cases[i][0], r.Failure, want)
		}
	}
}

func TestAFileIsCheckedWithItsNeighboursOnlyWhereAServerWouldLoadThem(t *testing.T) {
	for dir, want := range map[string]Status{"rules": Broken, "downloads": Active} {
		list := checkerOf(t, map[string]string{dir + "/a.yaml": namespace("notes"), dir + "/b.yaml": namespace("notes")}, dir+"/a.yaml").Check()
		if len(list) != 1 || list[0].Status != want {
			t.Errorf("in %s: %+v", dir, list)
		}
	}
}

func TestAMisspeltRootIsNamedAndTheRuleStillRuns(t *testing.T) {
	for condition, want := range map[string]string{
		"vfs_path: taks/done/*":             `guard.yaml:3: taks/done/* never matches, since no rule declares taks/; did you mean "tasks"?`,
		"vfs_from: tasks/*/*|Messages/**":   `guard.yaml:3: Messages/** never matches, since no rule declares Messages/; did you mean "messages"?`,
		"vfs_path: elsewhere/*":             "",
		"vfs_path: task/*":                  "",
		"vfs_path: '*/done/*|{tasks/a,b}*'": "",
	} {
		guard := "match:\n  event: vfs-move\n  " + condition + "\nactions: [{script: reject('no')}]\n"
		got := checkerOf(t, map[string]string{"rules/guard.yaml": guard, "rules/z.yaml": namespace("task")}, "rules/guard.yaml").Check()[0]
		if got.Status != Active || !strings.HasSuffix(got.Problem, want) || want == "" && got.Problem != "" {
			t.Errorf("%s is %s: %s", condition, got.Status, got.Problem)
		}
	}
}

func TestThePublishedRulesLoseNothingOfWhatTheOtherBuiltInsDo(t *testing.T) {
	d := NewChecker(queue.StepJSON)
	published := &folder{origin: FromHome, dir: filepath.Join(need.Shared(t), "published-rules")}
	published.fill(disk{}.list(published.dir), d.builtIn.modules)
	replaced := 0
	for _, theirs := range published.files {
		check(t, theirs.err)
		for _, ours := range d.builtIn.files {
			if ours.rule.Name == theirs.rule.Name {
				ours.rule, replaced = theirs.rule, replaced+1
			}
		}
	}
	if d.AddBuiltIn(""); replaced != 2 {
		t.Fatalf("%d built-in rules were replaced", replaced)
	}
	passes(t, d)
}
