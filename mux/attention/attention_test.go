package attention

import (
	"fmt"
	"testing"
)

func TestItemsKeepTheirPlacesAndOnlyNoticesAreBounded(t *testing.T) {
	var q Queue
	changes := 0
	q.Watch(func(Kind) { changes++ })
	q.Set(Dialog, "ann", "id", "asks")
	q.Set(Finished, "ann", "id", "has finished")
	for n := range keptNotices + 1 {
		q.Add(Item{Kind: Notice, Text: fmt.Sprint(n)})
	}
	changes = 0
	q.Set(Dialog, "ann", "id", "asks")
	q.Seen("another")
	if changes != 0 {
		t.Errorf("%d changes were told, and none was made", changes)
	}
	q.Set(Dialog, "ann", "id", "asks\x1b again")
	q.Seen("id")
	if items := q.Items(); len(items) != 1+keptNotices || items[0].Text != "asks again" || items[1].Text != "1" || len(q.Notices()) != keptNotices {
		t.Errorf("%d items, from %+v", len(items), items[:2])
	}
}

func TestBlockedAgentsComeFirst(t *testing.T) {
	var q Queue
	for i, kind := range []Kind{Finished, Notice, Dialog, Waiting, Message, Dialog} {
		q.Add(Item{Kind: kind, Text: fmt.Sprint(i)})
	}
	order := ""
	for _, item := range q.Items() {
		order += item.Text
	}
	if order != "254310" {
		t.Errorf("the order is %s", order)
	}
}
