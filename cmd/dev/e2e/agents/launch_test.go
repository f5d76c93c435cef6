package agents

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// noteStarts installs a claude that adds a line to ~/starts, with its variable ACCOUNT and its arguments, and then is the stand-in.
// Every shell's start-up file puts its folder first, as installers do, and goes on with the lines given for it.
func noteStarts(r *rig.Rig, more map[string]string) {
	r.Write("tools/claude", `#!/bin/sh
echo "$ACCOUNT$CLAUDE_CONFIG_DIR" "$@" | tr '\n' ' ' | sed 's/ *--settings .*/\n/' >>~/starts
exec `+rig.Binary("standin")+` "$@"`)
	r.Write("tools/work-claude", "#!/bin/sh\nACCOUNT=work exec claude --no-wake \"$@\"")
	r.Write(".local/share/fish/generated_completions/.keep", "") // or fish starts to make them
	for shell, file := range map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"} {
		r.Write(file, `export PATH="$HOME/tools:$PATH"`+"\n"+more[shell]+"\n")
	}
}

func starts(r *rig.Rig) []string {
	return strings.Split(strings.TrimSpace(r.Sh("sed 's/^ *//; s/^/+/' starts")), "\n")
}

func TestHoweverItIsTypedAnAgentStartsOnceAndResumesAsItRan(t *testing.T) {
	const function = `claude() { ACCOUNT=work command claude --no-wake "$@"; }`
	for name, c := range map[string]struct{ shell, startup, nested, typed, want string }{
		"bash function":      {"bash", "PROMPT_COMMAND=true\n" + function, "", "claude", "work --no-wake"},
		"bash alias":         {"bash", "alias claude='claude --no-wake'", "", "claude", "--no-wake"},
		"bash wrapper":       {"bash", "", "", "work-claude", "work --no-wake"},
		"bash wrapper by ~":  {"bash", "", "", `~/tools/work-claude --on-text ': (why?)'`, "work --no-wake --on-text : (why?)"},
		"zsh wrapper and cd": {"zsh", "", "", "cd tools && work-claude", "work --no-wake"},
		"bash env":           {"bash", "", "", "env CLAUDE_CONFIG_DIR=/p claude", "/p"},
		"bash in bash":       {"bash", "", "bash", "env claude --no-wake", "--no-wake"},
		"zsh function":       {"zsh", function, "", "claude", "work --no-wake"},
		"zsh in zsh":         {"zsh", "", "exec $SHELL", "work-claude", "work --no-wake"},
		"zsh in fish":        {"fish", "", "zsh", "CLAUDE_CONFIG_DIR=/p claude", "/p"},
		"fish alias":         {"fish", "alias claude 'claude --no-wake'", "", "claude", "--no-wake"},
		"fish in bash":       {"bash", "", "fish", "work-claude", "work --no-wake"},
		"fish and odd words": {"fish", "", "", `claude --on-text ': a\\\\b'\n'#'`, `--on-text : a\b #`},
	} {
		t.Run(name, func(t *testing.T) {
			need.Programs(t, "bash", "zsh", "fish")
			r := newRig(t)
			r.Env = append(r.Env, "SHELL="+c.shell)
			noteStarts(r, map[string]string{c.shell: c.startup})
			p := sessions.Of(r, r.Run("sh", "new", "--size", "200x30"))
			if c.nested != "" {
				p.Keys(c.nested + "\r")
				p.Keys("echo nes''ted\r")
				p.Shows("^nested")
			}
			p.Keys(c.typed + "\r")
			p.Receives("You are " + p.Name)
			p.Submit("hello")
			p.Receives("hello")
			p.Is(agent.Idle)
			conversation := p.Status().Conversation
			r.Run("stop")
			r.Run("start")
			p.Shows(conversation + "|/resume")
			p.Keys("\r")
			p.Until("it has resumed", func() bool { s := p.Status(); return s.State == agent.Idle && s.Conversation == conversation })
			want(t, "its starts", strings.Join(starts(r), "\n"), "+"+c.want+"\n+"+c.want+" --resume "+conversation)
		})
	}
}

func TestAWrapperThatLooksForTheNextOfItsNameStartsItOnce(t *testing.T) {
	r := newRig(t)
	noteStarts(r, nil)
	r.Write("first/claude", `#!/bin/sh
IFS=:; for dir in $PATH; do [ "$dir/claude" -ef "$0" ] || [ ! -x "$dir/claude" ] || exec "$dir/claude" --no-wake "$@"; done`)
	r.Env = append(r.Env, "PATH="+r.Dir+"/first:"+r.Dir+"/tools:"+r.Sh("echo $PATH"))
	p := sessions.Of(r, r.Run("sh", "new"))
	p.Keys("claude\r")
	p.Receives("You are " + p.Name)
	want(t, "its starts", strings.Join(starts(r), "\n"), "+--no-wake")
}

func TestAnAgentUnderShResumesAndOwesNothingToTheAgentThatStartedIt(t *testing.T) {
	r := newRig(t)
	noteStarts(r, nil)
	r.Env = append(r.Env, "PATH="+r.Dir+"/tools:"+r.Sh("echo $PATH"))
	r.Sh(`CLAUDECODE=1 rt sh new --name a -- sh -c 'ACCOUNT=work$CLAUDECODE claude --no-wake; true'`)
	p := sessions.Of(r, "a")
	p.Is(agent.Idle)
	p.Submit("hello")
	p.Receives("hello")
	conversation := p.Status().Conversation
	for range 2 {
		r.Run("stop")
		r.Run("sh", "restart", "a")
		p.Until("it has resumed", func() bool { s := p.Status(); return s.State == agent.Idle && s.Conversation == conversation })
	}
	resumed := "\n+work --no-wake --resume " + conversation
	want(t, "its starts", strings.Join(starts(r), "\n"), "+work --no-wake"+resumed+resumed)
}

func TestAnAgentThatNoShimCaughtSaysSoAndOffersTheRemedy(t *testing.T) {
	r := newRig(t)
	dir := sessions.InstallStandIn(r)
	p := sessions.Of(r, r.Run("sh", "new", "--size", "200x30"))
	p.Keys(dir + "/claude\r")
	p.Until("it has no hooks", func() bool { return strings.Contains(p.Status().NoHooks, "rt setup claude") })
	r.Run("send", p.Name, "by the screen alone")
	p.Receives("by the screen alone")
	p.Is(agent.Idle)
	p.Submit("/exit")
	p.Is(agent.Shell)

	r.Run("setup", "claude")
	p.Keys("ANTHROPIC_MODEL=m " + dir + "/claude hello\r")
	p.Receives("You are " + p.Name)
	p.Receives("\nhello")
	want(t, "the remedy", p.Status().NoHooks, "")
	conversation := p.Status().Conversation
	r.Run("stop")
	r.Run("start")
	p.Shows("env ANTHROPIC_MODEL=m " + dir + "/claude --resume " + conversation)
}

func TestAnAgentThatIgnoresItsHooksIsFoundOutByItsFirstTurn(t *testing.T) {
	r := newRig(t)
	r.Write("tools/claude", "#!/bin/sh\nexec "+rig.Binary("standin"))
	r.Env = append(r.Env, "PATH="+r.Dir+"/tools:"+r.Sh("echo $PATH"))
	p := sessions.Of(r, r.Run("sh", "new", "--", "claude"))
	p.Is(agent.Idle)
	want(t, "the remedy before a turn", p.Status().NoHooks, "")
	p.Submit("think: until [ -e go ]; do sleep 0.1; done")
	p.Is(agent.Working)
	r.Write("go", "")
	rig.Matches(t, "claude has no hooks.*allow or trust hooks", func() string { return r.Run("needs") })
}

// The manual's example describes the stand-in, under another name.
func TestACLIIsAddedInTheSettingsAndAMistakeLeavesItInForce(t *testing.T) {
	r := newRig(t)
	r.Write("tools/newcli", "#!/bin/sh\n[ \"$1\" != --version ] || exec echo 1.10.0\nexec "+rig.Binary("standin")+` "$@"`)
	r.Env = append(r.Env, "PATH="+r.Dir+"/tools:"+r.Sh("echo $PATH"))
	description := regexp.MustCompile("(?s)```yaml\n(agents:\n  newcli:.*?)```").FindStringSubmatch(r.Sh("cat " + need.Root() + "/docs/clis.md"))[1]
	settings := filepath.Join(r.Home, "config.yaml")
	r.Write(settings, description)
	r.Run("start")
	rig.Matches(t, `newcli +1.10.0 is newer than the tested 1.9.0`, func() string { return r.Try("doctor").Stdout })

	r.Write(settings, strings.Replace(description, "is: stop", "is: halt", 1))
	line := strings.Count(description[:strings.Index(description, "is: stop")], "\n") + 1
	rig.Matches(t, `config.yaml:`+strconv.Itoa(line)+`: "halt" is not one of`, func() string { return r.Try("status").Stdout })

	r.Run("sh", "new", "--name", "a", "--", "newcli")
	p := sessions.Of(r, "a")
	p.Receives("You are a")
	r.Run("send", "a", "run: echo traced")
	p.HasRead(1)
	p.Is(agent.Idle)
	rig.Matches(t, `post-tool-use.*echo traced`, func() string { return r.Run("fs", "cat", "agents/a/events.jsonl") })
	conversation := p.Status().Conversation
	r.Run("stop")
	r.Run("start")
	p.Shows("resume: newcli --resume " + conversation)
}
