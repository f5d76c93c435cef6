package harness

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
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
	for _, h := range Builtin() {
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
