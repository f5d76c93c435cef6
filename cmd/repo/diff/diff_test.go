package diff

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/repo/git/gittest"
)

// between commits what each script leaves, and reads the difference.
func between(t *testing.T, p gittest.Place, before, after string, o Options) []File {
	t.Helper()
	p.Sh("shop", before+"\ngit add -A; git commit -q --allow-empty -m before\n"+after+"\ngit add -A; git commit -q --allow-empty -m after")
	o.From, o.To = "HEAD^", "HEAD"
	files, err := Read(t.Context(), p.Open("shop"), o)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryKindOfFileKeepsItsOwnLines(t *testing.T) {
	files := between(t, gittest.New(t),
		`seq 9 >old; echo x >link; echo x >mode; printf 'a\r\nb' >dos; echo '-- a' >gone; git config diff.suppressBlankEmpty true; printf '\nx\n' >z`,
		`mv old 'new "name"'; rm link gone; ln -s z link; chmod +x mode; printf 'a\r\nb\n' >dos; printf '\0' >bin; : >empty
		echo 'diff --git a/x b/x' >"$(printf 'odd\n\377')"; printf '\ny\n' >z; head -c 9000000 /dev/zero | tr '\0' x >huge`, Options{Context: 3})
	var got []string
	for _, f := range files {
		text := fmt.Sprintf("%c %s %v:", f.Status, Spelled(f.Path), f.Binary)
		for _, line := range f.Lines {
			if line.Kind != Hunk {
				text += fmt.Sprintf(" %c%s", line.Kind, Spelled(line.Text))
			}
			if line.Unended {
				text += "$"
			}
		}
		got = append(got, text)
	}
	want := []string{
		"A bin true:", "M dos false:  a<U+000D> -b$ +b", "A empty false:", "D gone false: --- a", "A huge true:", "T link false: -x +z$",
		"M mode false:", `R new "name" false:`, "A odd<U+000A><FF> false: +diff --git a/x b/x", "M z false:   -x +y",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestAFileTooLongLeavesRoomForTheRestAndTheFirstLinesComeEarly(t *testing.T) {
	var first []File
	files := between(t, gittest.New(t), "", "seq 200001 >a; echo x >b", Options{Early: func(f []File) { first = f }})
	if a, b := files[0], files[1]; !a.TooLong || a.Added != 200001 || a.Lines != nil || b.TooLong || len(b.Lines) != 2 {
		t.Errorf("a has %d lines of %d, and b is %+v", len(a.Lines), a.Added, b)
	}
	if len(first) != 2 || len(first[0].Lines) != earlyLines {
		t.Errorf("%d files came early", len(first))
	}
}

func TestGitsFailureIsTheError(t *testing.T) {
	if _, err := Read(t.Context(), gittest.New(t).Open("shop"), Options{From: "HEAD", To: "nope"}); err == nil || !strings.Contains(err.Error(), "nope") {
		t.Error(err)
	}
}

func bracketed(line Line) string {
	text := line.Text
	for _, s := range slices.Backward(line.Marks) {
		text = text[:s.From] + "«" + text[s.From:s.To] + "»" + text[s.To:]
	}
	return string(line.Kind) + text
}

func TestLinesArePairedAndMarkedByWords(t *testing.T) {
	for _, want := range [][]string{
		{"-total += item.«price» * «count»", "+total += item.«prices» * «n»"},
		{"-// «With no» terminal", "+// «Without a» terminal"},
		{"-run(ctx, args)", "+// Go on.", "+if ready {", "+«\t»run(ctx, args)", "+}"},
		{"-a «é» b«\r»", "+a «è» b"},
		{"-今日は«晴»れ", "+今日は«曇»れ"},
		{"-nothing alike", "+0123456789"},
	} {
		var lines []Line
		for _, text := range want {
			lines = append(lines, Line{Kind: Kind(text[0]), Text: strings.NewReplacer("«", "", "»", "").Replace(text[1:])})
		}
		pair(lines)
		for i, line := range lines {
			if got := bracketed(line); got != want[i] {
				t.Errorf("got %q, want %q", got, want[i])
			}
		}
	}
}

func TestALineIsFollowedThroughEditsMovesAndRenames(t *testing.T) {
	p, random := gittest.New(t), rand.New(rand.NewPCG(1, 2))
	var before, after, elsewhere []string
	for i := range 400 {
		before = append(before, fmt.Sprintf("line %d of %x", i, random.Uint64()))
	}
	for i, line := range before {
		switch random.IntN(20) {
		case 0: // removed
		case 1:
			after = append(after, fmt.Sprint("new ", i), line)
		case 2:
			after = append(after, "\t"+line)
		case 3:
			elsewhere = append(elsewhere, line)
		default:
			after = append(after, line)
		}
	}
	after = slices.Concat(after[30:], after[:30])
	now := map[string][]string{"before": before, "after": after, "elsewhere": elsewhere}
	for name, lines := range now {
		if err := os.WriteFile(filepath.Join(p.Dir, name), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := between(t, p, "cp ../before .", "rm before; cp ../after ../elsewhere .", Options{})
	for i, line := range before {
		to, intact := Follow(files, Place{"before", i + 1})
		exists := slices.ContainsFunc(slices.Concat(after, elsewhere), func(other string) bool { return sameText(line, other) })
		if intact != exists || to.Path == "before" || intact && !sameText(now[to.Path][to.Line-1], line) {
			t.Errorf("%q went to %v, intact: %v", line, to, intact)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(":100644 100644 a b M\x00f\x00\x00diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@ fn\n a\n-b é\n+b è\n\\ No newline\n")
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := parse(bufio.NewReader(strings.NewReader(text)), Options{})
		for _, file := range files {
			Follow(files, Place{file.OldPath, 2})
			for _, line := range file.Lines {
				if marked := bracketed(line); utf8.ValidString(line.Text) && !utf8.ValidString(marked) {
					t.Errorf("a mark splits a character: %q", marked)
				}
			}
		}
	})
}
