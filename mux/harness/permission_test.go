package harness_test

import "testing"

func TestOnlyADialogThatAllowsOnceIsAQuestion(t *testing.T) {
	const hidden = "\x1b[?25l"
	for _, c := range []struct{ cli, screen, want string }{
		{"claude", "● Earlier\n────\n Bash command\n╌╌\n ls\n╌╌\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n esc to cancel", "Bash command\nls\nDo you want to proceed?"},
		{"claude", " the end of it\n Do you want to proceed?\n ❯ 1. Yes\n   2. No", "the end of it\nDo you want to proceed?"},
		{"claude", "────\n Would you like to proceed?\n ❯ 1. Yes, and auto-accept edits\n   2. No", ""},
		{"claude", "────\n echo '\n ❯ 1. Yes\n '\n Do you want to proceed?\n ❯ 1. Yes, always\n   2. No", ""},
		{"claude", "────\n Do you want to proceed?\n   1. Yes\n ❯ 2. No", ""},
		{"codex", "› go\n\n  Would you like to run the following command?\n\n  $ ls\n\n› 1. Yes, proceed (y)\n  2. No", "Would you like to run the following command?\n$ ls"},
		{"codex", "  Do you want to trust this folder?\n› 1. Yes, continue\n  2. No", ""},
		{"gemini", "╭──╮\n│ ? Shell ls │\n│ ● 1. Allow once │\n│   2. No │\n╰──╯", "? Shell ls"},
		{"gemini", "╭──╮\n│ Usage limit reached │\n│ ● 1. Switch │\n╰──╯", ""},
		{"copilot", "╭──╮\n│ Allow path access │\n│   1. Yes │\n│ ❯ 2. Yes, and remember │\n│      │\n╰──╯", "Allow path access"},
		{"copilot", "╭──╮\n│ Run it? │\n│   1. Yes │\n│ ❯ 2. No, and tell Copilot │\n╰──╯", ""},
		{"qwen", "  > go\n  ? Shell ls ←\n\n   Allow execution of: 'ls'?\n\n   › 1. Yes, allow once\n  ⠏ Waiting for user", "? Shell ls ←\nAllow execution of: 'ls'?"},
		{"opencode", "  ┃  △ Permission required\n  ┃  $ ls\n  ┃   Allow once   Allow always   Reject\n  ┃", "Permission required\n$ ls"},
		{"opencode", "  ┃  △ Permission required\n  ┃   Allow once   Allow always\n\n  ┃  Which one?\n  ┃  enter submit", ""},
		{"pi", "──\n\n Allow bash?\n hm\n\n → Yes\n   No\n\n enter select\n──", "Allow bash?\nhm"},
	} {
		if got := named(t, c.cli).Asked(screenAfter(t, hidden+c.screen)); got != c.want {
			t.Errorf("%s, %q: got %q; want %q", c.cli, c.screen, got, c.want)
		}
	}
}
