//go:build agents && linux

// Package realagents runs Claude Code, Codex and Gemini CLI in panes, against a
// mock model. Start it with run.sh.
package realagents

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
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

// commands start each CLI so that it asks before it changes anything.
var commands = map[string][]string{
	"claude": {"claude", "--permission-mode", "manual"},
	"codex":  {"codex"},
	"gemini": {"gemini", "-m", "gemini-2.5-pro"},
}

// lab is a user who has the three CLIs, all logged in to one mock model.
type lab struct {
	*rig.Rig
	model     *mockmodel.Server
	project   string
	codexHome string
}

func newLab(t *testing.T) *lab {
	t.Helper()
	l := &lab{model: mockmodel.Start(t)}
	var err error
	l.codexHome, err = os.MkdirTemp("/var/tmp", "rt-codex") // Codex keeps its helpers out of /tmp
	rig.Check(t, err)
	t.Cleanup(func() { os.RemoveAll(l.codexHome) })
	l.Rig = rig.Mounted(t)
	l.project = filepath.Join(l.Dir, "project")
	l.Write("project/README", "")
	l.Env = append(l.Env,
		"PATH="+filepath.Join(os.Getenv("RAGTIME_AGENTS"), "node_modules", ".bin")+":"+l.Sh("echo $PATH"), "SHELL=/bin/bash",
		"ANTHROPIC_BASE_URL="+l.model.URL, "ANTHROPIC_API_KEY="+dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"CODEX_HOME="+l.codexHome, "MOCK_KEY="+dummyKey,
		"GOOGLE_GEMINI_BASE_URL="+l.model.URL, "GEMINI_API_KEY="+dummyKey,
	)
	l.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "theme": "dark",
		"customApiKeyResponses": {"approved": [%q]}, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, dummyKey, l.project))
	// The home is under /tmp, which the sandbox would otherwise open whole.
	l.Write(filepath.Join(l.codexHome, "config.toml"), fmt.Sprintf(`model = "gpt-6-sol"
model_provider = "mock"
check_for_update_on_startup = false
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses"}
[projects.%q]
trust_level = "trusted"
[sandbox_workspace_write]
exclude_slash_tmp = true
`, l.model.URL, l.project))
	l.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false}}`)
	l.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER", %q: "TRUST_FOLDER"}`, l.project, l.Home))
	l.Run("setup", "gemini")
	return l
}

// start runs a CLI in a pane of its own name, until it is idle.
func (l *lab) start(cli string, flags ...string) sessions.Pane {
	l.T.Helper()
	l.Run(slices.Concat([]string{"sh", "new", "--name", cli, "--size", "120x40", "--cwd", l.project, "--"}, commands[cli], flags)...)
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

// each runs a test on every CLI.
func each(t *testing.T, test func(t *testing.T, l *lab, cli string)) {
	t.Parallel()
	for _, cli := range []string{"claude", "codex", "gemini"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			test(t, newLab(t), cli)
		})
	}
}
