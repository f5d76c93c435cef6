// Package sessions lets a test look at a session and type in it, as its user would.
package sessions

import (
	"encoding/json"
	"regexp"
	"strings"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
	"ragtime/mux/trace"
)

// Pane is a session of a rig's server.
type Pane struct {
	Name string
	rig  *rig.Rig
}

// Of returns the session with this name.
func Of(r *rig.Rig, name string) Pane { return Pane{name, r} }

// Status reads status.json.
func (p Pane) Status() agent.Session {
	p.rig.T.Helper()
	return rig.JSON[agent.Session](p.rig, "fs", "cat", "agents/"+p.Name+"/status.json")
}

// Screen is the pane's text, or nothing for a session that has no pane.
func (p Pane) Screen() string { return p.rig.Try("sh", "capture", p.Name).Stdout }

// Trace reads events.jsonl.
func (p Pane) Trace() (entries []trace.Entry) {
	p.rig.T.Helper()
	for line := range strings.Lines(p.rig.Run("fs", "cat", "agents/"+p.Name+"/events.jsonl")) {
		var entry trace.Entry
		rig.Check(p.rig.T, json.Unmarshal([]byte(line), &entry))
		entries = append(entries, entry)
	}
	return entries
}

// Message is a record of a mailbox.
type Message struct{ Text, From, Via string }

// Mail returns the messages in "inbox" or "read", by the names of their files.
func (p Pane) Mail(dir string) (mail []Message) {
	p.rig.T.Helper()
	dir = "messages/" + p.Name + "/" + dir + "/"
	for _, name := range strings.Fields(p.rig.Run("fs", "ls", dir)) {
		mail = append(mail, rig.JSON[Message](p.rig, "fs", "cat", dir+name))
	}
	return mail
}

// Keys types exactly these bytes.
func (p Pane) Keys(keys string) {
	p.rig.T.Helper()
	p.rig.Run("sh", "send", p.Name, "--", keys)
}

// Submit types a prompt through the input file.
func (p Pane) Submit(prompt string) {
	p.rig.T.Helper()
	var result rig.Result
	p.Until("its prompt has no draft", func() bool { // one that is half drawn, as after a resize, looks like that
		result = p.rig.Exec(prompt+"\n", "rt", "fs", "write", "agents/"+p.Name+"/input")
		return !strings.Contains(result.Stderr, "there is a draft")
	})
	if result.Code != 0 {
		p.rig.T.Fatalf("submit %q: %s\n%s", prompt, result.Stderr, p.Screen())
	}
}

// Until waits for a condition, and shows the session if it never holds.
func (p Pane) Until(what string, holds func() bool) {
	p.rig.T.Helper()
	held := false
	defer func() {
		if !held {
			p.rig.T.Logf("%s\n%s", p.rig.Try("fs", "cat", "agents/"+p.Name+"/status.json").Stdout, p.Screen())
		}
	}()
	rig.Eventually(p.rig.T, p.Name+": "+what, holds)
	held = true
}

// Is waits for a state.
func (p Pane) Is(state agent.State) {
	p.rig.T.Helper()
	p.Until("it is "+string(state), func() bool { return p.Status().State == state })
}

// Shows waits until the screen matches a pattern.
func (p Pane) Shows(pattern string) {
	p.rig.T.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	p.Until("it shows "+pattern, func() bool { return re.MatchString(p.Screen()) })
}

// Holds waits until mail is held for a reason that has this text in it.
func (p Pane) Holds(reason string) {
	p.rig.T.Helper()
	p.Until("its mail is held: "+reason, func() bool { return strings.Contains(p.Status().Held, reason) })
}

// HasRead waits until so many messages are in read/ and none is in inbox/, and returns them.
func (p Pane) HasRead(count int) []Message {
	p.rig.T.Helper()
	files := func(dir string) int { return len(strings.Fields(p.rig.Run("fs", "ls", "messages/"+p.Name+"/"+dir))) }
	p.Until("it has read its mail", func() bool { return files("read") == count && files("inbox") == 0 })
	return p.Mail("read")
}
