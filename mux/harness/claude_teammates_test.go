package harness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/agents/clis"
	. "ragtime/mux/harness"
)

func TestOnlyTheCallsForClaudeCodesTeamGoToRagtime(t *testing.T) {
	u, home := user(t, map[string]string{"asked/.claude/settings.json": `{"teammateMode": "tmux"}`, "my bin/rt": "", "bin/tmux": ""})
	for path, name := range map[string]string{"my bin/rt": "rt", "bin/tmux": "real"} {
		path = filepath.Join(home, path)
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho "+name+` "$@" "in ${PATH#$HOME}"`), 0); err != nil || os.Chmod(path, 0o700) != nil {
			t.Fatal(err)
		}
	}
	u.RT, u.Getenv = home+"/my bin/rt", func(name string) string { return map[string]string{"HOME": home, "PATH": home + "/bin"}[name] }
	pathFor := func(project string, args ...string) string {
		start, err := clis.Builtin().ByCommand([]string{"claude"}).Launch(Launch{User: u, Args: args, Cwd: home + project, Dir: home + "/asked"})
		if err != nil {
			t.Fatal(err)
		}
		return start.Env["PATH"]
	}
	if path := pathFor("") + pathFor("/asked", "--teammate-mode=in-process"); path != "" {
		t.Errorf("with no teammates in tmux, PATH becomes %q", path)
	}
	for line, want := range map[string]string{
		"tmux -L claude-swarm-7 kill-pane -t %1": "rt tmux -L claude-swarm-7 kill-pane -t %1 in /bin",
		"tmux -L claude-swarm-7 new-session -d":  "rt tmux -L claude-swarm-7 new-session -x 242 -y 49 -d in /bin",
		"tmux -L mine new-session":               "real -L mine new-session in /bin",
		"tmux -V":                                "real -V in /bin",
		"PATH=${PATH%:*}:$HOME/none; tmux -V":    "rt tmux -V in /none",
	} {
		cmd := exec.Command("/bin/sh", "-c", line)
		cmd.Env = []string{"HOME=" + home, "PATH=" + pathFor("/asked")}
		if out, err := cmd.CombinedOutput(); strings.TrimSpace(string(out)) != want {
			t.Errorf("%s: got %q (%v); want %q", line, out, err, want)
		}
	}
}
