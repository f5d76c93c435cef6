package command

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

type playArgs struct {
	Patience
	Tempo string   `flag:"tempo" choices:"slow,fast" default:"slow"`
	With  []string `flag:"with"`
	Tune  string   `arg:"TUNE"`
	Notes []string `arg:"NOTE" optional:"true"`
}

type countArgs struct {
	N int `arg:"N"`
}

func TestParse(t *testing.T) {
	table := Table{}.With(
		New(Spec{Name: "band play"}, func(call *Call, a playArgs) error { call.Printf("%v", a); return nil }),
		New(Spec{Name: "solo play"}, func(*Call, NoArgs) error { return nil }),
		New(Spec{Name: "solos"}, func(*Call, NoArgs) error { return nil }),
		New(Spec{Name: "count"}, func(*Call, countArgs) error { return nil }),
		New(Spec{Name: "band"}, func(call *Call, _ NoArgs) error { call.Printf("band"); return nil }))
	for line, want := range map[string]string{
		"band":          "band",
		"band play rag": "{{0s} slow [] rag []}",
		"band play --with a,b --with c rag --timeout 1s --tempo fast -- --do re": "{{1s} fast [a,b c] rag [--do re]}",
		"band play":                "2 TUNE is missing; usage: band play TUNE [NOTE...]",
		"band extra":               `2 unknown command "band extra"`,
		"solo whistle x":           `2 unknown command "solo whistle"`,
		"band paly":                `2 unknown command "band paly"; did you mean "band play"?`,
		"count x":                  `2 invalid N "x": expected a whole number`,
		"count 1 2":                `2 unexpected argument "2"; usage: count N`,
		"band play x --timeout 5":  `2 invalid argument "5" for "--timeout" flag: expected a time with its unit, such as 30s or 5m`,
		"bnad play":                `2 unknown command "bnad play"; did you mean "band play"?`,
		"band play x --tempo slwo": `2 invalid argument "slwo" for "--tempo" flag: did you mean "slow"?`,
	} {
		var got strings.Builder
		if invocation, err := table.Parse(strings.Fields(line)); err != nil {
			code, message := Outcome(err)
			fmt.Fprint(&got, code, " ", message)
		} else if err := invocation.Run(&Call{Stdout: &got}); err != nil {
			t.Fatal(err)
		}
		if got.String() != want {
			t.Errorf("%s:\n got %s\nwant %s", line, &got, want)
		}
	}
}

func TestATimeoutExits124(t *testing.T) {
	if code, message := Outcome(fmt.Errorf("no task: %w", context.DeadlineExceeded)); code != 124 || message != "no task: timed out" {
		t.Errorf("got %d %q", code, message)
	}
}
