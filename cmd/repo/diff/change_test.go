package diff

import (
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/repo/git/gittest"
)

func TestAChangeHasTheSizeAndTheMarkersThatGitFinds(t *testing.T) {
	const conflict = `printf '<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n'`
	p := gittest.New(t)
	p.Sh("shop", `seq 20 >lines; echo 'hidden* -diff' >.gitattributes; git add -A; git commit -qm More`)
	repo := p.Open("shop")
	for script, marked := range map[string]string{
		`echo two >file; printf x >new; touch empty`:  "",
		`mv lines moved; echo 21 >>moved; rm file`:    "",
		`rm file; ln -s one file; chmod +x lines`:     "",
		`printf '\0\1\2' >image`:                      "",
		`printf 'run()\n// \0\n' >a.js`:               "",
		`seq 3 >hidden.go`:                            "",
		`printf 'Title\n=======\n<<<<<<<x\n' >readme`: "",
		conflict + ` >>lines`:                         "lines",
		conflict + ` >hidden`:                         "hidden",
		`(seq 200001; ` + conflict + `) >long`:        "long",
		`(seq 1300000; ` + conflict + `) >huge`:       "huge",
	} {
		tree := p.Sh("shop", "git reset -q --hard; "+script+"; git add -A; git write-tree")
		change, err := ReadChange(t.Context(), repo, "HEAD", tree)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := repo.Diffstat(t.Context(), "HEAD", tree)
		if got, err := change.Diffstat(t.Context()); got != want || want.Files == 0 || err != nil {
			t.Errorf("%s: its size is %v, %v; want %v", script, got, err, want)
		}
		if got, err := change.Marked(t.Context()); !slices.Equal(got, strings.Fields(marked)) || err != nil {
			t.Errorf("%s: it has markers in %q, %v", script, got, err)
		}
	}
}
