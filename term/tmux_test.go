package term

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/dev/e2e/need"
)

// Each session is compared at several points, in text, styles and cursor.
func TestAgentSessionsLookAsInTmux(t *testing.T) {
	need.Programs(t, "tmux")
	const cols, rows, points = 120, 40, 6
	tmux := startTmux(t, cols, rows)
	for _, path := range glob(t, filepath.Join(need.Shared(t, "agent-captures"), "*", "*.raw")) {
		session := readFile(t, path)
		for point := 1; point <= points; point++ {
			output := session
			if point < points {
				output = session[:bytes.LastIndexByte(session[:len(session)*point/points], esc)]
			}
			p := newProbe(Native, cols, rows).write(string(output))
			p.EndSync()
			screen, cursor := tmux.show(output)
			var want, got []string
			for y, cells := range ParseStyled(screen)[:rows] {
				want, got = append(want, visible(cells)), append(got, visible(p.Row(y).Cells))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s after %d bytes (-tmux +ours):\n%s", path, len(output), diff)
			}
			equal(t, path+" cursor", p.at(), [2]int{min(cursor[0], cols-1), cursor[1]})
		}
	}
}

// visible leaves out what tmux does not capture: links, and erased cells at the end.
func visible(cells []Cell) string {
	plain := slices.Clone(cells)
	for len(plain) > 0 && plain[len(plain)-1].IsSpace() {
		plain = plain[:len(plain)-1]
	}
	for i := range plain {
		plain[i].Style.Link = 0
	}
	return styledLine(plain)
}

type tmuxServer struct {
	t   *testing.T
	dir string
}

func startTmux(t *testing.T, cols, rows int) tmuxServer {
	dir, err := os.MkdirTemp("/tmp", "rt-tmux") // short, for the socket's sake
	s := tmuxServer{t, dir}
	s.check(err)
	s.run("new-session", "-d", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), "cat")
	t.Cleanup(func() {
		s.run("kill-server")
		os.RemoveAll(dir)
	})
	return s
}

func (s tmuxServer) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s tmuxServer) run(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(s.dir, "socket")}, args...)...)
	cmd.Env = append(os.Environ(), "SHELL=/bin/sh", "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %s: %v: %s", args, err, out)
	}
	return string(out)
}

func (s tmuxServer) show(output []byte) (screen string, cursor [2]int) {
	file := filepath.Join(s.dir, "output")
	s.check(os.WriteFile(file, fmt.Appendf(nil, "%s\x1b]2;all read\a", output), 0o600))
	s.run("new-window", "stty raw -echo; cat "+file+"; cat >/dev/null")
	for start := time.Now(); !strings.Contains(s.run("display", "-p", "#{pane_title}"), "all read"); {
		if time.Since(start) > time.Minute {
			s.t.Fatal("tmux never read the output")
		}
	}
	_, err := fmt.Sscan(s.run("display", "-p", "#{cursor_x} #{cursor_y}"), &cursor[0], &cursor[1])
	s.check(err)
	return s.run("capture-pane", "-p", "-e"), cursor
}
