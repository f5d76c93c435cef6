package harness_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"ragtime/cmd/agents/clis"
	"ragtime/mux/harness"
)

func TestOnlyWithNoMountDoesALaunchAddToolsAndItKeepsTheUsersOwn(t *testing.T) {
	home := t.TempDir()
	if err := os.CopyFS(home, fstest.MapFS{
		".gemini/settings.json": {Data: []byte(`{"policyPaths": ["~/mine"]}`)},
		".codex/config.toml":    {Data: []byte(`sandbox_mode = "read-only"`)},
	}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ command, want, not string }{
		{"claude --mcp-config mine.json", "--mcp-config mine.json --mcp-config ", ""},
		{"codex", `approval_mode="writes"`, ""},
		{"codex -s workspace-write", `approval_mode="approve"`, "writes"},
		{"gemini", "ragtime.toml --policy=~/mine", ""},
		{"gemini --policy other", "other --policy=", "mine"},
	} {
		argv := strings.Fields(c.command)
		launch := func(noMount bool) string {
			getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
			start, err := clis.Builtin().ByCommand(argv).Launch(harness.Launch{
				User: harness.User{RT: "/bin/rt", Getenv: getenv}, Args: argv[1:], Cwd: home, Dir: home, NoMount: noMount,
			})
			if err != nil {
				t.Fatal(err)
			}
			return strings.Join(start.Args, " ")
		}
		if got := launch(true); !strings.Contains(got, c.want) || c.not != "" && strings.Contains(got, c.not) {
			t.Errorf("%s, with no mount: %s", c.command, got)
		}
		if got := launch(false); strings.Contains(got, "ragtime") || strings.Contains(got, "rt tool") {
			t.Errorf("%s, with a mount: %s", c.command, got)
		}
	}
}
