package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestEachWayOfSavingIsSeenAfterEachOther(t *testing.T) {
	ways := []string{
		"echo $n >file", "echo $n >new; mv new file", "rm file; echo $n >file", "mv file file~; echo $n >file",
		"echo $n >far/$n; ln -sf far/$n file", "echo $n >far/$n; ln -sf far/$n file; mv far/$n far/old; echo $n >far/$n",
	}
	dir := t.TempDir()
	sh(t, dir, "mkdir far; touch file")
	read := make(chan string, 1000)
	stop, err := Saves(filepath.Join(dir, "file"), nil, time.Millisecond, func() {
		text, _ := os.ReadFile(filepath.Join(dir, "file"))
		read <- strings.TrimSpace(string(text))
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	n := ""
	for _, first := range ways {
		for _, second := range ways {
			for _, way := range []string{first, second} {
				n += "x"
				sh(t, dir, "n="+n+"; "+way)
				for got := ""; got != n; {
					select {
					case got = <-read:
					case <-time.After(time.Minute):
						t.Fatalf("of %q and then %q, %q was not seen", first, second, way)
					}
				}
			}
		}
	}
}

func TestWhatIsNotAskedForIsNeitherWatchedNorAChange(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir mount; touch database settings; ln -s database link")
	files, err := NewFiles(time.Hour, func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	expect := func(script string, change bool) {
		t.Helper()
		sh(t, dir, script)
		// Follow sees whatever the kernel has yet to tell.
		if err := files.Follow([]string{dir}, func(name string) bool { return name == "settings" || name == "link" }); err != nil {
			t.Fatal(err)
		}
		files.mu.Lock()
		defer files.mu.Unlock()
		if due := files.settled.Stop(); due != change || len(files.watches) != 2 {
			t.Errorf("%s: a change is due: %t, with %d watches", script, due, len(files.watches))
		}
	}
	expect("", false)
	expect("echo more >>database; touch other mount/other", false)
	expect("echo more >>settings", true)
}
