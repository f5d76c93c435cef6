// Package files tests the tree as its users reach it: with real programs on the
// mount, and with rt.
package files

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { rig.Scripts(t, "testdata") }

// record reads a record through the mount.
func record(t *testing.T, r *rig.Rig, path string) (fields map[string]any) {
	t.Helper()
	data, err := os.ReadFile(r.FS(path))
	rig.Check(t, err)
	rig.Check(t, json.Unmarshal(data, &fields))
	return fields
}

// bash runs a script in the tree's root, with its further arguments as $1 and on.
func bash(r *rig.Rig, script string, args ...string) rig.Result {
	return r.Exec("", "bash", append([]string{"-ec", `cd "$FS"; ` + script, "bash"}, args...)...)
}

func errorsFile(r *rig.Rig) string {
	data, _ := os.ReadFile(r.FS("errors"))
	return string(data)
}

func programs(list string) []string { return append(strings.Fields(list), "bash") }
