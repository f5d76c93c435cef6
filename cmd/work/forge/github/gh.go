// Package github fills forge.Forge by running gh, which has the user's logins and knows enterprise hosts.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ragtime/cmd/agents/launch"
	"ragtime/cmd/work/forge"
	"ragtime/term"
)

// patience bounds one run of gh. GitHub itself gives up on a query after ten seconds.
const patience = time.Minute

// GitHub is one repository.
type GitHub struct {
	repo address
	env  func() []string

	mu    sync.Mutex
	usage forge.Usage

	// These are as Find last saw them.
	id          string
	heads       map[string]headRepo // by git URL
	mergeMethod string
}

// Dial is a forge.Dial. It asks GitHub nothing.
func Dial(ctx context.Context, url string, env func() []string) (forge.Forge, error) {
	repo, err := addressOf(ctx, url, env())
	if err != nil {
		return nil, err
	}
	return &GitHub{repo: repo, env: env, heads: map[string]headRepo{}}, nil
}

// Usage is part of forge.Forge. It counts GraphQL's points: REST has a quota of its own, and is asked only about news.
func (g *GitHub) Usage() forge.Usage {
	g.mu.Lock()
	defer g.mu.Unlock()
	used := g.usage
	g.usage.Spent = 0
	return used
}

// lasting is an error that matches forge.ErrLasting.
type lasting string

func (e lasting) Error() string      { return string(e) }
func (lasting) Is(target error) bool { return target == forge.ErrLasting }

const (
	errNoGh    = lasting("a pull request needs GitHub's gh: install it, and run `gh auth login`")
	errNoQuota = lasting("your quota for GitHub's API is spent. Ragtime goes on when it is renewed, within an hour")
)

// run runs a program of the user's where it cannot stop to ask, and returns what it said on failing.
func run(ctx context.Context, env []string, stdin []byte, stdout io.Writer, argv ...string) (said string, err error) {
	var path string
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	program, err := launch.LookPath(argv[0], path)
	if err != nil {
		return "", exec.ErrNotFound
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("there was no answer in %v", patience))
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = "/", env, bytes.NewReader(stdin), stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	if err = cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return strings.TrimSpace(stderr.String()), cmp.Or(context.Cause(ctx), err)
	}
	return "", nil
}

// plainly overrules the variables that would have gh print more than the answer.
var plainly = []string{
	"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_NO_EXTENSION_UPDATE_NOTIFIER=1",
	"NO_COLOR=1", "CLICOLOR_FORCE=", "GH_FORCE_TTY=", "GH_DEBUG=0",
}

// api runs `gh api`.
func (g *GitHub) api(ctx context.Context, stdin []byte, stdout io.Writer, args ...string) error {
	said, err := run(ctx, slices.Concat(g.env(), plainly), stdin, stdout, slices.Concat([]string{"gh", "api", "--hostname", g.repo.host}, args)...)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errNoGh
	case strings.Contains(said, "gh auth login") || strings.Contains(said, "HTTP 401") || strings.Contains(said, "GH_TOKEN"):
		return lasting(fmt.Sprintf("gh is not logged in to %s: run `gh auth login`%s", g.repo.host, g.repo.otherForges()))
	case strings.Contains(said, "rate limit"):
		return errNoQuota
	}
	return fmt.Errorf("gh failed: %s%s", term.Summary(cmp.Or(strings.TrimPrefix(said, "gh: "), err.Error())), g.repo.otherForges())
}

// isStatus reports whether gh failed with one of these HTTP statuses.
func isStatus(err error, statuses ...int) bool {
	return err != nil && slices.ContainsFunc(statuses, func(s int) bool { return strings.Contains(err.Error(), fmt.Sprint("HTTP ", s)) })
}

// problem is one of the `errors` of an answer. The rest of that answer holds.
type problem struct {
	Type, Message string
	Path          []json.RawMessage
}

func (p problem) Error() string { return "GitHub said: " + term.Summary(p.Message) }

// variables are those of a query.
type variables map[string]any

// ask makes a GraphQL request, and decodes its `data`.
func (g *GitHub) ask(ctx context.Context, query string, with variables, data any) ([]problem, error) {
	request, err := json.Marshal(map[string]any{"query": query, "variables": with})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	failed := g.api(ctx, request, &out, "graphql", "--input", "-")
	var answer struct {
		Data   json.RawMessage
		Errors []problem
	}
	var price struct{ RateLimit struct{ Cost, Limit int } }
	switch err := json.Unmarshal(out.Bytes(), &answer); {
	case errors.Is(failed, forge.ErrLasting):
		return nil, failed
	case err != nil || failed != nil && len(answer.Errors) == 0:
		return nil, cmp.Or(failed, odd(err))
	case len(answer.Errors) > 0 && (answer.Data == nil || string(answer.Data) == "null"):
		return nil, answer.Errors[0]
	}
	if err := cmp.Or(json.Unmarshal(answer.Data, &price), json.Unmarshal(answer.Data, data)); err != nil {
		return nil, odd(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.usage.Spent += max(price.RateLimit.Cost, 1) // a mutation cannot ask
	g.usage.PerHour = cmp.Or(price.RateLimit.Limit, g.usage.PerHour)
	return answer.Errors, nil
}

// askWhole is ask for an answer that is of no use unless it is whole.
func (g *GitHub) askWhole(ctx context.Context, query string, with variables, data any) error {
	problems, err := g.ask(ctx, query, with, data)
	if len(problems) > 0 {
		return problems[0]
	}
	return err
}

func odd(cause error) error { return fmt.Errorf("GitHub's answer could not be read: %w", cause) }

// page is a connection.
type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// askEach asks the same of several pull requests, in batches. selection gives the fields to ask of one.
// It leaves out, and reports, each one of which a part is missing.
func askEach[T any](ctx context.Context, g *GitHub, name string, numbers []int, batch int, selection func(int) string, fragments string) (map[int]T, error) {
	all := map[int]T{}
	var unread error
	for some := range slices.Chunk(numbers, batch) {
		var fields strings.Builder
		for _, n := range some {
			fmt.Fprintf(&fields, "pr%d: pullRequest(number: %[1]d) { %s }\n", n, selection(n))
		}
		query := fmt.Sprintf("query %s($owner: String!, $name: String!) { rateLimit { cost limit } repository(owner: $owner, name: $name) {\n%s} }\n%s", name, &fields, fragments)
		var data struct{ Repository map[string]*T }
		problems, err := g.ask(ctx, query, g.repo.variables(), &data)
		if err != nil {
			return all, err
		}
		for _, n := range some {
			alias := fmt.Sprint("pr", n)
			about := slices.IndexFunc(problems, func(p problem) bool { return len(p.Path) < 2 || string(p.Path[1]) == `"`+alias+`"` })
			switch pr := data.Repository[alias]; {
			case about >= 0:
				unread = cmp.Or(unread, error(problems[about]))
			case pr == nil:
				unread = cmp.Or(unread, odd(fmt.Errorf("#%d is not in it", n)))
			default:
				all[n] = *pr
			}
		}
	}
	return all, unread
}
