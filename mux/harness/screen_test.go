package harness_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/need"
	. "ragtime/mux/harness"
	"ragtime/term"
)

func screenAfter(t *testing.T, output string) Screen {
	t.Helper()
	e, err := term.New(term.Options{Cols: 120, Rows: 40})
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(e, "\x1b[?2004h", strings.ReplaceAll(output, "\n", "\r\n"))
	return ScreenOf(e)
}

func TestCapturedScreensAreRead(t *testing.T) {
	header := regexp.MustCompile(`^title=\[(.*)\] cursor=(\d)@(\d+),(\d+)`)
	for _, h := range clis.Builtin()[:3] { // the others have none
		looks := map[string]Look{"idle": Empty, "busy": Empty, "draft": Draft, "dialog": Dialog}
		if extra := map[string]string{"claude": "add-dir-trust", "codex": "hook-trust"}[h.Name]; extra != "" {
			looks[extra] = Dialog
		}
		for name, want := range looks {
			data, err := os.ReadFile(need.Shared(t, "agent-captures", h.Name, "screen-"+name+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			first, body, _ := strings.Cut(string(data), "\n")
			m := header.FindStringSubmatch(first)
			x, _ := strconv.Atoi(m[3])
			y, _ := strconv.Atoi(m[4])
			cursor := fmt.Sprintf("\x1b[%d;%dH\x1b[?25%s", y+1, x+1, map[string]string{"0": "l", "1": "h"}[m[2]])
			s := screenAfter(t, strings.TrimSuffix(body, "\n")+cursor+"\x1b]2;"+m[1]+"\a")
			if got := h.Look(s); got != want {
				t.Errorf("%s %s: the look is %d; want %d", h.Name, name, got, want)
			}
			if activity := h.Activity("", s); name == "busy" && activity == Resting {
				t.Errorf("%s is taken to rest while it is busy", h.Name)
			}
		}
	}
}

func TestOnlyATrulyEmptyPromptIsEmpty(t *testing.T) {
	const here, back = "\x1b7", "\x1b8" // where the cursor is left
	box := func(inside string) string { return "────\n" + inside + "\n────\n  footer" + back }
	for _, c := range []struct {
		cli, what, output string
		want              Look
	}{
		{"claude", "empty", box("❯\u00a0" + here), Empty},
		{"claude", "a suggestion", box("❯\u00a0" + here + "T\x1b[2mry this\x1b[m"), Empty},
		{"claude", "a draft with the cursor at its start", box("❯\u00a0" + here + "draft"), Draft},
		{"claude", "one letter under the cursor", box("❯\u00a0" + here + "x"), Draft},
		{"claude", "a space", box("❯\u00a0 " + here), Draft},
		{"claude", "a draft on the second line", box("❯\u00a0" + here + "\n  draft"), Draft},
		{"claude", "shell mode", box("!\u00a0" + here), Draft},
		{"claude", "talk of a dialog", "Do you want to proceed?\n" + box("❯\u00a0"+here), Empty},
		{"claude", "a shell under a dead prompt", box("❯\u00a0") + "\x1b[9H$ ", Unknown},
		{"claude", "a command with the cursor at its start", box("❯\u00a0" + here + "/\x1b[34mhelp\x1b[m"), Draft},
		{"claude", "a dialog in lower case with no numbers", "────\n  ❯ No, exit\n\n  enter to confirm · esc to reject\x1b[2;3H", Dialog},
		{"gemini", "vim's insert mode", " > " + here + "  Press 'Esc' for NORMAL mode." + back, Empty},
		{"gemini", "vim's normal mode", " > " + here + "  Press 'i' for INSERT mode." + back, Draft},
		{"qwen", "a suggestion", box("> " + here + "r\x1b[38;5;103mun the tests\x1b[m"), Empty},
		{"qwen", "a draft in the theme's colour", box("> " + here + "\x1b[38;5;103mrun the tests\x1b[m"), Draft},
		{"copilot", "empty", box("❯ " + here), Empty},
		{"copilot", "a blank last line", box("❯ draft\n  " + here), Draft},
		{"copilot", "a picker", " ────\n ❯  Search\n ────\n enter to select · esc\n to cancel\x1b[?25l", Dialog},
		{"opencode", "empty, beside the sidebar", "\n  ┃\n  ┃  " + here + "             LSP\n  ┃\n  ┃  Build · m\n  ╹▀▀" + back, Empty},
		{"opencode", "a blank last line", "\n  ┃\n  ┃  draft\n  ┃  " + here + "\n  ┃\n  ┃  Build · m\n  ╹▀▀" + back, Draft},
		{"opencode", "two blank last lines", "\n  ┃\n  ┃  draft\n  ┃\n  ┃  " + here + "\n  ┃\n  ┃  Build · m\n  ╹▀▀" + back, Draft},
		{"opencode", "shell mode", "\n  ┃\n  ┃  " + here + "\n  ┃\n  ┃  Shell\n  ╹▀▀" + back, Draft},
		{"pi", "before it has drawn", "", Unknown},
		{"pi", "empty", box(here), Empty},
		{"pi", "a blank last line", box("draft\n" + here), Draft},
		{"pi", "a picker", box("\n> " + here + "\n\n  Enter to select"), Dialog},
		{"codex", "empty", "› " + here + "\x1b[2mAsk Codex\x1b[m" + back, Empty},
		{"codex", "the placeholder typed out", "› " + here + "Ask Codex" + back, Draft},
		{"codex", "shell mode", "! " + here + "\x1b[2mRun\x1b[m" + back, Draft},
		{"codex", "a picker", "› 1. First\x1b[?25l", Dialog},
		{"gemini", "empty", " > " + here + "  Type your message or @path/to/file" + back, Empty},
		{"gemini", "not yet reading", "\x1b[?2004l > " + here + "  Type your message or @path/to/file" + back, Unknown},
		{"gemini", "shell mode", " ! " + here + "  Type your shell command" + back, Draft},
	} {
		if got := named(t, c.cli).Look(screenAfter(t, c.output)); got != c.want {
			t.Errorf("%s, %s: the look is %d; want %d", c.cli, c.what, got, c.want)
		}
	}
}

func TestALimitIsReadWhileItIsTheLatestNews(t *testing.T) {
	now := time.Date(2027, 12, 30, 22, 0, 30, 0, time.UTC)
	codex := func(when string) string {
		return "■ You’ve hit your Usage Limit. Upgrade, or try\nagain " + when + ".\n\n"
	}
	const prompt = "────\n› Ask Codex\n────\n  model · ~/p"
	for _, c := range []struct{ cli, output, want string }{
		{"codex", codex("at 11:01 PM") + prompt, "Dec 30 23:02 false "},
		{"codex", codex("at 10:00 PM") + prompt, "Dec 30 22:01 false "},
		{"codex", codex("at 12:05 AM") + prompt, "Dec 31 00:06 false "},
		{"codex", codex("at Jan 5th, 2028 11:01 PM") + prompt, "Jan  5 23:02 false "},
		{"codex", codex("in 2 hours 5 minutes") + prompt, "Dec 31 00:05 false "},
		{"codex", codex("later") + prompt, "Jan  1 00:00 false "},
		{"codex", codex("later") + "› go on\n• ok\n" + prompt, ""},
		{"codex", "• The usage limit is 5.\n" + prompt, ""},
		{"claude", "────\n❯\n────\n ⚠ Usage limit reached · limit resets Jan 2, 8am\n Continuing automatically", "Jan  2 08:01 true "},
		{"claude", "∷ Usage limit reached · set to continue at 7:56am\n────\n❯\n────\n  footer", ""},
		{"qwen", "> go\n✕ [API Error: 402 Your quota is spent] (Press Ctrl+Y)\n────\n>   Type\n────", "Jan  1 00:00 false "},
		{"qwen", "✕ [API Error: 402 Your quota is spent]\n> go\n◆ ok\n────\n>   Type\n────", ""},
		{"qwen", "✕ Quota exhausted: it will reset at 01-03 09:25:00 UTC.\n────\n>   Type\n────", "Jan  3 09:25 false "},
		{"qwen", "✕ Quota exhausted: it will reset at 2028-01-03 09:25:00.\n────\n>   Type\n────", "Jan  1 00:00 false "},
		{"copilot", "✗ You've hit your session rate limit. Please wait for your\nlimit to reset in 3 hours.\n ~/p\n╻▄▄\n┃\n╹▀▀", "Dec 31 01:00 false "},
		{"copilot", "✗ You've hit your rate limit.\n ❯ go\n ● ok\n╻▄▄\n┃\n╹▀▀", ""},
		{"claude", "▔▔\n What do you want to do?\n ❯ 1. Stop and wait for limit to reset\n 2. Wait here, then continue automatically at 10:24am", "Dec 31 10:25 false \x1b"},
		{"gemini", "│ Usage limit reached for Pro. │\n│ Access resets at 9:05 AM UTC. │\n│ ● 1. Switch │\n│ 3. Stop │\n╰──╯", "Dec 31 09:06 false 3"},
	} {
		got := ""
		if limit := named(t, c.cli).Limit(screenAfter(t, c.output)); limit != nil {
			until := limit.Ends(now)
			got = fmt.Sprint(until.Format("Jan _2 15:04 "), limit.Continues, " ", limit.Keys)
			if !until.IsZero() && until.Before(now) {
				t.Errorf("%q ended at %s", c.output, until)
			}
		}
		if got != c.want {
			t.Errorf("%s, %q: got %q; want %q", c.cli, c.output, got, c.want)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("■ usage limit, again at Feb 99th, 9999 99:99 pm (A/b) or in 99999999999999999999d\n› 世界\x1b[2D")
	f.Fuzz(func(t *testing.T, output string) {
		s := screenAfter(t, output)
		for _, h := range clis.Builtin() {
			if h.Look(s) == Empty && strings.TrimSpace(strings.Join(s.Lines, "")) == "" {
				t.Errorf("%s takes a blank screen for its prompt", h.Name)
			}
			h.Activity("", s)
			if limit := h.Limit(s); limit != nil {
				limit.Ends(time.Now())
			}
			h.Asked(s)
			h.Said(s)
		}
	})
}

func TestALiteralPromptMentionsNoFile(t *testing.T) {
	const prompt, note = "@a b@c (@d) \\@e @@ f。@g @", "\n[Above, \\@ stands for a plain at sign.]"
	for name, want := range map[string]string{
		"claude": `\@a b@c (@d) \@e \@@ f。\@g @` + note,
		"gemini": `\@a b\@c (\@d) \@e \@@ f。\@g @` + note,
		"codex":  prompt,
	} {
		if got := named(t, name).Literal(prompt); got != want {
			t.Errorf("%s: got %q; want %q", name, got, want)
		}
	}
}
