package details

import (
	"testing"

	"ragtime/score"
	"ragtime/score/store"
	"ragtime/tui/theme"
	vt "ragtime/tui/view/viewtest"
)

func TestARecordIsShownInWordsAndNotAsJSON(t *testing.T) {
	record, err := store.Decode([]byte(`{"title": "Pay", "needs": ["a", "b"], "held": ["adds a skip", "adds a key"], "owner_id": "k3",
		"pr": {"number": 412}, "comments": [{"by": "ann", "text": "Why?"}], "landing": {"target": "main", "job": "k3"}}`))
	if err != nil {
		t.Fatal(err)
	}
	text := vt.Text(t, theme.Render(Fields(theme.New(theme.Dark), readable(score.Key{Table: "tasks"}, record), 80)), 80, 20)
	vt.Want(t, text, `comments +by: ann, text: Why\?`, `held +adds a skip\n +adds a key`, `landing.target +main`, `needs +a, b`, `pr.number +412`)
	vt.WantNo(t, text, `[{"\[]|k3`)
}
