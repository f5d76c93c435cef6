package launch

import (
	"strings"
	"testing"
)

func TestAPlanThatCannotBeCarriedOutIsExplained(t *testing.T) {
	for _, answer := range []string{"", `{"Scratch": "/logs/3fa91c"}`, `{"CLI": {}}`} {
		if plan, err := readPlan([]byte(answer)); plan != nil || err == nil || !strings.Contains(err.Error(), "rt restart") {
			t.Errorf("%q gave %v and %v", answer, plan, err)
		}
	}
	if plan, err := readPlan([]byte("null\n")); plan != nil || err != nil {
		t.Errorf("no plan gave %v and %v", plan, err)
	}
}
