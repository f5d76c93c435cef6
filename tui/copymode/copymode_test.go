package copymode

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ragtime/term"
)

// frozen opens copy mode on a terminal that has printed output, with the cursor at the top of the text.
func frozen(cols, rows int, output string) *Mode {
	e, _ := term.New(term.Options{Cols: cols, Rows: rows, Scrollback: 5000})
	_, _ = e.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	m := New(e.Snapshot())
	m.Key("g")
	return m
}

func press(m *Mode, keys string) {
	for key := range strings.FieldsSeq(keys) {
		m.Key(key)
	}
}

func (m *Mode) search(query string, backward bool) bool { return m.StartSearch(backward).Finish(query) }

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d.\n", i)
	}
	return text.String()
}

func TestKeysSelectWhatViWould(t *testing.T) {
	for _, c := range []struct{ name, output, keys, want string }{
		{"a word", "one two", "w v e", "two"},
		{"punctuation is a word", "a.b c", "w v w", ".b"},
		{"a big word", "a.b c", "v E", "a.b"},
		{"words cross lines", "one\n\n  two", "w v e", "two"},
		{"back over a line", "one\ntwo", "j b v e", "one"},
		{"a count", "a b c d", "3 w v", "d"},
		{"no blanks at the end", "one   \ntwo", "v j $", "one\ntwo"},
		{"first character", "  one", "$ ^ v $", "one"},
		{"backwards", "one two", "$ v b", "two"},
		{"the other end", "one two", "w v e o b", "one two"},
		{"whole lines", "one\ntwo\nthree", "l V j", "one\ntwo\n"},
		{"a block", "abc\ndef\ng", "l ctrl-v j j l", "bc\nef\n"},
		{"arrows", "abc\ndef", "right space down", "bc\nde"},
		{"a wrapped line is one", "0123456789abcdefghijXY\nnext", "j 0 v $", "0123456789abcdefghijXY"},
		{"a space at the wrap is kept", "012345678 next", "V", "012345678 next\n"},
		{"a word that wraps", "aaaa bbbbbbbb c", "w v e", "bbbbbbbb"},
		{"wide characters", "日本語x", "l v l l", "本語x"},
		{"a wide character pushed to the next line", "012345678日本", "V", "012345678日本\n"},
		{"down onto half a wide character", "ab\n日本", "l j v", "日"},
		{"clusters", "e\u0301👩‍💻!", "v l", "e\u0301👩‍💻"},
		{"to a character", "a1b1c1", "v 2 f 1", "a1b1"},
		{"till one, and again", "a,b,c,d", "v t , ;", "a,b"},
		{"back to one, and the other way", "a.b.c.d", "$ F . ; v ,", ".c."},
		{"back till a space, over a wrap", "ab cdefghijkl", "$ v T space", "cdefghijkl"},
		{"not past the line", "ab\nx", "v f x", "a"},
		{"brackets", "f(a[(b)]\nc) d", "v %", "f(a[(b)]\nc)"},
		{"brackets backwards", "x {a{}}", "$ v %", "{a{}}"},
		{"the word again", "id idle\nxid id!", "* v $", "id!"},
		{"the word before", "да 1\nда 2\nда 3", "j l # v $", "да 1"},
		{"emacs keys that vi leaves free", "one two", "alt-f ctrl-space ctrl-a", "one"},
		{"paragraphs", "a\nb\n\nc", "} j v", "c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := frozen(10, 4, c.output)
			press(m, c.keys)
			if got := m.Selection(); got != c.want {
				t.Errorf("%s selects %q, want %q", c.keys, got, c.want)
			}
		})
	}
}

func TestSearchGoesBothWaysAndWraps(t *testing.T) {
	m := frozen(20, 5, numbered(1000))
	at := func(want int) {
		t.Helper()
		if m.cursor.line != want {
			t.Fatalf("on line %d, want %d", m.cursor.line, want)
		}
	}
	m.search(`99\.`, false)
	for _, line := range []int{99, 199, 299, 399, 499, 599, 699, 799, 899, 999} {
		at(line)
		m.Key("n")
	}
	at(99)
	m.Key("N")
	at(999)
	m.search("LINE", true)
	at(999)
	m.search("line 256.", true)
	at(256)
	if !m.search("", true) {
		t.Error("the only match was not found again")
	}
}

func TestSearchFindsTextThatWraps(t *testing.T) {
	m := frozen(10, 3, strings.Repeat("\n", searchLines-1)+"0123456 Ne日本le (x")
	if !m.search("ne日本le (", false) || m.cursor != (place{searchLines - 1, 8}) {
		t.Fatalf("cursor at %v", m.cursor)
	}
	mark := term.Style{Attrs: term.Reverse}
	var marked string
	for _, row := range m.Rows(Styles{Match: mark}) {
		for _, cell := range row {
			if cell.Style == mark {
				marked += cell.Text()
			}
		}
	}
	if marked != "Ne日本le (" {
		t.Errorf("marked %q", marked)
	}
}

func TestASearchIsARegularExpressionAndPlainText(t *testing.T) {
	for query, line := range map[string]int{`^err\w+ \d+$`: 2, "$home": 1, "f(x": 3, "a[0]": 3, "zzz|f.x": 3, "q*": 0} {
		m := frozen(20, 5, "an error 1\ncd $HOME\nerror 22\nf(x a[0]")
		if m.search(query, false); m.cursor.line != line {
			t.Errorf("%s is found in line %d, want %d", query, m.cursor.line, line)
		}
	}
}

func TestASearchFollowsTypingFromWhereItBegan(t *testing.T) {
	m := frozen(20, 5, numbered(200))
	search := m.StartSearch(false)
	for _, step := range []struct {
		query string
		line  int
	}{{"1", 1}, {"15", 15}, {"150", 150}, {"150x", 0}, {"15", 15}, {"", 0}} {
		if search.Preview(step.query); m.cursor.line != step.line {
			t.Errorf("%q shows line %d, want %d", step.query, m.cursor.line, step.line)
		}
	}
	if m.pattern != nil || m.origin.line != 0 {
		t.Errorf("a cancelled search left %v, at line %d", m.pattern, m.origin.line)
	}
}

func TestEmacsKeys(t *testing.T) {
	m := frozen(10, 4, "one two\nthree")
	m.Emacs = true
	press(m, "ctrl-f ctrl-space ctrl-n ctrl-e ctrl-b")
	if got := m.Selection(); got != "ne two\nthre" || m.Key("ctrl-w") != Copy {
		t.Errorf("selected %q", got)
	}
}

func TestEscDropsTheSelectionBeforeItLeaves(t *testing.T) {
	m := frozen(10, 3, "text")
	m.Key("v")
	if first, second := m.Key("esc"), m.Key("esc"); first != Stay || second != Leave {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestTheCursorStaysInViewWhateverIsPressed(t *testing.T) {
	keys := strings.Fields("h j k l w b e W B E 0 ^ $ g G H M L { } n N v V f T ; , % * # a ctrl-v o 3 pgup pgdown ctrl-u ctrl-e")
	pieces := rapid.SampledFrom([]string{"a", "word ", "日本", "\n", "  ", "-", "(", ")", "$", ".*", "e\u0301"})
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := rapid.IntRange(2, 12), rapid.IntRange(1, 6)
		m := frozen(cols.Draw(t, "cols"), rows.Draw(t, "rows"), strings.Join(rapid.SliceOf(pieces).Draw(t, "output"), ""))
		offset := rapid.IntRange(-20, 20)
		t.Repeat(map[string]func(*rapid.T){
			"key":    func(t *rapid.T) { m.Key(rapid.SampledFrom(keys).Draw(t, "key")) },
			"search": func(t *rapid.T) { m.search(pieces.Draw(t, "query"), rapid.Bool().Draw(t, "backward")) },
			"point":  func(t *rapid.T) { m.PointAt(image.Pt(offset.Draw(t, "x"), offset.Draw(t, "y"))) },
			"word":   func(*rapid.T) { m.SelectWord() },
			"resize": func(t *rapid.T) { m.Resize(image.Pt(cols.Draw(t, "cols")-1, rows.Draw(t, "rows")-1)) },
			"": func(t *rapid.T) {
				m.Selection()
				if !m.Cursor().In(image.Rectangle{Max: m.size}) || len(m.Rows(Styles{})) != m.size.Y {
					t.Fatalf("cursor %v in %v", m.Cursor(), m.size)
				}
			},
		})
	})
}

func BenchmarkFullScrollback(b *testing.B) {
	m := frozen(200, 50, strings.Repeat("x", 200*5000))
	b.Run("word", func(b *testing.B) {
		for b.Loop() {
			m.SelectWord()
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			m.search("absent", true)
		}
	})
}

func TestASearchEndsWhereItWouldWhateverWasTypedOnTheWay(t *testing.T) {
	output := "a.c\n" + numbered(600) + "Abc\n" + numbered(600) + "abd\nac\n" + numbered(300)
	rapid.Check(t, func(t *rapid.T) {
		backward := rapid.Bool().Draw(t, "backward")
		typed := frozen(20, 5, output)
		fresh, search, query := *typed, typed.StartSearch(backward), ""
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a A b c d . ? | erase")), 1, 6).Draw(t, "keys") {
			if key == "erase" {
				query = query[:max(len(query)-1, 0)]
			} else {
				query += key
			}
			search.Preview(query)
		}
		if search.Finish(query) != fresh.search(query, backward) || typed.cursor != fresh.cursor {
			t.Fatalf("%q leads to %v, and by itself to %v", query, typed.cursor, fresh.cursor)
		}
	})
}
