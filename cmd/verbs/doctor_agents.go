package verbs

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/agents/launch"
	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
	"ragtime/mux/harness"
	"ragtime/term/rescue"
	"ragtime/tui/keymap"
)

func checkAgentCLIs(call *command.Call) []finding {
	known := clis.Builtin()
	if settings, err := config.Load(call.Home.Config(), keymap.Check(call.Commands)); err == nil { // a mistake is another finding
		known = settings.CLIs()
	}
	findings := make([]finding, len(known))
	var checks sync.WaitGroup
	for i, h := range known {
		checks.Go(rescue.Func("checking an agent CLI", func() { findings[i] = checkAgentCLI(call, h) }))
	}
	checks.Wait()
	return findings
}

func checkAgentCLI(call *command.Call, h *harness.Harness) finding {
	program, err := launch.LookPath(h.Program, call.Caller.Getenv("PATH"))
	if err != nil {
		return finding{h.Name, verdictNote, "not installed"}
	} else if h.Tested == "" {
		return finding{h.Name, verdictOK, program}
	}
	ctx, cancel := context.WithTimeout(call.Context, 30*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, program, "--version")
	ask.WaitDelay = time.Second
	out, err := ask.Output()
	version := regexp.MustCompile(`\d+(\.\d+)+`).FindString(string(out))
	switch order := slices.Compare(versionNumbers(version), versionNumbers(h.Tested)); {
	case err != nil:
		return finding{h.Name, verdictFailed, fmt.Sprintf("`%s --version` fails (%v); install it again", h.Program, err)}
	case version == "":
		return finding{h.Name, verdictNote, fmt.Sprintf("%s gives no version; is it %s?", program, h.Title)}
	case h.AtSetup.Needed && !h.IsSetUp(harness.User{Getenv: call.Caller.Getenv}):
		return finding{h.Name, verdictNote, fmt.Sprintf("%s has no hooks yet; run `rt setup %s`", version, h.Name)}
	case order > 0:
		return finding{h.Name, verdictNote, fmt.Sprintf(
			"%s is newer than the tested %s; if its state is wrong, `rt setup %s --show` prints the description to mend", version, h.Tested, h.Name)}
	case order < 0:
		return finding{h.Name, verdictNote, fmt.Sprintf("%s is older than the tested %s; upgrade it", version, h.Tested)}
	}
	return finding{h.Name, verdictOK, version}
}

func versionNumbers(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // what is no number counts as 0
		numbers = append(numbers, n)
	}
	return numbers
}
