// Package panes tests panes, windows and their restore in the real binary.
package panes

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { rig.Scripts(t, "testdata") }

type window struct {
	Number        int
	Name, Focused string
	Zoomed        bool
	Panes         []struct {
		Name       string
		Cols, Rows int
	}
}

func windows(r *rig.Rig) []window { return rig.JSON[[]window](r, "window", "list", "--json") }

func desktop(r *rig.Rig) string { return fmt.Sprintf("%+v", windows(r)) }

func waitText(r *rig.Rig, name, pattern string) {
	r.T.Helper()
	if result := r.Try("sh", "wait", name, "--text", pattern, "--timeout", rig.Patience.String()); result.Code != 0 {
		r.T.Fatalf("waiting for %q: %s\n%s", pattern, result.Stderr, r.Run("sh", "capture", name))
	}
}

// alive does not count a zombie, which only waits for init.
func alive(r *rig.Rig, pid string) bool {
	state := strings.TrimSpace(r.Exec("", "ps", "-o", "stat=", "-p", pid).Stdout)
	return state != "" && state[0] != 'Z'
}
