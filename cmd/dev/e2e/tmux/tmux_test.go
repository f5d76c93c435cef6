// Package tmux runs the same scripts on real tmux and on `rt tmux`, and compares what they print.
package tmux

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// helpers come before each script, after its own t. Ids differ between the two, so no script prints one.
const helpers = `
try() { code=0; t "$@" 2>said || code=$?; echo "$1 exits $code: $(sed 's/^rt: //' said)"; }
await() { until t capture-pane -p -t "$1" | grep -q -- "$2"; do sleep 0.02; done; }
is() { until [ "$(t display -p -t "$1" "$2")" = "$3" ]; do sleep 0.02; done; }
panes() { echo "== $1"; t list-panes -s -t w -F '#I.#P #T #{pane_width}x#{pane_height} at #{pane_left},#{pane_top}#{?pane_active, active,}'; }
windows() { echo "== $1"; t list-windows -t w -F '#I #W#F #{window_panes} #{window_width}x#{window_height} #{window_active}'; }
`

func TestScriptsPrintWhatTheyDoOnTmux(t *testing.T) {
	need.Programs(t, "tmux")
	scripts, err := filepath.Glob("testdata/*.sh")
	rig.Check(t, err)
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			script, err := os.ReadFile(path)
			rig.Check(t, err)
			r := rig.New(t)
			r.Write("conf", "set -g default-command sh\n") // no login shell
			t.Cleanup(func() { r.Exec("", "tmux", "-S", "socket", "kill-server") })
			want := r.Sh(`t() { tmux -u -S socket -f conf "$@"; }` + helpers + string(script))
			got := r.Sh(`t() { rt tmux "$@"; }` + helpers + string(script))
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" || want == "" {
				t.Errorf("- tmux, + rt tmux:\n%s", diff)
			}
		})
	}
}

func TestSocketsKeepSessionsApartAndRagtimesOwnAreSafe(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("sh", "new", "--name", "mine", "--", "cat")
	for _, socket := range []string{"one", "two"} {
		r.Run("--home", r.Home, "tmux", "-L", socket, "new", "-d", "-s", "same", "-n", socket, "cat")
	}
	r.Run("tmux", "-L", "one", "kill-server")
	r.Fails(1, "can't find session: same", "tmux", "-L", "one", "has", "-t", "same")
	r.Fails(1, "rt stop", "tmux", "kill-server")
	r.Fails(1, "rt stop", "tmux", "kill-session")
	r.Fails(1, `"pipe-pane" is not supported`, "tmux", "kill-pane", "-t", "mine", ";", "pipe-pane")
	r.Run("tmux", "send-keys", "-t", "mine", "still here", "Enter")
	r.Run("sh", "wait", "mine", "--text", "still here")

	list := func() string { return r.Run("tmux", "-L", "two", "lsp", "-a", "-F", "#S:#I:#W #{window_id} #D") }
	before := list()
	r.Run("stop")
	if after := list(); after != before || !strings.HasPrefix(after, "same:0:two @") {
		t.Errorf("after a restore there is %q; want %q", after, before)
	}
}
