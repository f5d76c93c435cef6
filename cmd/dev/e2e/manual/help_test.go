package manual

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestHelpIsGroupedByUse(t *testing.T) {
	r := rig.New(t)
	help := r.Run("--help")
	if _, daily, _ := strings.Cut(help, "Every day:\n"); !strings.HasPrefix(daily, "  new ") {
		t.Errorf("the daily commands are not first:\n%s", help)
	}
	if commands, _, _ := strings.Cut(help, "\n\nFlags:"); !strings.HasPrefix(commands[strings.LastIndex(commands, "\n"):], "\n  help ") {
		t.Errorf("a command is in no section of cmd/cli/help.go:\n%s", help)
	}
	for _, line := range []string{"help task add", "task add Title --help", "task -h", "completion zsh --help", "setup claude --help"} {
		if first := strings.Fields(strings.TrimPrefix(line, "help "))[0]; !strings.Contains(r.Run(strings.Fields(line)...), "  rt "+first) {
			t.Errorf("rt %s gave no help on it", line)
		}
	}
	for _, line := range []string{"help nothing", "help task nothing", "nothing --help", "task nothing -h"} {
		r.Fails(2, "nothing", strings.Fields(line)...)
	}
}
