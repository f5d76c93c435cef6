package command

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONHasNothingThatATerminalWouldObey(t *testing.T) {
	const title = "a\x1b\u009b\x7f\u202e\u2028<é>\n"
	var out strings.Builder
	if err := (&Call{Stdout: &out}).PrintJSON(title); err != nil {
		t.Fatal(err)
	}
	if want := `"a\u001b\u009b\u007f\u202e\u2028<é>\n"` + "\n"; out.String() != want {
		t.Errorf("got %q; want %q", out.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != title {
		t.Errorf("it reads back as %q (%v)", back, err)
	}
}
