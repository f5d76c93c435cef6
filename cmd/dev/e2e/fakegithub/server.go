// Package fakegithub is a GitHub for the real gh and the real git, with one repository, acme/shop, and its forks.
//
// gh reaches it through a Unix socket, and git through a stand-in for ssh, so nothing leaves the machine. The user is "me".
// It knows only the fields that Ragtime asks for, and charges points by GitHub's published formula.
package fakegithub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// URL is the repository's remote.
	URL = "git@github.com:acme/shop.git"
	// Token is the user's.
	Token = "dummy"
	// Roomy is a Quota so large that Ragtime, which paces itself by it, asks several times a second.
	Roomy = 200_000

	owner, me = "acme", "me"
)

// Settings are the repository's and the user's.
type Settings struct {
	Quota       int      // points an hour
	Writers     []string // who can push
	Required    []string // checks, by branch protection
	Ruleset     []string // checks, by a ruleset
	Approvals   int
	NoAutoMerge bool
	Template    string
}

// Request is one that gh has made.
type Request struct {
	At        time.Time
	Name      string // a GraphQL operation's, or a REST path
	Query     string
	Variables map[string]any
	Points    int
}

// Fault spoils the requests whose Name matches a pattern.
type Fault struct {
	Match  string
	Times  int // or, with 0, until Mend
	Status int
	Body   string
	After  bool // the work is done, and only the answer is spoilt
}

// The usual faults.
var (
	BadGateway = Fault{Status: http.StatusBadGateway, Body: `{"message": "Bad Gateway"}`}
	NoQuota    = Fault{Status: http.StatusOK, Body: `{"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}]}`}
	NoLogin    = Fault{Status: http.StatusUnauthorized, Body: `{"message": "Bad credentials"}`}
)

// Server is the fake. Its methods are safe for concurrent use, and panic if git fails.
type Server struct {
	dir      string
	listener net.Listener

	mu       sync.Mutex
	settings Settings
	pulls    []*pull
	checks   []*Check
	serial   int64
	merges   map[[2]string]string // the tree that a base and a head make, or "" if they conflict
	requests []Request
	fault    *Fault
}

// Start makes an empty repository in dir, which is short enough for a socket's path, and serves it.
func Start(dir string) (*Server, error) {
	s := &Server{dir: dir, serial: 30e9, merges: map[[2]string]string{}, settings: Settings{Quota: 5000, Writers: []string{me, "writer"}}}
	err := errors.Join(
		s.write("bin/ssh", `#!/bin/sh
[ "$1" != -G ] || { echo hostname github.com; exit; }
for last; do :; done
cd '`+dir+`' && exec sh -c "git ${last#git-}"
`),
		s.write("gh/config.yml", "version: 1\nhttp_unix_socket: "+filepath.Join(dir, "socket")+"\n"))
	if err == nil {
		s.listener, err = net.Listen("unix", filepath.Join(dir, "socket"))
	}
	if err != nil {
		return nil, err
	}
	s.Fork(owner)
	go http.Serve(s.listener, s) //nolint:errcheck // it ends with the listener
	return s, nil
}

func (s *Server) write(name, text string) error {
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Written by a child: one that this process forks meanwhile would hold the file open, and it could not be run.
	write := exec.Command("sh", "-c", `cat >"$0" && chmod 700 "$0"`, path)
	write.Stdin = strings.NewReader(text)
	return write.Run()
}

// Close stops it.
func (s *Server) Close() { s.listener.Close() }

// Env returns env with what leads gh and git here.
func (s *Server) Env(env []string) []string {
	path := ""
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	return append(slices.Clone(env), "PATH="+filepath.Join(s.dir, "bin")+":"+path, "GH_CONFIG_DIR="+filepath.Join(s.dir, "gh"), "GH_TOKEN="+Token, "GH_TELEMETRY=0")
}

// Dir is the bare repository of an owner's shop.
func (s *Server) Dir(of string) string { return filepath.Join(s.dir, of, "shop.git") }

// Fork makes an empty repository for another owner, and returns its remote.
func (s *Server) Fork(of string) string {
	if out, err := exec.Command("git", "init", "-q", "--bare", "-b", "main", s.Dir(of)).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("git init: %v: %s", err, out))
	}
	return "git@github.com:" + of + "/shop.git"
}

// Protect has main refuse every push from now on.
func (s *Server) Protect() error {
	return s.write(owner+"/shop.git/hooks/update", `#!/bin/sh
[ "$1" != refs/heads/main ] || { echo 'error: GH006: Protected branch update failed for refs/heads/main.'; exit 1; }
`)
}

// Set changes the settings.
func (s *Server) Set(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
}

// Fail replaces the fault in force.
func (s *Server) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = &f
}

// Mend ends it.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = nil
}

// Requests returns all that have been made.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

var operation = regexp.MustCompile(`^(?:query|mutation) (\w+)`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked graphQL
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil && !errors.Is(err, io.EOF) {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	request := Request{At: time.Now(), Name: r.URL.Path, Query: asked.Query, Variables: asked.Variables}
	if name := operation.FindStringSubmatch(asked.Query); name != nil {
		request.Name = name[1]
	}
	fault := s.faultFor(request.Name)
	if !strings.HasSuffix(r.Header.Get("Authorization"), " "+Token) {
		fault = &NoLogin
	}
	status, body := http.StatusOK, ""
	if fault == nil || fault.After {
		s.notice()
		if r.URL.Path == "/graphql" {
			body, request.Points = s.answer(asked)
		} else {
			status, body = s.rest(r.URL.Path)
		}
	}
	if fault != nil {
		status, body = fault.Status, fault.Body
	}
	s.requests = append(s.requests, request)
	if w.Header().Set("Content-Type", "text/plain"); strings.HasPrefix(body, "{") {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // gh may have been ended
}

func (s *Server) faultFor(name string) *Fault {
	f := s.fault
	if f == nil || !regexp.MustCompile(f.Match).MatchString(name) {
		return nil
	}
	if f.Times--; f.Times == 0 {
		s.fault = nil
	}
	return f
}

var restPath = regexp.MustCompile(`^/repos/acme/shop/(?:collaborators/([^/]+)/permission|actions/jobs/(\d+)/logs)$`)

func (s *Server) rest(path string) (status int, body string) {
	parts := restPath.FindStringSubmatch(path)
	switch {
	case parts == nil:
	case parts[1] != "" && !s.writes(me):
		return http.StatusForbidden, `{"message": "Must have push access to view collaborator permission."}`
	case parts[1] != "":
		return http.StatusOK, fmt.Sprintf(`{"permission": %q}`, map[bool]string{true: "write", false: "read"}[s.writes(parts[1])])
	default:
		for _, c := range s.checks {
			if fmt.Sprint(c.id) == parts[2] && c.Conclusion != "" && c.Log != "" {
				return http.StatusOK, "\ufeff" + regexp.MustCompile(`(?m)^`).ReplaceAllString(c.Log, "2026-01-02T03:04:05.0000000Z ")
			}
		}
	}
	return http.StatusNotFound, `{"message": "Not Found"}`
}

func (s *Server) writes(login string) bool { return slices.Contains(s.settings.Writers, login) }

// try runs git in an owner's repository.
func (s *Server) try(of, stdin string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-C", s.Dir(cmp.Or(of, owner)), "-c", "user.name=Colleague", "-c", "user.email=colleague@example.invalid"}, args...)...)
	var stderr strings.Builder
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir}
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %q: %w: %s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// Git runs git in acme/shop.
func (s *Server) Git(args ...string) string { return must(s.try(owner, "", args...)) }

func must(out string, err error) string {
	if err != nil {
		panic(err)
	}
	return out
}
