//go:build agents && linux

// Package realagents runs the built-in agent CLIs in panes, against a
// mock model. Start it with run.sh.
package realagents

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

func TestMain(m *testing.M) {
	if err := goOffline(); err != nil {
		log.Fatal(err)
	}
	rig.Main(m)
}

// goOffline refuses to run a CLI anywhere but in run.sh's empty network, whose loopback it brings up.
func goOffline() error {
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	isUp := func(link net.Interface) bool { return link.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }
	if os.Getenv("RAGTIME_AGENTS") == "" || slices.ContainsFunc(links, isUp) {
		return errors.New("run these tests with `make test-agents`, which installs the CLIs and takes the network away")
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

const dummyKey = "dummy-key-0123456789"

// lab is a user who has every CLI, all logged in to one mock model.
type lab struct {
	*rig.Rig
	model     *mockmodel.Server
	project   string
	codexHome string
}

// busyLabs bounds how many tests work at once, since a CLI takes a core to start. One that only waits leaves its place.
var busyLabs = make(chan struct{}, runtime.GOMAXPROCS(0))

// goFirst counts the trials that have yet to start. They wait out a usage limit, and the other tests are to fill that time.
var goFirst sync.WaitGroup

func takePlace(t *testing.T) {
	busyLabs <- struct{}{}
	t.Cleanup(func() { <-busyLabs })
}

func newLab(t *testing.T) *lab {
	t.Helper()
	goFirst.Wait()
	takePlace(t)
	return furnish(t)
}

func furnish(t *testing.T) *lab {
	t.Helper()
	l := &lab{model: mockmodel.Start(t)}
	var err error
	l.codexHome, err = os.MkdirTemp("/var/tmp", "rt-codex") // Codex keeps its helpers out of /tmp
	rig.Check(t, err)
	t.Cleanup(func() { os.RemoveAll(l.codexHome) })
	l.Rig = rig.Mounted(t)
	l.project = filepath.Join(l.Dir, "project")
	l.Write("project/README", "")
	l.Env = append(l.Env, "PATH="+installed()+":"+l.Sh("echo $PATH"), "SHELL=/bin/bash")
	l.logIn()
	l.Run("setup", "gemini")
	return l
}

func installed() string { return filepath.Join(os.Getenv("RAGTIME_AGENTS"), "node_modules", ".bin") }

// await is for a wait of minutes, in which nothing runs.
func (l *lab) await(patience time.Duration, happened <-chan struct{}) bool {
	<-busyLabs
	defer func() { busyLabs <- struct{}{} }()
	select {
	case <-happened:
		return true
	case <-time.After(patience):
		return false
	}
}

// start runs a CLI in a pane of its own name, until it is idle.
func (l *lab) start(cli string, flags ...string) sessions.Pane {
	l.T.Helper()
	l.Run(slices.Concat([]string{"sh", "new", "--name", cli, "--size", "120x40", "--cwd", l.project, "--"}, command(cli), flags)...)
	return l.ready(cli)
}

// ready waits until a session is idle. Like a user, it agrees to Codex's hooks when asked.
func (l *lab) ready(name string) sessions.Pane {
	l.T.Helper()
	p := sessions.Of(l.Rig, name)
	p.Until("it is idle", func() bool {
		if screen := p.Screen(); strings.Contains(screen, "› 1. Review hooks") {
			p.Keys("2")
		} else if strings.Contains(screen, "› 2. Trust all") {
			p.Keys("\r")
		}
		return p.Status().State == "idle"
	})
	return p
}

// receives waits until the text is in the model's context, and requires it to be there once.
func (l *lab) receives(p sessions.Pane, text string) {
	l.T.Helper()
	p.Until(fmt.Sprintf("the model has %.80q", text), func() bool { return strings.Contains(l.model.Context(), text) })
	if n := strings.Count(l.model.Context(), text); n != 1 {
		l.T.Fatalf("the model has %.80q %d times", text, n)
	}
}

// busy starts a turn that lasts until the result is called, and then goes on with the steps.
func (l *lab) busy(p sessions.Pane, steps ...mockmodel.Step) (finish func()) {
	l.T.Helper()
	gate, before := make(chan struct{}), len(l.model.Requests())
	steps[0].After = gate
	l.model.Script(steps...)
	p.Submit("get busy")
	p.Until("the model is asked", func() bool { return len(l.model.Requests()) > before })
	p.Is(agent.Working)
	return func() { close(gate) }
}

// press types in a dialog once it has stood for as long as rt answer gives it, since CLIs drop keys that come sooner.
func press(p sessions.Pane, keys string) {
	p.Until("its dialog takes keys", func() bool {
		s := p.Status()
		return s.State == agent.NeedsYou && time.Since(s.Since) > time.Second
	})
	p.Keys(keys)
}

// sendAsPeer sends from a session, which a CLI may be woken for. The human's mail is typed.
func (l *lab) sendAsPeer(to, text string) {
	l.T.Helper()
	sessions.Of(l.Rig, l.Run("sh", "new", "--", "rt", "send", to, text)).Is(agent.Exited)
}

func (l *lab) has(text string) bool { return strings.Contains(l.model.Context(), text) }

func (l *lab) made(file string) bool {
	_, err := os.Stat(filepath.Join(l.project, file))
	return err == nil
}

func numberedLines(bytes int) string {
	var text strings.Builder
	for i := 0; text.Len() < bytes; i++ {
		fmt.Fprintf(&text, "line %d of %d, with ünïcödé & <tags> & \"quotes\".\n", i, bytes)
	}
	return strings.TrimSpace(text.String())
}
