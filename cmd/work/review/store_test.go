package review

import (
	"os"
	"testing"

	"ragtime/tui/view/viewtest"
)

func TestALookThatHasBeenSeenDeletesSpentStoresButNotItsOwn(t *testing.T) {
	a := viewtest.NewHost(t).App
	folders := map[string]string{}
	for _, workID := range []string{"task:1:old", "task:2:shown"} { // neither exists, so both are spent
		folder, err := storeFor(a, workID)
		if folders[workID] = folder; err != nil {
			t.Fatal(err)
		}
	}
	if err := (&Look{App: a, WorkID: "task:2:shown", Fresh: true}).Seen(); err != nil {
		t.Fatal(err)
	}
	for workID, folder := range folders {
		if _, err := os.Stat(folder); (err == nil) != (workID == "task:2:shown") {
			t.Errorf("the store of %s: %v", workID, err)
		}
	}
}
