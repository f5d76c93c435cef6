package confine

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAProgramHasWhatTheLongestPathGivesIt(t *testing.T) {
	if err := Prove(t.Context()); err != nil {
		t.Fatal(err)
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	folders := strings.Fields("a a/a a/a/a a/b ab b b/a")
	script := ""
	for _, folder := range folders {
		dir := filepath.Join(top, folder)
		if os.Mkdir(dir, 0o700) != nil || os.WriteFile(dir+"/f", nil, 0o600) != nil || os.Symlink(top+"/b", dir+"/link") != nil {
			t.Fatal("cannot make", dir)
		}
		script += fmt.Sprintf("n=0; (true <%[1]s/f) && n=1; (true >%[1]s/f) && n=$((n+1)); printf $n\n", folder)
	}
	random := rand.New(rand.NewPCG(1868, 1917))
	for range 25 {
		var p Policy
		has, want := map[string]int{".": 1}, ""
		for _, folder := range folders { // each after its parent
			if has[folder] = has[filepath.Dir(folder)]; random.IntN(2) == 0 {
				has[folder] = random.IntN(3)
				list := []*[]string{&p.Hidden, &p.ReadOnly, &p.Writable}[has[folder]]
				*list = append(*list, filepath.Join(top, folder))
			}
			want += fmt.Sprint(has[folder])
		}
		argv := p.command([]string{"/bin/sh", "-c", script})
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = top
		if got, err := cmd.Output(); string(got) != want {
			t.Fatalf("%+v gave %s, %v, and not %s", p, got, err, want)
		}
	}
}

func TestTheProfileForMacOSHasNoPathInItsTextAndEndsWithTheLongest(t *testing.T) {
	argv := Policy{Writable: []string{`/a/b") (allow default`}, Hidden: []string{"/a"}}.sandboxExec([]string{"sh"})
	got := strings.Join(argv[:7], " ")
	profile := argv[8]
	if got != `/usr/bin/sandbox-exec -D P0=/ -D P1=/a -D P2=/a/b") (allow default` || strings.Contains(profile, "/a") ||
		strings.Index(profile, `(allow file-write* (subpath (param "P2")))`) < strings.Index(profile, `(deny file-write* (subpath (param "P1")))`) {
		t.Errorf("got %q", argv)
	}
}
