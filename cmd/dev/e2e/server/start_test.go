// Package server tests the server's life: starting, stopping, crashing, and who may reach it.
package server

import (
	"encoding/json"
	"net"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { rig.Scripts(t, "testdata") }

func TestTenStartsAtOnceMakeOneServer(t *testing.T) {
	r := rig.New(t)
	var starts sync.WaitGroup
	results := make([]rig.Result, 10)
	for i := range results {
		starts.Go(func() { results[i] = r.Try("start") })
	}
	starts.Wait()
	for _, result := range results {
		if result != results[0] || result.Code != 0 {
			t.Errorf("got %+v beside %+v", result, results[0])
		}
	}
	if started := r.Sh(`grep -c msg=started "$RAGTIME_HOME/logs/server.log"`); started != "1" {
		t.Errorf("%s servers started", started)
	}
}

// Every command and every hook pays for what a package does as the program starts.
func TestNoPackageDoesMuchBeforeMain(t *testing.T) {
	trace := rig.New(t).Sh("GODEBUG=inittrace=1 rt version 2>&1")
	packages := regexp.MustCompile(`init (ragtime/\S+) .* (\d+) bytes`).FindAllStringSubmatch(trace, -1)
	if packages == nil {
		t.Fatalf("no package is in the trace:\n%s", trace)
	}
	for _, p := range packages {
		if bytes, _ := strconv.Atoi(p[2]); bytes > 128<<10 {
			t.Errorf("%s allocates %d bytes: leave that until it is needed", p[1], bytes)
		}
	}
}

func TestAnotherProtocolIsExplainedAndCostsNoPane(t *testing.T) {
	r := rig.New(t)
	r.Run("sh", "new", "--name", "kept", "--", "cat")
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(r.Home, "ragtime.sock")})
	rig.Check(t, err)
	conn := &wire.Conn{UnixConn: socket}
	defer conn.Close()
	rig.Check(t, conn.SendJSON(wire.Hello, wire.Request{Version: wire.Version + 1}))
	frame, err := conn.Receive()
	rig.Check(t, err)
	var result wire.Result
	rig.Check(t, json.Unmarshal(frame.Payload, &result))
	if result.Code != 1 || !strings.Contains(result.Message, "rt restart") {
		t.Errorf("got %+v", result)
	}
	r.Run("sh", "send", "kept", "still here")
	r.Run("sh", "wait", "kept", "--text", "still here")
}

func TestAFrozenClientHoldsUpNothing(t *testing.T) {
	r := rig.New(t)
	r.Run("sh", "new", "--name", "loud", "--", "sh", "-c", "read go; seq 300000; echo finished; cat")
	terminal := r.Terminal(200, 50, "rt")
	terminal.Wait("loud")
	tmux := terminal.PID()
	rig.Check(t, syscall.Kill(tmux, syscall.SIGSTOP))
	defer func() { rig.Check(t, syscall.Kill(tmux, syscall.SIGCONT)) }()
	r.Run("sh", "send", "loud", "", "--enter")
	r.Run("sh", "wait", "loud", "--text", "finished")
	r.Run("task", "add", "Made meanwhile")
	r.Run("stop")
}

func TestWithoutFUSETheRestWorksAndSaysWhatToInstall(t *testing.T) {
	r := rig.New(t)
	if started := r.StartWithoutFUSE(); started.Code != 0 {
		t.Fatal(started.Stderr)
	}
	r.Fails(1, "fuse3|macfuse", "mount")
	r.Run("task", "add", "Unmounted", "--id", "one")
	terminal := r.Terminal(120, 30, "rt")
	terminal.Wait(`(?s)Unmounted.*(fuse3|macfuse)`)
	terminal.Type("echo $((6*7))\r")
	terminal.Wait(`\b42\b`)
	for range 2 { // once it has been read, it is only in the list
		terminal.Keys("C-b", "P")
		terminal.Wait(`(?s)Problems.*(fuse3|macfuse)`)
		terminal.Keys("q")
		terminal.WaitGone(`Problems|fuse3|macfuse`)
	}
	if got := r.Try("doctor"); got.Code != 1 || !regexp.MustCompile(`FAILED +FUSE .*(fuse3|macfuse)`).MatchString(got.Stdout) {
		t.Errorf("doctor: %+v", got)
	}
}
