package manual

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/team"
	"ragtime/mux/agent"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	// exchange is a command in a block marked console, and what it prints.
	exchange = regexp.MustCompile("(?m)^\\$ (.*)\n((?:(?:[^$`\n].*)?\n)*)")
)

// A page's examples are followed in order, as a reader would. The tutorial has a test of its own, since it has keys to press.
func TestExamplesRun(t *testing.T) {
	for path, text := range pages(t) {
		blocks := codeBlock.FindAllStringSubmatch(text, -1)
		if len(blocks) == 0 || filepath.Base(path) == "tutorial.md" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			for _, block := range blocks {
				r.follow(block[1], block[2])
			}
			if refused := r.Run("fs", "cat", "errors"); refused != "" {
				t.Errorf("refused: %s", refused)
			}
		})
	}
}

// reader has the default home, a project called shop, and stand-ins for the programs that would reach the network.
type reader struct{ *rig.Rig }

func newReader(t *testing.T) reader {
	need.FUSE(t)
	need.Programs(t, "git", "make", "jq")
	r := rig.New(t)
	r.Env = append(r.Env, "RAGTIME_HOME=")
	r.Home = filepath.Join(r.Dir, ".ragtime")
	bin := sessions.InstallStandIn(r)
	r.Write(bin+"/codex", "#!/bin/sh\nexec cat\n")
	r.Write(bin+"/gh", `#!/bin/sh
echo '[{"number": 7, "title": "Add a logo", "body": "In navy.", "url": "https://github.com/acme/shop/issues/7"}]'`)
	r.Write(bin+"/ssh", "#!/bin/sh\nfor last; do :; done\ncd && exec sh -c \"$last\"\n")
	r.Write(".profile", "PATH="+r.Sh("echo $PATH"))
	r.Write("work", "grep -q empty cart.js || echo '// An empty cart costs nothing.' >>cart.js")
	r.Write(r.Home+"/config.yaml", "default_agent: claude --on-text "+r.Dir+"/work")
	r.Write("shop/Makefile", "test:\n\ttest -s cart.js\n")
	r.Write("shop/cart.js", "export const total = 0;\n")
	r.Sh("cd shop; git init -qb main; git add .; git commit -qm 'Open the shop'; rt start")
	return reader{r}
}

func (r reader) inShop(script string) string {
	r.T.Helper()
	return r.Sh("cd shop\n" + script)
}

func (r reader) follow(language, text string) {
	switch language {
	case "": // a diagram, or what an agent is told
	case "sh":
		r.inShop(text)
	case "console":
		r.converse(text)
	case "yaml":
		r.save(text)
	case "json":
		r.inShop("rt new --name fix-cart-total 'Fix the total'")
		r.Write(r.FS("review-notes/open/note.json"), text)
	case "shell": // these build Ragtime or run these very tests, so make only says what it would do
		for _, line := range regexp.MustCompile(`(?m)^make (.*)`).FindAllStringSubmatch(text, -1) {
			r.Sh(fmt.Sprintf("make -n -C %q %s", need.Root(), line[1]))
		}
	default:
		r.T.Errorf("nothing tests a block marked %s", language)
	}
}

func (r reader) converse(text string) {
	for _, step := range exchange.FindAllStringSubmatch(text, -1) {
		got := r.inShop(step[1])
		if !regexp.MustCompile(`\A` + printed(r.Rig, step[2]) + `\z`).MatchString(got + "\n") {
			r.T.Fatalf("%s printed:\n%s\nThe manual has:\n%s", step[1], got, step[2])
		}
		if strings.HasPrefix(step[1], "rt new ") {
			rig.Matches(r.T, "empty", func() string { return r.TrySh("cat shop.worktrees/" + got + "/cart.js").Stdout })
			sessions.Of(r.Rig, got).Is(agent.Idle)
		}
	}
}

// save puts a rule, a team file or settings where they belong, and requires them to be right.
func (r reader) save(text string) {
	switch {
	case strings.HasPrefix(text, "name: "):
		path := r.Home + "/rules/" + strings.Fields(text)[1] + ".yaml"
		r.Write(path, text)
		r.Run("rules", "check", path)
	case strings.HasPrefix(text, "land:"):
		_, err := team.ReadSettings("team.yaml", []byte(text))
		rig.Check(r.T, err)
		r.Write("shop/.ragtime/team.yaml", text)
	default:
		r.Write(r.Home+"/config.yaml", text)
		r.Run("restart") // which refuses settings that have a mistake
	}
}

// printed is a pattern for output that the manual shows. A commit's hash may differ, and a line of just … stands for any lines.
func printed(r *rig.Rig, shown string) string {
	pattern := regexp.QuoteMeta(strings.ReplaceAll(shown, "/home/you", r.Dir))
	pattern = regexp.MustCompile(`\b[0-9a-f]{7}\b`).ReplaceAllString(pattern, `[0-9a-f]{7}`)
	return strings.ReplaceAll(pattern, "…\n", `(?:.*\n)+`)
}
