package rules

import (
	"errors"
	"strings"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
	"ragtime/score/store"
)

const onCommand = "match: {event: command}"

// eval runs a script on a command, and returns its answer as JSON.
func (f *fixture) eval(script string) (string, error) {
	f.t.Helper()
	f.load("home/rules/eval.yaml", scripted(onCommand, script))
	f.is("home/rules/eval.yaml", Active, "")
	response, err := f.score.Fire(score.Event{Type: "command", Actor: human})
	text, _ := store.Encode(response.Value)
	return string(text), err
}

func TestTheLibrary(t *testing.T) {
	f := start(t)
	_, err := f.eval(`t = db.table("t")
t.upsert("c", {"n": 2, "tags": ["x"], "gone": 1})
t.upsert("a", {"n": 3})
t.upsert("b", {"n": 1, "tags": ["x", "y"]})
t.update("c", {"gone": None, "new": True})`)
	check(t, err)
	for expression, want := range map[string]string{
		`ids(t.query())`: `["c","a","b"]`,
		`ids(t.query(order = "-n", limit = 2, offset = 1))`:                                   `["c","b"]`,
		`ids(t.query({"n": [1, 3]}, order = ["n"]))`:                                          `["b","a"]`,
		`ids(t.query({"tags": None}))`:                                                        `["a"]`,
		`ids(t.query({"tags": {"contains": "y"}}))`:                                           `["b"]`,
		`[t.count(), t.count({"new": True}), t.get("nothing")]`:                               `[3,1,null]`,
		`sorted(t.get("c"))`:                                                                  `["id","n","new","tags","updated_at"]`,
		`[json.decode("{", "bad"), json.encode({"b": 1.0, "a": (1,)})]`:                       `["bad","{\"a\":[1],\"b\":1.0}"]`,
		`time.format(time.parse("2026-01-31T10:30:00+01:00") + time.duration("1m"))`:          `"2026-01-31T09:31:00Z"`,
		`[agents.capture("ann"), agents.get("bob")["agent"], agents.list(state = "working")]`: `["screen of id-ann","codex",[]]`,
		`[root.split("/")[-1] for root in agents.teams()]`:                                    `["shop"]`,
		`[event.actor, event.session_id, event.before, event.tool_input, event.depth]`:        `["human","",null,null,0]`,
	} {
		got, err := f.eval("t = db.table('t')\nids = lambda rs: [r['id'] for r in rs]\nresponse.answer(" + expression + ")")
		if err != nil || got != want {
			t.Errorf("%s = %s (%v), want %s", expression, got, err, want)
		}
	}
}

func TestAFailureGivesTheLineInTheFileAndChangesNothing(t *testing.T) {
	f := start(t)
	for script, want := range map[string]string{
		"def f():\n    return {}['k']\nf()":              `eval.yaml:7: key "k" not in dict`,
		"db.table('t').update('missing', {})":            `eval.yaml:6: table.update: t has no record "missing"`,
		"db.table('t').upsert('x', {'f': len})":          "eval.yaml:6: table.upsert: for parameter data: JSON cannot hold",
		"db.table('t; drop').upsert('x', {})":            "eval.yaml:6: table.upsert: invalid table name",
		"db.table('t').query({'n': {'>': 1}})":           "eval.yaml:6: table.query: n: the only test",
		"agents.nudge('anne', 'hi')":                     `eval.yaml:6: agents.nudge: no session is named "anne"`,
		"reject('no', code = 'exist')":                   `did you mean "exists"`,
		"db.apply()":                                     "command is not a file event",
		"max(range(1 << 62))":                            "eval.yaml:6: range: longer than the limit",
		"[0] * 1000000000":                               "eval.yaml:6: stopped at the limit of 32 MiB of memory for one value",
		"s = 'x' * (17 << 20)\ns += s\nwhile True: pass": ": stopped at the limit of 32 MiB of memory for one value",
		"x = [0]\nx *= 1000000000":                       "32 MiB of memory for one value",
		"str([['x' * 9999] * 9999] * 9999)":              "32 MiB of memory for one value",
		"'%s' % {1: ['x' * 999999] * 9999}":              "32 MiB of memory for one value",
		"'{x}'.format(x = ['x' * 999999] * 9999)":        "32 MiB of memory for one value",
		"''.join(*[['x' * 999999] * 9999])":              "32 MiB of memory for one value",
		"x = [7 % 4]\nx.append(x)\nfail(x)":              "[3, [...]]",
		"while True: len([])":                            ": stopped at the limit of",
		"x = []\nwhile True: x.append('x' * (1 << 22))":  ": stopped at the limit of",
	} {
		_, err := f.eval("db.table('t').upsert('a', {})\nagents.nudge('ann', 'hi')\n" + script)
		fails(t, err, want)
		f.is("home/rules/eval.yaml", Active, want)
		if n, _ := f.score.Count("t", nil); n != 0 || len(f.score.Effects()) != 0 || !errors.Is(err, score.Failed) {
			t.Errorf("%q left %d records and %d effects, with the code %s", script, n, len(f.score.Effects()), score.CodeOf(err))
		}
	}
}

func TestStepsAndTimeAreSharedByAWholeTransaction(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted(onCommand, "for i in range(100): pass"))
	for want, tx := range map[string]*score.Tx{
		"10 million steps": {Steps: 10_000_000 - 50, Deadline: time.Now().Add(time.Hour)},
		"2 s":              {Deadline: time.Now()},
	} {
		_, err := f.loaded.Load().set.Handle(tx, &score.Event{Type: "command"})
		fails(t, err, "a.yaml:4: stopped at the limit of "+want)
	}
}

func TestABuiltInFinishesHoweverSlowTheMachine(t *testing.T) {
	f := start(t)
	rules := f.loaded.Load().set
	late := handlerFunc(func(tx *score.Tx, e *score.Event) (score.Response, error) {
		tx.Deadline = time.Now()
		return rules.Handle(tx, e)
	})
	check(t, f.score.Declare(late, rules.namespaces(), nil))
	check(t, f.write("tasks/pending/a.json", `{"needs": ["b"]}`))
}

type handlerFunc func(*score.Tx, *score.Event) (score.Response, error)

func (h handlerFunc) Handle(tx *score.Tx, e *score.Event) (score.Response, error) { return h(tx, e) }

func TestAFailingRuleNeverApprovesAToolCall(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted("priority: 1\n"+onTool, "response.approve()"))
	for script, want := range map[string]score.Decision{
		"pass": score.Approve, "response.ask()": score.Ask, "response.deny()\nresponse.approve()": score.Deny,
		"response.approve()\n1 // 0": "", "reject('no')": "",
	} {
		f.load("home/rules/b.yaml", scripted(onTool, script))
		if got, err := f.toolCall("ann"); got.Decision != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", script, got.Decision, err, want)
		}
	}
}

func TestASlipInOneRuleDoesNotLoseAnothersDenial(t *testing.T) {
	f := start(t)
	f.load("home/rules/guard.yaml", scripted(onTool, "response.deny('not that')"))
	for _, priority := range []string{"1", "-1"} {
		f.load("home/rules/slip.yaml", scripted("priority: "+priority+"\n"+onTool, "1 // 0"))
		f.decides(score.Deny)
		f.is("home/rules/slip.yaml", Active, "division by zero")
	}
}

func TestASlipInOneRuleDoesNotKeepADeadAgentsTask(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted("match: {event: agent-exit}", "1 // 0"))
	check(t, f.score.WriteFile(score.Actor{Name: "ann"}, "tasks/active/t.json", []byte("{}")))
	_, failed := f.Announce(score.Event{Type: "agent-exit", Actor: score.Actor{Name: "ann"}, SessionID: "ann"})
	check(t, failed)
	if !f.has("tasks/pending/t.json") {
		t.Error("the task did not return")
	}
	f.is("home/rules/a.yaml", Active, "a.yaml:4: floored division by zero")
}

func TestAFailureIsShownUntilTheScriptRunsWellAMinuteLater(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted(onTool, "if event.session_id == 'bob': fail('not bob')"))
	_, err := f.toolCall("bob")
	fails(t, err, "not bob")
	f.context("ann")
	f.is("home/rules/a.yaml", Active, "not bob")
	f.world.Now = func() time.Time { return time.Now().Add(2 * time.Minute) }
	f.context("ann")
	f.is("home/rules/a.yaml", Active, "")
}

func TestTheHumanCanUndoMarkingTheirMailAsRead(t *testing.T) {
	f := start(t)
	check(t, f.score.WriteFile(score.Actor{Name: "ann"}, "messages/human/inbox/m.json", []byte("hello")))
	check(t, f.score.Rename(human, "messages/human/inbox/m.json", "messages/human/read/m.json", false))
	_, err := f.score.Undo(human, 0)
	check(t, err)
	if got := f.read("messages/human/inbox/m.json"); !strings.Contains(got, `"from": "ann"`) {
		t.Errorf("got %s", got)
	}
}

func TestRulesRunByPriorityAndOnlyWhereTheyMatch(t *testing.T) {
	f := start(t)
	for name, head := range map[string]string{
		"a-low":    "priority: -1\n" + onTool,
		"b-high":   "priority: 5\nmatch: {event: stop | pre-*, tool: [Edit, bA*]}",
		"c-codex":  "match: {event: pre-tool-use, agent: gemini|codex}",
		"d-either": "match: [{event: pre-tool-use, session: a*}, {event: pre-tool-use, agent: claude}]",
		"e-off":    "enabled: false\n" + onTool,
		"f-path":   "match: {event: pre-tool-use, vfs_path: '**'}",
	} {
		f.load("home/rules/"+name+".yaml", scripted(head, "response.inject_context('"+name+"')"))
	}
	if ann, bob := f.context("ann"), f.context("bob"); ann != "b-high,d-either,a-low" || bob != "b-high,c-codex,a-low" {
		t.Errorf("ann got %s and bob %s", ann, bob)
	}
}

func TestAChangeByARuleIsSeenByOtherRulesUpToSixteenLevels(t *testing.T) {
	f := start(t)
	f.load("home/rules/count.yaml", scripted(namespace("count")+"match: {event: record-change, table: count}",
		"if event.after['n'] > 0: db.table('count').update(event.id, {'n': event.after['n'] - 1, 'depth': event.depth, 'cause': event.cause})"))
	check(t, f.write("count/a.json", `{"n": 15}`))
	if got := f.read("count/a.json"); !strings.Contains(got, `"depth": 15`) || !strings.Contains(got, `"cause": "vfs-write"`) {
		t.Errorf("got %s", got)
	}
	fails(t, f.write("count/b.json", `{"n": 16}`), "16 levels")
	if f.has("count/b.json") {
		t.Error("the refused write was kept")
	}
}

func TestChangedMatchesOnlyTheFieldsNamed(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted(namespace("notes")+"match: {event: record-change, changed: tags|due}",
		"if event.table != 'notes': return\nagents.nudge('ann', event.after['step'])"))
	for _, body := range []string{`"none"`, `"added", "tags": [1]`, `"same", "tags": [1]`, `"altered", "tags": [2]`, `"removed"`} {
		check(t, f.write("notes/a.json", `{"step": `+body+"}"))
	}
	var steps []string
	for _, nudge := range f.score.Effects() {
		steps = append(steps, nudge.Text)
	}
	if got := strings.Join(steps, " "); got != "added altered removed" {
		t.Errorf("it ran on: %s", got)
	}
}

func TestARecordPassesThroughAScriptUnchanged(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", scripted(namespace("notes")+"match: {event: vfs-write, vfs_path: notes/*}",
		"t = db.table('notes')\nt.upsert(event.id, json.decode(event.vfs_data))\nt.upsert(event.id, dict(t.get(event.id), seen = True))"))
	fields := []string{`"big": 123456789012345678901234567890`, `"price": 1.10`, `"tiny": 1E-400`, "\"text\": \"é🎹\\u007f<\\u0000>\""}
	check(t, f.write("notes/a.json", "{"+strings.Join(fields, ",")+"}"))
	for _, field := range fields {
		if got := f.read("notes/a.json"); !strings.Contains(got, field) {
			t.Errorf("%s is not in %s", field, got)
		}
	}
	fails(t, f.score.Remove(human, "notes/a.json"), "no rule handles")
}

func TestSpawnSplitsWordsButRunsNoShell(t *testing.T) {
	f := start(t)
	_, err := f.eval(`agents.spawn("claude 'a b' $(id)", name = "new", cwd = "/w", prompt = "go")` + "\nagents.kill('bob')")
	check(t, err)
	effects := f.score.Effects()
	args, _ := store.Encode(effects[0].Args)
	if string(args) != `{"command":["claude","a b","$(id)"],"cwd":"/w"}` || effects[0].Text != "go" || effects[1].Kind != score.Kill {
		t.Errorf("got %+v", effects)
	}
}

func TestEveryFieldOfTheEventCanBeRead(t *testing.T) {
	got, err := start(t).eval("response.answer(len([getattr(event, name) for name in dir(event)]) > 20)")
	if err != nil || got != "true" {
		t.Error(got, err)
	}
}

// BenchmarkTaskLife is a task's creation, claim, finish and deletion under the built-in rules, with no disk.
func BenchmarkTaskLife(b *testing.B) {
	f := start(b)
	ann := score.Actor{Name: "ann"}
	b.ReportAllocs()
	for b.Loop() {
		check(b, f.write("tasks/pending/a.json", `{"title": "Fix login", "priority": "high"}`))
		check(b, f.score.Rename(ann, "tasks/pending/a.json", "tasks/active/a.json", false))
		check(b, f.score.Rename(ann, "tasks/active/a.json", "tasks/done/a.json", false))
		check(b, f.score.Remove(human, "tasks/done/a.json"))
	}
}

func BenchmarkLoadBuiltIns(b *testing.B) {
	for b.Loop() {
		builtInFolder(rulefile.ParseSound)
	}
}

func TestARuleThatOverrunsInOneStepIsAbandonedAndTheGuardsGoOn(t *testing.T) {
	f, release := start(t), make(chan struct{})
	// A step that lasts as long as the test wants, and then tries to write.
	lib.Library()["stall"] = starlark.NewBuiltin("stall", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		<-release
		return starlark.Call(thread, args[0], starlark.Tuple{starlark.String("late")}, nil)
	})
	f.load("home/rules/slow.yaml", scripted("priority: 1\n"+onTool, "stall(notify)"))
	f.load("home/rules/guard.yaml", scripted(onTool, "response.deny('not that')"))
	for _, problem := range []string{"abandoned at the limit of 2 s", "still inside a step"} {
		f.decides(score.Deny)
		f.is("home/rules/slow.yaml", Active, problem)
		check(t, f.write("tasks/inbox/a.json", "{}"))
	}
	close(release)
	for len(f.score.Effects()) == 0 {
		f.decides(score.Deny)
	}
	if n := len(f.score.Effects()); n != 1 {
		t.Errorf("the abandoned script still acted: %d notices", n)
	}
}

func TestADenialOrAQuestionHoldsWhenTheRestCannotBeStored(t *testing.T) {
	f := start(t)
	f.load("home/rules/slip.yaml", scripted("match: {event: record-change, table: log}", "1 // 0"))
	for _, decision := range []score.Decision{score.Deny, score.Ask} {
		f.load("home/rules/guard.yaml", scripted(onTool, "response."+string(decision)+"('not that')\ndb.table('log').upsert('a', {})"))
		f.decides(decision)
	}
}

func (f *fixture) decides(want score.Decision) {
	f.t.Helper()
	if got, err := f.toolCall("ann"); got.Decision != want || got.Reason != "not that" {
		f.t.Fatalf("the call gave %+v and %v, want %s", got, err, want)
	}
}
