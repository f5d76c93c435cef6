package mail

import (
	"testing"
	"time"

	"ragtime/score"
	vt "ragtime/tui/view/viewtest"
)

func TestReadingMailToTheHumanMarksItRead(t *testing.T) {
	h := vt.NewHost(t)
	if err := h.App.Score.WriteFile(score.Actor{Name: "ann"}, "messages/human/inbox/q.json", []byte("Which port?\nI suggest 8080.")); err != nil {
		t.Fatal(err)
	}
	h.Push(New(h.App, h, ""))
	vt.Want(t, h.Screen(80, 23), `▸ ! ann → you +Which port\?`, `! unread`, `^ I suggest 8080`)
	h.Keys("enter")
	h.WantFile("messages/human/read/q.json")
	h.Keys("esc")
	vt.Want(t, h.Screen(80, 23), `✓ read \d\d:\d\d`)
}

func TestReadingAnAgentsMailGivesNoReceipt(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("messages/ann/inbox/m.json", "text", "rebase")
	h.Push(New(h.App, h, ""))
	h.Keys("enter esc")
	h.WantFile("messages/ann/inbox/m.json")
	vt.Want(t, h.Screen(80, 23), `you → ann +◌ waiting`)
}

func TestNewMailLeavesTheSelectionAlone(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("messages/ann/inbox/a.json", "text", "older")
	h.Push(New(h.App, h, ""))
	h.Write("messages/bob/inbox/b.json", "text", "newer")
	h.Refresh()
	vt.Want(t, h.Screen(80, 23), `newer.*\n▸.*older`)
	h.Keys("x")
	h.WantFile("messages/bob/inbox/b.json")
	vt.WantNo(t, h.Screen(80, 23), `older`)
}

func TestOneMailbox(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("messages/ann/inbox/a.json", "text", "hello")
	h.Push(New(h.App, h, "bob"))
	vt.Want(t, h.Screen(80, 23), `to bob`, `No messages yet. n writes one`)
}

func TestHostileTextFitsAnySize(t *testing.T) {
	h := vt.NewHost(t)
	h.Push(New(h.App, h, ""))
	h.EverySize()
	h.Write("messages/ann/inbox/m.json", "text", vt.Hostile)
	h.Refresh()
	h.EverySize()
	h.Keys("enter")
	h.EverySize()
	h.Keys("esc tab")
	h.EverySize()
}

func TestANameUsedAgainIsTheNewestMessage(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("messages/human/inbox/status.json", "text", "started")
	h.Push(New(h.App, h, ""))
	h.Keys("enter esc")
	h.Write("messages/ann/inbox/other.json", "text", "between")
	for sent := time.Now().UnixMilli(); time.Now().UnixMilli() == sent; { // sent_at counts milliseconds
	}
	h.Write("messages/human/inbox/status.json", "text", "finished")
	h.Refresh()
	vt.Want(t, h.Screen(80, 23), `finished.*\n.*between`)
}
