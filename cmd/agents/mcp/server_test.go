package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const opening = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`

func call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":%q,"arguments":%s},"jsonrpc":"2.0","id":%d}`, tool, arguments, id)
}

// answers returns what a server says to a line, by id. A good call after that line must still work.
func answers(t *testing.T, line string) map[string]string {
	var out strings.Builder
	in := opening + line + "\n" + call(987654, "list", `{"path":"last"}`)
	echo := func(ctx context.Context, words []string) (string, error) {
		if strings.Join(words, "|") == "read|slow" && strings.HasSuffix(line, "\n"+cancel) {
			<-ctx.Done()
		}
		return strings.Join(words, "|"), nil
	}
	if err := serve(t.Context(), strings.NewReader(in), &out, echo); err != nil {
		t.Fatal(err)
	}
	byID := map[string]string{}
	for line := range strings.Lines(out.String()) {
		var answer struct{ ID json.RawMessage }
		if line[0] == '[' && json.Valid([]byte(line)) {
			answer.ID = []byte("batch")
		} else if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		byID[string(answer.ID)] += line
	}
	if !strings.Contains(byID["987654"], "list|last") {
		t.Fatalf("the next call got no answer:\n%s", &out)
	}
	return byID
}

func TestEveryRequestGetsAnAnswer(t *testing.T) {
	good := call(7, "read", `{"path":"a"}`)
	for _, c := range []struct{ line, id, want string }{
		{good, "7", "read|a"},
		{"\n\ufeff" + good + "\r\n", "7", "read|a"},
		{call(7, "update", `{"path":"a","fields":{"n":12345678901234567890}}`), "7", "12345678901234567890"},
		{call(7, "move", `{"from":"a"}`), "7", `move needs the string \"to\"`},
		{call(7, "move", `{"from":"a","to":null}`), "7", `move needs the string \"to\"`},
		{call(7, "update", `{"path":"a","fields":[]}`), "7", `update needs the object \"fields\"`},
		{call(7, "read", `{"path":"a","raw":true}`), "7", `read takes no \"raw\"`},
		{call(7, "read", `[1]`), "7", "must be an object"},
		{call(7, "shell", `{}`), "7", "unknown tool"},
		{call(7, "write", `{"path":"a","text":"`+strings.Repeat(`}\"`, maxLine/2)+`"}`), "7", "past the limit of 4 MiB"},
		{`{"jsonrpc":"2.0","id":7,"method":"tools/call"}`, "7", `"error"`},
		{`{"jsonrpc":"2.0","id":7,"method":"dance"}`, "7", "-32601"},
		{`{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"re`, `"x"`, "-32700"},
		{`{"id":7,"method":"ping"}`, "7", "-32600"},
		{`{"jsonrpc":"2.0","id":7}`, "7", "-32600"},
		{"[" + good + "]", "batch", "read|a"},
		{`[1, {"jsonrpc":"2.0","method":"notifications/initialized"}, {"jsonrpc":"2.0","id":8,"method":"ping"}]`, "batch", `"}},{"id":8,`},
		{"[]", "null", "-32600"},
		{`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, "9007199254740993", "result"},
		{"hello \xff", "null", "-32700"},
	} {
		if got := answers(t, c.line); !strings.Contains(got[c.id], c.want) {
			t.Errorf("%.100s: got %q, want %s", c.line, got, c.want)
		}
	}
}

func TestACancelledCallEndsAndGetsNoAnswer(t *testing.T) {
	if got := answers(t, call(7, "read", `{"path":"slow"}`)+"\n"+cancel)["7"]; got != "" {
		t.Errorf("it got %s", got)
	}
}

func FuzzABadLineStallsNothing(f *testing.F) {
	f.Add(call(1, "move", `{"from":"a","to":"b"}`))
	f.Add(`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`)
	f.Add(call(1, "list", `{}`) + "\n" + call(1, "list", `{}`))
	f.Add(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`)
	f.Fuzz(func(t *testing.T, line string) { answers(t, line) })
}
