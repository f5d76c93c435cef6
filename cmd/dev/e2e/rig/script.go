package rig

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ragtime/cmd/dev/e2e/need"
)

// Scripts runs each testscript file in dir as a parallel test with a rig of its own, whose HOME is $WORK.
// Beside testscript's commands, it has:
//
//	need PROGRAM...             skip without these; `fuse` is FUSE, and `shared` also sets $SHARED
//	until PATTERN PROGRAM ARG...  run the program until what it prints matches
//	sh SCRIPT                   exec sh -ec SCRIPT
func Scripts(t *testing.T, dir string) {
	testscript.RunT(scriptT{t}, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			r := New(env.T().(scriptT).T)
			env.Vars = append(append(env.Vars, r.Env...), "HOME="+env.WorkDir)
			env.Values[scriptT{}] = r
			env.Defer(func() { r.Try("stop") }) // before $WORK is removed under the panes
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"need": scriptNeed, "until": scriptUntil, "sh": scriptSh},
	})
}

// scriptT lets a script's commands reach its own *testing.T.
type scriptT struct{ *testing.T }

func (t scriptT) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(scriptT{t}) })
}

func (scriptT) Verbose() bool { return false }

func scriptNeed(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(scriptT{}).(*Rig).T
	for _, what := range args {
		switch what {
		case "fuse":
			need.FUSE(t)
		case "shared":
			ts.Setenv("SHARED", need.Shared(t))
		default:
			need.Programs(t, what)
		}
	}
}

func scriptUntil(ts *testscript.TestScript, negated bool, args []string) {
	re, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	if !await(func() bool {
		_ = ts.Exec(args[1], args[2:]...)
		return re.MatchString(ts.ReadFile("stdout")+ts.ReadFile("stderr")) != negated
	}) {
		ts.Fatalf("waited in vain")
	}
}

func scriptSh(ts *testscript.TestScript, negated bool, args []string) {
	if err := ts.Exec("sh", "-ec", strings.Join(args, " ")); (err != nil) != negated {
		ts.Fatalf("unexpected outcome: %v", err)
	}
}
