// Standin plays Claude Code for tests, with no model. Link it to the name
// claude and it takes the hooks that it is launched with, draws the same prompt
// and dialog, and reports its state in the same way.
//
// It appends all text that would reach a model to ~/context-NAME, NAME being its
// session's, and obeys the lines of that text that are orders:
//
//	run: COMMAND      call the shell tool
//	ask: COMMAND      the same, after a permission request
//	rest:             show the turn as over, ahead of its hook
//	lag:              leave the next dialog on screen, once it is answered, until the turn's end
//	think: COMMAND    wait for the command, as for a slow model, with no hook
//	usage: 40 1.25    report this much context used and this cost
//	say: TEXT         give this as the answer of the turn
//	draw: COMMAND     add the command's output to the screen when it ends, however long after the turn
//	fail:             end the turn with an API error
//	limit: TEXT       the same, and then announce a usage limit with this text
//	hook: EVENT JSON  fire any hook, with these fields, and hear its answer
//	last: EVENT JSON  end the turn with that hook
//
// It knows /clear and /exit, and these flags:
//
//	--on-text COMMAND  call the shell tool with each prompt or mail on its input
//	--no-wake          ignore background hooks, so that idle mail must be pasted
//	--no-reports       send no OSC 7501 and no title, so that only hooks tell its state
//	--resume ID, --settings FILE
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"
)

type standin struct {
	*hooks
	screen     *screen
	transcript *os.File
	onText     string
	said       string
	prompts    chan string
}

func main() {
	settings := pflag.String("settings", "", "")
	resume := pflag.String("resume", "", "")
	onText := pflag.String("on-text", "", "")
	noWake := pflag.Bool("no-wake", false, "")
	noReports := pflag.Bool("no-reports", false, "")
	pflag.String("mcp-config", "", "") // given with no mount; the stand-in calls no tools
	pflag.String("allowedTools", "", "")
	pflag.Parse()

	name := cmp.Or(os.Getenv("RAGTIME_SESSION"), "outside")
	transcript, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), "context-"+name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	s := &standin{transcript: transcript, onText: *onText, prompts: make(chan string, 1000)}
	s.hooks = loadHooks(filepath.Join(os.Getenv("HOME"), ".claude", "settings.json"), *settings)
	s.conversation = cmp.Or(*resume, rand.Text())
	if !*noWake {
		s.wake = s.prompts
	}
	if before, err := term.MakeRaw(0); err == nil {
		defer func() { _ = term.Restore(0, before) }()
	}
	s.screen = openScreen(s.prompts, !*noReports)
	defer s.screen.close()

	source := "startup"
	if *resume != "" {
		source = "resume"
	}
	fmt.Fprintf(transcript, "started with %q\n", os.Args[1:])
	s.begin(source)
	for _, prompt := range pflag.Args() {
		s.prompts <- prompt
	}
	for prompt := range s.prompts {
		switch prompt {
		case "/exit":
			s.fire("SessionEnd", fields{"reason": "prompt_input_exit"})
			return
		case "/clear":
			s.fire("SessionEnd", fields{"reason": "clear"})
			s.conversation = rand.Text()
			s.begin("clear")
		default:
			s.turn(prompt)
		}
	}
}

func (s *standin) begin(source string) {
	s.hear(s.fire("SessionStart", fields{"source": source, "model": "stand-in"}).Context)
	s.screen.rest("idle")
}

func (s *standin) hear(text string) {
	if text != "" {
		fmt.Fprintln(s.transcript, text)
	}
}

func (s *standin) turn(text string) {
	ctx := s.screen.work()
	s.said = ""
	submitted := s.fire("UserPromptSubmit", fields{"prompt": text})
	if submitted.Decision == "block" {
		s.screen.rest("idle")
		return
	}
	s.hear(submitted.Context)
	for text != "" {
		s.hear(text)
		if !s.obey(ctx, text) {
			s.screen.rest("idle")
			return
		}
		stop := s.fire("Stop", fields{"last_assistant_message": s.said})
		text = cmp.Or(stop.Reason, stop.Context)
	}
	s.screen.rest("done")
}

// obey reports whether the turn came to its end.
func (s *standin) obey(ctx context.Context, text string) bool {
	if s.onText != "" {
		s.tool(ctx, s.onText, text, false)
	}
	for line := range strings.Lines(text) {
		order, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch rest = strings.TrimSpace(rest); order {
		case "run", "ask":
			s.tool(ctx, rest, "", order == "ask")
		case "rest":
			s.screen.change("done", func() {})
		case "lag":
			s.screen.change("", func() { s.screen.lags = true })
		case "say":
			s.said = rest
		case "draw":
			go func() {
				output, _ := shell(context.Background(), rest, "")
				s.screen.change("", func() { s.screen.footer += output + "\r\n" })
			}()
		case "think":
			_, _ = shell(ctx, rest, "")
		case "usage":
			s.reportUsage(rest)
		case "hook", "last":
			event, object, _ := strings.Cut(rest, " ")
			var more fields
			_ = json.Unmarshal([]byte(object), &more) // a hook may have no fields
			if s.hear(s.fire(event, more).Context); order == "last" {
				return false
			}
		case "limit":
			s.fire("StopFailure", fields{"error": "rate_limit"})
			s.screen.change("", func() { s.screen.footer = "Usage limit reached · " + rest })
			return false
		case "fail":
			s.fire("StopFailure", fields{"error": "unknown"})
			return false
		}
		if ctx.Err() != nil { // Esc, for which there is no hook
			return false
		}
	}
	return true
}

func (s *standin) tool(ctx context.Context, command, input string, asks bool) {
	call := fields{"tool_name": "Bash", "tool_input": fields{"command": command}}
	before := s.fire("PreToolUse", call)
	if before.Permission == "" && asks {
		call["permission_suggestions"] = []fields{{"type": "addRules"}}
		before.Permission = cmp.Or(s.fire("PermissionRequest", call).Verdict.Behavior, "ask")
	}
	if before.Permission == "deny" {
		s.hear("denied: " + before.PermissionReason)
		return
	}
	if before.Permission == "ask" && !s.screen.confirm(ctx, command) {
		return
	}
	s.hear(before.Context) // Claude Code drops it with a tool that is refused
	output, _ := shell(ctx, command, input)
	if ctx.Err() == nil {
		s.hear(output)
		call["tool_response"] = fields{"stdout": output}
		s.hear(s.fire("PostToolUse", call).Context)
	}
}
