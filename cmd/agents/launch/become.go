package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/home"
	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/term/proc"
)

// Plan is the server's word to an agent that is starting.
type Plan struct {
	CLI  *harness.Harness
	Argv []string // as asked, or resuming what the environment names
	Dir  string   // for the files of this launch
	// WorktreeOf is the project, if it starts in a worktree that Ragtime has made of that.
	WorktreeOf string
	// Mounted is false if the agent is to reach the tree without files. It then has no grants.
	Mounted bool
	app.Grants
}

func (p *Plan) givesTools() bool { return !p.Mounted || p.CLI.NoMount.Always }

// MakePlan notes that the caller becomes its pane's agent. It is nil if it does not.
func MakePlan(a *app.App, caller agent.Peer, argv, variables []string, cwd string) *Plan {
	kind, env := a.Agents.Harnesses().ByCommand(argv), parseEnvironment(variables)
	if kind == nil {
		return nil
	}
	wrapper := typedWrapper(env, caller.PID, argv)
	if conversation, ok := strings.CutPrefix(env[harness.ResumeVariable], kind.Name+":"); ok {
		if resumed := kind.Resume(argv, conversation); resumed != nil {
			argv = resumed
		}
	}
	session, ok := a.Agents.Launching(caller, kind.WithProfile(argv, env.get), wrapper, cwd)
	if !ok {
		return nil
	}
	plan := &Plan{CLI: kind, Argv: argv, Dir: filepath.Join(a.Home.Logs(), session.ShellID), Mounted: a.Mount.Status().Mounted}
	if plan.Mounted {
		plan.Grants = a.Grants().Under(a.Home.Mount())
	}
	if session.Worktree != "" {
		plan.WorktreeOf = session.Project
	}
	var tools agent.Access
	if kind.NoMount.MCP && plan.givesTools() {
		tools = agent.ByMCP
	} else if kind.NoMount.Always {
		tools = agent.ByCommand
	}
	a.Agents.SetTools(session.ShellID, tools)
	return plan
}

// typedWrapper returns the command that a shell was given, if that is an alias, a
// function or a script that has led to argv, and can be typed again to the same effect.
func typedWrapper(env environment, pid int, argv []string) []string {
	shell, line, _ := strings.Cut(env[typedVariable], " ")
	group, _ := syscall.Getpgid(pid)
	if job, err := proc.Find(group); err != nil || strconv.Itoa(job.Parent) != shell {
		return nil // it was typed in another shell, which that one started
	}
	if strings.ContainsAny(line, "\\#^%\n\t") { // shells disagree on how to quote these
		return nil
	}
	line = regexp.MustCompile(`^cd [^;&|]+(&&|;) *`).ReplaceAllString(line, "") // the pane keeps its directory
	if rest, ok := strings.CutPrefix(line, "~/"); ok {
		line = shellquote.Join(env["HOME"]) + "/" + rest
	}
	words := slices.DeleteFunc(harness.LiteralWords(line), func(word string) bool { return strings.HasPrefix(word, harness.ResumeVariable+"=") })
	// A variable that is set on the line may be a secret, which must not be stored.
	if prefix, _ := harness.CutEnv(words); len(words) == 0 || len(prefix) > 1 || strings.Contains(words[0], "=") ||
		words[0] == "exec" || slices.Equal(words, argv) {
		return nil
	}
	return words
}

// Become runs in the pane, and so reads the user's settings as the CLI will. It returns only if the
// CLI cannot be run, with the exit status that a shell would give. Whatever else goes wrong, the user gets the CLI.
func Become(ctx context.Context, server home.Home, argv []string, cwd string, stderr io.Writer) (status int, err error) {
	program, err := LookPath(argv[0], os.Getenv("PATH"))
	if err != nil {
		return 127, err
	}
	// With the shims gone, a wrapper that looks for the next program of its name does not come back here.
	env := parseEnvironment(os.Environ())
	env.restore()
	env[launchedVariable] = "1"
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	plan, err := askPlan(ctx, server, argv)
	if dir := os.Getenv(harness.DirVariable); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return 126, fmt.Errorf("cannot resume in the worktree that %s made: %w", argv[0], err)
		}
		cwd, env["PWD"] = dir, dir
	}
	if plan != nil {
		argv = carryOut(ctx, server, plan, env, cwd, stderr)
	} else if err != nil && !errors.Is(err, client.ErrNoServer) {
		fmt.Fprintf(stderr, "rt: starting %s without hooks: %v\n", argv[0], err)
	}
	err = syscall.Exec(program, argv, env.list())
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, argv[1:]...), env.list())
	}
	return 126, fmt.Errorf("cannot run %q: %w", program, err)
}

func askPlan(ctx context.Context, server home.Home, argv []string) (*Plan, error) {
	var out bytes.Buffer
	request := client.Request{Words: append([]string{"launch-plan", "--"}, argv...), Stdout: &out, Env: os.Environ()}
	if err := client.Run(ctx, server, request); err != nil {
		return nil, err
	}
	return readPlan(out.Bytes())
}

// readPlan gives nil if the server has no plan for the caller.
func readPlan(answer []byte) (plan *Plan, err error) {
	if json.Unmarshal(answer, &plan) != nil || plan != nil && (plan.CLI == nil || len(plan.Argv) == 0) {
		return nil, errors.New("the running server is another version of rt; run `rt restart`")
	}
	return plan, nil
}

// carryOut returns the command to run, and sets its variables in env.
func carryOut(ctx context.Context, server home.Home, plan *Plan, env environment, cwd string, stderr io.Writer) []string {
	start, err := plan.CLI.Launch(harness.Launch{
		User: harness.User{RT: server.Program(), Tree: server.Mount(), Getenv: env.get},
		Args: plan.Argv[1:], Cwd: cwd, WorktreeOf: plan.WorktreeOf, Dir: plan.Dir,
		Readable: plan.Readable, Writable: plan.Writable, NoMount: plan.givesTools(),
	})
	if err != nil {
		start = harness.Start{Args: plan.Argv[1:], NoHooks: err.Error()}
	}
	for name, value := range start.Env {
		env.override(name, value)
	}
	if start.NoHooks != "" {
		text := plan.CLI.NoHooks(start.NoHooks)
		fmt.Fprintln(stderr, "rt:", text)
		_ = client.Run(ctx, server, client.Request{Words: []string{"launch-warn", "--", text}, Env: []string{}}) // the pane shows it anyway
	}
	return append([]string{plan.Argv[0]}, start.Args...)
}
