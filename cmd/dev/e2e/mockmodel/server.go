// Package mockmodel is a scripted model for real agent CLIs. It speaks enough
// of the Anthropic, OpenAI and Gemini APIs, and keeps what it is sent.
package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// Step is one answer. The zero Step says "ok".
type Step struct {
	Text string
	// Shell is a command for the CLI's own shell tool. Escalate asks to run it outside the sandbox.
	Shell    string
	Escalate bool
	// Tool and Input call any other tool.
	Tool  string
	Input map[string]any
	// Script is JavaScript for Codex, which calls most of its tools from there.
	Script string
	// Namespace is the group that Codex has the tool in.
	Namespace string
	// Status is an HTTP error, with Text as its message.
	Status int
	// LimitedUntil refuses the request, as the API does when a plan's usage limit lasts until then.
	LimitedUntil time.Time
	// Tokens is how full the answer says that the context is. Only Gemini's has it.
	Tokens int
	// After holds the answer back until it is closed.
	After <-chan struct{}
}

// Request is one call from an agent's main loop.
type Request struct {
	// All is every text in it: the instructions and the whole conversation.
	All string
	// News is what follows the model's last answer.
	News string
}

// Server is a model on the loopback interface.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Step
	think    func(Request) Step
	requests []Request
	calls    int
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{think: func(Request) Step { return Step{} }}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script queues the next answers.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Think answers whatever the script does not. Calls to f do not overlap.
func (s *Server) Think(f func(Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.think = f
}

// Requests returns what the model has been sent, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[:len(s.requests):len(s.requests)]
}

// Context is the text of the latest request.
func (s *Server) Context() string {
	if requests := s.Requests(); len(requests) > 0 {
		return requests[len(requests)-1].All
	}
	return ""
}

func (s *Server) next(b body) (step Step, call int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if !b.isMainLoop() {
		if strings.Contains(b.request().News, "<state_snapshot>") { // Gemini CLI asks for a summary
			return Step{Text: fmt.Sprintf("<state_snapshot>summary %d</state_snapshot>", s.calls)}, s.calls
		}
		return Step{Text: `{"title":"Mock title"}`}, s.calls
	}
	request := b.request()
	s.requests = append(s.requests, request)
	if len(s.script) == 0 {
		return s.think(request), s.calls
	}
	step, s.script = s.script[0], s.script[1:]
	return step, s.calls
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var b body
	if err := json.NewDecoder(r.Body).Decode(&b); err != nil {
		http.NotFound(w, r)
		return
	}
	path := r.URL.Path
	if strings.Contains(strings.ToLower(path), "count") {
		writeJSON(w, http.StatusOK, object{"input_tokens": inputTokens, "totalTokens": inputTokens})
		return
	}
	step, call := s.next(b)
	if step.After != nil {
		select {
		case <-step.After:
		case <-r.Context().Done():
			return
		}
	}
	if step.Text == "" && step.Status == 0 {
		step.Text = "ok"
	}
	switch {
	case !step.LimitedUntil.IsZero():
		writeJSON(w, http.StatusTooManyRequests, limitError(w.Header(), path, step.LimitedUntil))
	case step.Status != 0:
		problem := object{"type": "invalid_request_error", "code": step.Status, "message": cmp.Or(step.Text, "mock error")}
		writeJSON(w, step.Status, object{"type": "error", "error": problem})
	case strings.HasSuffix(path, "/messages"):
		stream(w, anthropicEvents(step, b.Model, call))
	case strings.HasSuffix(path, "/responses"):
		stream(w, openAIEvents(step, call))
	case strings.HasSuffix(path, "/chat/completions"):
		stream(w, chatEvents(step, b, call))
		fmt.Fprint(w, "data: [DONE]\n\n")
	case strings.HasSuffix(path, ":generateContent"):
		writeJSON(w, http.StatusOK, geminiAnswer(step))
	default:
		stream(w, []object{geminiAnswer(step)})
	}
}

// Errors in writing mean that the CLI was interrupted.

func writeJSON(w http.ResponseWriter, status int, value object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func stream(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
