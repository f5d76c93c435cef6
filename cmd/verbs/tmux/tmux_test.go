package tmux

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/term/input"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"splitw -dhl70% -t %0 -- cat -n":    "split-window map[100:[] 104:[] 108:[70%] 116:[%0]] [cat -n]",
		`send a\; b; kill-p ; ls`:           "send-keys map[] [a; b] kill-pane map[] [] list-sessions map[] []",
		"-2 -L x send-keys text -l":         "send-keys map[] [text -l]",
		"pipe-pane -o":                      `the tmux command "pipe-pane" is not supported`,
		"kill-":                             "ambiguous command: kill-, could be: kill-session, kill-server, kill-window, kill-pane",
		"capture-pane -C":                   "capture-pane -C is not supported",
		"has -t":                            "has-session -t expects an argument",
		"kill-pane 3":                       `kill-pane: unexpected argument "3"`,
		"-CC new":                           "tmux -C is not supported",
		"new -d ; lsp -F #{?1,,#{pane_fg}}": "in a format is not supported",
		"lsp -F #(date)":                    "#(command) in a format is not supported",
		"lsp -F #{pane_id":                  "not closed",
		"new -d ; set -g status-bg red":     `the option "status-bg" cannot be set`,
	} {
		var got []string
		if parsed, err := Parse(strings.Fields(line)); err != nil {
			got = append(got, err.Error())
		} else {
			for _, c := range parsed.Commands {
				got = append(got, fmt.Sprint(c.verb.name, " ", c.flags, " ", c.Args))
			}
		}
		if !strings.Contains(strings.Join(got, " "), want) {
			t.Errorf("%s: got %q; want %q", line, got, want)
		}
	}
}

func TestOnlyTmuxsNamesAreKeys(t *testing.T) {
	for word, want := range map[string]string{
		"C-c": "ctrl-c", "^D": "ctrl-d", "C-m": "enter", "M-Left": "alt-left", "BSpace": "backspace", "BTab": "shift-tab", "é": "é",
		"0x03": "ctrl-c", "0x0d": "enter", "0x61": "a", "0xz": "",
		"C-M-x": "ctrl-alt-x", "-": "-", "M--": "alt--", "return": "", "esc": "", "ctrl-c": "", "c++": "", "C-": "", "": "",
	} {
		got := ""
		if key, ok := ParseKey(word); ok {
			got = input.KeyName(key)
		}
		if got != want {
			t.Errorf("%q is the key %q; want %q", word, got, want)
		}
	}
}

func TestReadScript(t *testing.T) {
	for text, want := range map[string]string{
		"# note\n\n  set -g a b # why\n":         `3["set" "-g" "a" "b"]`,
		"bind x \\\n  one \\; two ; next\nlast":  `1["bind" "x" "one" ";" "two"] 2["next"] 3["last"]`,
		"# goes on \\\nhere\nreal":               `3["real"]`,
		`a '#{x} \ $V' "q\"$V" ''  b#c \\ ~/d $`: `1["a" "#{x} \\ $V" "q\"<V>" "" "b#c" "\\" "<HOME>/d" "$"]`,
		"V='x y'\n%hidden W=z\na \"$V\" ${W}1":   `3["a" "x y" "z1"]`,
		"bind k {\n a '}' # }\n b { c }\n}\nd":   `1["bind" "k" "\n a '}' # }\n b { c }\n"] 5["d"]`,
		"a\nb 'open\nc":                          "2: a ' is not closed",
		"%if #{x} a %endif # b":                  `1["%if" "#{x}" "a" "%endif"]`,
		"a\n\nb {":                               "3: a { is not closed",
		"V=x\n" + strings.Repeat("V=$V$V\n", 40): "21: its variables come to more than 1 MiB",
	} {
		statements, err := ReadScript(text, func(name string) string { return "<" + name + ">" })
		var got []string
		for _, s := range statements {
			got = append(got, fmt.Sprintf("%d%q", s.Line, s.Words))
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s; want %s", text, got, want)
		}
	}
}

// FuzzParse takes text through all three readers: of a file, of a command line and of a format.
func FuzzParse(f *testing.F) {
	f.Add(`new -ds w -x 80 'make; sh' ; lsp -aF '#{?#{==:#S,a},#{=-3:pane_id},##}'`)
	f.Add("bind -n C-h { if \"$V\" \\\n 'send C-h' } # c\n%if x\nV=${W}")
	f.Fuzz(func(t *testing.T, text string) {
		if out, err := (place{}).expand(strings.ReplaceAll(text, "#", "##")); err == nil && out != text {
			t.Errorf("escaped, %q expands to %q", text, out)
		}
		_, _ = (place{}).expand(text)
		statements, _ := ReadScript(text, func(string) string { return "" })
		for _, s := range statements {
			if s.Line < 1 || s.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%q is on line %d", s.Text, s.Line)
			}
		}
		words, _ := Words(text)
		if line, err := Parse(words); err == nil && len(line.Commands) == 0 && !line.version {
			t.Errorf("%q is accepted, and does nothing", words)
		}
		for _, word := range words {
			ParseKey(word)
		}
	})
}
