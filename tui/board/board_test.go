package board

import (
	"fmt"
	"strings"
	"testing"

	vt "ragtime/tui/view/viewtest"
)

const tickets = `name: tickets
vfs:
  - root: tickets
    table: tickets
    dirs:
      - {name: open, filter: {status: open}, writable: true}
      - {name: fixed, filter: {status: fixed}, writable: true}
      - {name: shipped, filter: {status: shipped}}
`

func open(t *testing.T, h *vt.Host, path string) {
	t.Helper()
	b, err := New(h.App, h, path)
	if err != nil {
		t.Fatal(err)
	}
	h.Push(b)
}

func TestAllSixStatesFitIn80Columns(t *testing.T) {
	h := vt.NewHost(t)
	for _, state := range strings.Fields("inbox pending active blocked done failed") {
		h.Write("tasks/" + state + "/" + state[:2] + "-task.json")
	}
	open(t, h, "")
	vt.Want(t, h.Screen(80, 23), `1:inbox 1.*2:pending 1.*3:active 1.*4:blocked 1.*5:done 1.*6:failed 1`, `▸ in-task.*fa-task`)
	h.Keys("l l 5")
	h.WantFile("tasks/done/ac-task.json")
}

func TestAStateOfAnotherRootGetsAColumnBeforeDoneAndEmptyOnesGiveWay(t *testing.T) {
	h := vt.NewHost(t)
	h.Rule(`name: qa
vfs:
  - root: qa
    table: tasks
    dirs: [{name: a, filter: {state: testing}, writable: true}, {name: b, filter: {state: tested}, writable: true}]
`)
	h.Write("qa/a/login.json")
	h.Write("tasks/failed/cart.json")
	open(t, h, "")
	vt.Want(t, h.Screen(200, 23), `4:blocked +│ testing 1 +│ 5:done +│ 6:failed 1`)
	vt.Want(t, h.Screen(80, 23), `testing 1 +│ 6:failed 1`, `▸ login`)
	h.Keys(">")
	h.WantFile("qa/b/login.json")
	h.Keys("2")
	h.WantFile("tasks/pending/login.json")
}

func TestTabsAreDroppedOnlyForLackOfRoom(t *testing.T) {
	h := vt.NewHost(t)
	h.Rule("name: two\nvfs: [{root: x, table: x}, {root: y, table: y}]")
	open(t, h, "y")
	vt.Want(t, h.Screen(80, 23), `BOARD +tasks +landing +messages .* x +y`)
	vt.Want(t, h.Screen(26, 23), `BOARD +x +y`)
}

func TestANewNamespaceGetsABoardAndItsKeys(t *testing.T) {
	h := vt.NewHost(t)
	h.Rule(tickets)
	open(t, h, "tickets")
	vt.Want(t, h.Screen(80, 23), `1:open.*2:fixed.*3:shipped`, `n adds one`)
	h.Keys("n")
	h.Answer("Crash on start")
	h.Keys(">")
	h.WantFile("tickets/fixed/crash-on-start.json")
	h.Keys(">")
	vt.Want(t, h.Failure, `tickets/shipped`)
	h.Keys("u")
	h.WantFile("tickets/open/crash-on-start.json")

	h.Rule(tickets + "enabled: false\n")
	h.Refresh()
	h.Keys("j > x")
	vt.Want(t, h.Screen(80, 23), `no rule declares tickets/`)
}

func TestAKeyedNamespaceShowsWhoseEachRecordIs(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("messages/ann/inbox/m.json", "text", "one")
	h.Write("messages/bob/inbox/m.json", "text", "two")
	open(t, h, "messages/bob/inbox/m.json")
	vt.Want(t, h.Screen(80, 23), `one.*\n +ann`, `▸ two.*\n +bob`)
	h.Keys("x")
	h.WantFile("messages/ann/inbox/m.json")
	vt.WantNo(t, h.Screen(80, 23), `two`)
}

func TestAnUnknownNamespaceListsTheKnown(t *testing.T) {
	h := vt.NewHost(t)
	_, err := New(h.App, h, "agents")
	vt.Want(t, fmt.Sprint(err), `"agents".*tasks, .*messages`)
}

func TestAWideBoardScrollsToTheSelection(t *testing.T) {
	h := vt.NewHost(t)
	rule := "name: wide\nvfs:\n  - root: wide\n    table: wide\n    dirs:\n"
	for i := range 12 {
		rule += fmt.Sprintf("      - {name: step%d, filter: {step: %[1]d}, writable: true}\n", i)
	}
	h.Rule(rule)
	h.Write("wide/step0/a.json")
	open(t, h, "wide")
	h.Keys(strings.Repeat("> ", 11))
	vt.Want(t, h.Screen(80, 23), `step11`, `▸ a`)
}

func TestHostileTextFitsAnySize(t *testing.T) {
	h := vt.NewHost(t)
	for i := range 5 {
		h.Write(fmt.Sprintf("tasks/inbox/t%d.json", i), "title", vt.Hostile)
	}
	open(t, h, "")
	h.EverySize()
}
