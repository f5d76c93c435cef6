package tmux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/mux"
)

// version is the tmux whose command line this is. Programs compare it.
const version = "3.3a"

// run is a command line being carried out.
type run struct {
	Command
	call   *command.Call
	socket string
	// here is the pane that a command with no target means, once an earlier one has chosen it.
	here *mux.Pane
	// attachTo is shown when all the commands are done, since to attach is to wait for a detach.
	attachTo *mux.Pane
}

// Run carries out the commands in order, up to the first that fails.
func (l *Line) Run(call *command.Call) error {
	if l.version {
		call.Printf("tmux %s\n", version)
		return nil
	}
	r := &run{call: call, socket: l.socket}
	for _, r.Command = range l.Commands {
		carryOut := r.verb.run
		if carryOut == nil {
			carryOut = func(r *run) error { return r.asCaller(strings.Fields(r.verb.same)...) }
		}
		if err := carryOut(r); err != nil {
			code, message := command.Outcome(err)
			if message != "" { // or else it is a popup's own status
				code = 1
			}
			return &command.Exit{Code: code, Message: message}
		}
	}
	if r.attachTo == nil {
		return nil
	}
	at, _ := r.placeOf(r.attachTo)
	if here, open := r.placeOf(r.here); open && here.session.workspace == at.session.workspace {
		at = here
	}
	return r.asCaller("sh", "attach", at.pane.ID())
}

// asCaller runs a command of the table as if the caller had.
func (r *run) asCaller(words ...string) error { return runIn(r.call, words) }

// output runs a command of the table as a script would, so that it asks nothing and moves no focus.
func (r *run) output(words ...string) (string, error) {
	var out strings.Builder
	call := *r.call
	call.Client, call.Stdout = nil, &out
	err := runIn(&call, words)
	return strings.TrimSpace(out.String()), err
}

// on is output for a command that acts on a pane and prints nothing. The first two words are its name.
func (r *run) on(p *mux.Pane, words ...string) error {
	_, err := r.output(slices.Insert(slices.Clone(words), 2, "--pane", p.ID())...)
	return err
}

func runIn(call *command.Call, words []string) error {
	invocation, err := call.Commands.Parse(words)
	if err != nil {
		return err
	}
	if invocation.Where == command.UI && call.Client == nil {
		return fmt.Errorf("%s works only from a key or the palette", invocation.Name)
	}
	return invocation.Run(call)
}

// does is a command that is one of the table's, on the target.
func does(words ...string) func(*run, place) error {
	return func(r *run, at place) error { return r.on(at.pane, words...) }
}

// spawn runs a command of the table that starts a pane, with the directory, the variables and the command that
// were given. at is where the formats are expanded.
func (r *run) spawn(at place, words ...string) (*mux.Pane, error) {
	dir, err := at.expand(r.Flag('c'))
	if err != nil {
		return nil, err
	}
	if dir != "" || r.verb.name != "respawn-pane" {
		words = append(words, "--cwd", cmp.Or(dir, r.call.Caller.Cwd))
	}
	name, err := r.output(slices.Concat(words, []string{"--close"}, r.program())...)
	if err != nil {
		return nil, err
	}
	return r.call.App.Pane(name)
}

// program is the end of a command line that starts a pane. As in tmux, a single word is for the shell.
func (r *run) program() (words []string) {
	for _, variable := range r.flags['e'] {
		words = append(words, "--env", variable)
	}
	if words = append(words, "--"); len(r.Args) == 1 && r.Args[0] != "" {
		return append(words, cmp.Or(r.call.Caller.Getenv("SHELL"), "/bin/sh"), "-c", r.Args[0])
	} else if len(r.Args) > 1 {
		return append(words, r.Args...)
	}
	return words
}

// arrive finishes a command that made or moved a pane: it selects it unless -d was given, and prints it for -P.
func (r *run) arrive(p *mux.Pane) error {
	if !r.Has('d') {
		// Both fail only if the pane's command has ended already, which is no failure of this one.
		_ = r.on(p, "pane", "focus", "this")
		_ = r.selectWindowOf(p)
	}
	return r.report(p)
}

func (r *run) report(p *mux.Pane) error {
	if !r.Has('P') {
		return nil
	}
	at, _ := r.placeOf(p)
	return r.print(at, "#{session_name}:#{window_index}.#{pane_index}")
}

// selectWindowOf lets no script take the user out of the session that they are in.
func (r *run) selectWindowOf(p *mux.Pane) error {
	r.here = p
	return r.asCaller("window", "select", "--pane", p.ID(), "this")
}

// print writes a line in the format of -F, or else in this one, unless the filter of -f says not to.
func (r *run) print(at place, format string) error {
	if filter := r.Flag('f'); filter != "" {
		if verdict, err := at.expand(filter); !isTrue(verdict) {
			return err
		}
	}
	if r.Has('F') {
		format = r.Flag('F')
	}
	text, err := at.expand(format)
	if err == nil {
		r.call.Printf("%s\n", text)
	}
	return err
}

// first is the value of the first flag of letters that was given, where values has one for each.
func (r *run) first(letters string, values ...string) string {
	for i := range len(letters) {
		if r.Has(letters[i]) {
			return values[i]
		}
	}
	return ""
}
