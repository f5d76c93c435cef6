package rules

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/score"
)

const boxes = `vfs:
  - root: box
    table: box
    dirs:
      - {name: in, filter: {at: in}, writable: true}
      - {name: out, filter: {at: out}}
`

func (f *fixture) command(name string) (any, error) {
	response, err := f.score.Fire(score.Event{Type: score.EventCommand, Actor: human, Extra: score.Object{"command": name}})
	return response.Value, err
}

func TestARefusedMoveIsUndoneAlone(t *testing.T) {
	for _, guard := range []string{"match: {event: vfs-move, table: box}", "match: {event: record-change, vfs_path: box/out/*}"} {
		f := start(t)
		f.save("home/rules/box.yaml", boxes)
		f.save("home/rules/guard.yaml", scripted("priority: -1\n"+guard, `db.table("seen").upsert(event.id, {"actor": event.session_id})
db.table("seen").count()
notify("moving " + event.id)
if event.id == "b":
    reject("not for " + event.actor, code="busy")`))
		f.load("home/rules/mover.yaml", scripted("match: {event: command, command: go}", `db.table("box").update("b", {"tried": True})
response.answer([db.move(db.table("box").path(id), "box/out/", actor="ann", fields={"n": 1}) for id in ["a", "b", "c"]])`))
		for _, id := range []string{"a", "b", "c"} {
			check(t, f.write("box/in/"+id+".json", "{}"))
		}
		answer, err := f.command("go")
		check(t, err)
		if got := fmt.Sprint(answer); got != "[<nil> map[code:busy rule:guard why:not for ann] <nil>]" {
			t.Errorf("the moves gave %s", got)
		}
		if b := f.read("box/in/b.json"); !strings.Contains(b, "tried") || strings.Contains(b, `"n"`) || !strings.Contains(f.read("box/out/c.json"), `"n"`) {
			t.Errorf("b is %s", b)
		}
		seen, err := f.score.Query("seen", score.Query{Where: score.Filter{"actor": "ann"}})
		if check(t, err); len(seen) != 2 || len(f.score.Effects()) != 2 {
			t.Errorf("the guard left %v and %v", seen, f.score.Effects())
		}
	}
}

func TestHistoryCreditsWhoMoved(t *testing.T) {
	f := start(t)
	f.save("home/rules/box.yaml", boxes)
	f.load("home/rules/mover.yaml", scripted("match: {event: record-change, vfs_path: box/in/*}", `db.move(event.vfs_path, "box/out", actor="ann", by="dispatch")`))
	check(t, f.write("box/in/a.json", "{}"))
	entries, err := f.score.History(score.HistoryQuery{})
	check(t, err)
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.Actor+" "+e.Op+" "+e.Path)
	}
	if got := strings.Join(lines, "; "); got != "human write box/in/a.json; dispatch move box/out/a.json" {
		t.Errorf("history is %s", got)
	}
	_, err = f.score.Undo(human, 0)
	if check(t, err); f.has("box/out/a.json") {
		t.Error("undo left the record")
	}
}

func TestAMoverHearsItsOwnMovesAfterwards(t *testing.T) {
	f := start(t)
	f.save("home/rules/box.yaml", boxes)
	f.load("home/rules/mover.yaml", scripted("match: [{event: command, command: go}, {event: record-change, vfs_path: box/out/*}]", `if event.id:
    notify(event.id)
for r in db.table("box").query(where={"at": "in"}):
    db.move("box/in/%s.json" % r["id"], "box/out/")`))
	for i := range 40 { // more than may nest
		check(t, f.write(fmt.Sprintf("box/in/%d.json", i), "{}"))
	}
	_, err := f.command("go")
	if check(t, err); len(f.score.Effects()) != 40 {
		t.Errorf("it heard of %d moves", len(f.score.Effects()))
	}

	f.load("home/rules/mover.yaml", scripted("match: {event: record-change, table: box}",
		`r = db.move(event.vfs_path, "box/in" if event.after["at"] == "out" else "box/out")
if r: reject(r["why"], code=r["code"])`))
	fails(t, f.write("box/in/x.json", "{}"), "levels deep")
}

func TestLoad(t *testing.T) {
	const rule, module = "home/rules/r.yaml", "home/rules/m.star"
	f := start(t)
	f.load(rule, scripted(onTool, "load(\"m.star\", \"word\")\nresponse.inject_context(word(event))"))
	f.is(rule, Broken, `r.yaml:4: there is no module "m.star"`)
	f.save("home/rules/n.star", "\nload(\"m.star\", \"word\")\nX = 1")
	for text, problem := range map[string]string{
		"load(\"n.star\", \"X\")":  "n.star:2: the modules load each other in a circle: m.star → n.star → m.star",
		"def ward(e): pass":        `r.yaml:4: m.star has no word; did you mean "ward"`,
		"\ndef word(e): event.cwd": "m.star:2: a module has no `event`",
	} {
		f.load(module, text)
		f.is(rule, Broken, problem)
	}
	for text, failure := range map[string]string{"\nword = agents.list()": "m.star:2: agents.list: a module's top level", "def word(e):\n  1 // 0": "m.star:2: "} {
		f.load(module, text)
		_, err := f.toolCall("ann")
		fails(t, err, failure)
	}
	f.save(module, "\ufeffdef word(e):\r\n  return agents.get(e.actor)[\"agent\"]\r\n")
	f.until("the edit is loaded", func() bool { _, err := f.toolCall("ann"); return err == nil })
	f.load(module, "def word(")
	f.restart()
	if f.is(rule, Stale, "m.star:1"); f.context("ann") != "claude" {
		t.Error("the last good version does not run")
	}
}

func TestAnErrorInABuiltInModuleIsAtTheUsersLine(t *testing.T) {
	f := start(t)
	f.load("home/rules/r.yaml", scripted(onTool, "load('tasks.star', 'held_by')\nheld_by()"))
	_, err := f.toolCall("ann")
	fails(t, err, "r.yaml:5: function held_by missing 2 arguments (shell_id, name) (in built-in/tasks.star:")
}

func TestATaskThatARuleGivesByNameIsThatSessions(t *testing.T) {
	f := start(t)
	held, err := f.eval(`load("tasks.star", "held_by")
db.table("tasks").upsert("t", {"state": "active", "owner": "ann"})
response.answer(len(held_by("id-ann", "ann")))`)
	check(t, err)
	_, err = f.Announce(score.Event{Type: "agent-exit", Actor: score.Actor{Name: "ann"}, SessionID: "ann", ShellID: "id-ann"})
	if check(t, err); held != "1" || !f.has("tasks/pending/t.json") {
		t.Errorf("ann held %s tasks, or her exit returned none", held)
	}
}

func TestAProjectsModulesAreUnderTrust(t *testing.T) {
	f := start(t)
	f.save("shop/.ragtime/rules/m.star", `WORD = "old"`)
	f.load("shop/.ragtime/rules/r.yaml", scripted(onTool, "load(\"m.star\", \"WORD\")\nresponse.inject_context(WORD)"))
	f.trust(f.shop)
	f.load("shop/.ragtime/rules/m.star", `WORD = "new"`)
	if f.Inspect(f.shop).Trusted || f.context("ann") != "old" {
		t.Error("a changed module runs without trust")
	}
	if f.trust(f.shop); f.context("ann") != "new" {
		t.Error("the trusted module does not run")
	}
}
