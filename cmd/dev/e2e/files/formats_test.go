package files

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/score"
	"ragtime/score/store"
)

// testdata/format-N.db was made by the rt that introduced format N, and
// format-N.log.json is what its `rt log --json` printed. Never change either.
func TestEveryStoredFormatOpensWhole(t *testing.T) {
	for format := 1; format <= store.Format(); format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			t.Parallel()
			r, fixture := rig.New(t), fmt.Sprint("testdata/format-", format)
			database, err := os.ReadFile(fixture + ".db")
			rig.Check(t, err)
			r.Write(filepath.Join(r.Home, "ragtime.db"), string(database))
			r.Write(filepath.Join(r.Home, "rules", "notes.yaml"), "name: notes\nvfs: [{root: notes, table: notes, dirs: [{writable: true}]}]\n")
			checkWaitingNudge(t, filepath.Join(r.Home, "ragtime.db"))

			var want []score.Entry
			printed, err := os.ReadFile(fixture + ".log.json")
			rig.Check(t, err)
			rig.Check(t, json.Unmarshal(printed, &want))
			got := rig.JSON[[]score.Entry](r, "log", "--json")
			if diff := cmp.Diff(want, got[:min(len(got), len(want))]); diff != "" {
				t.Fatalf("history (-want +got):\n%s", diff)
			}
			for _, e := range want {
				if e.After != nil && e.Key.ID != "removed" {
					if diff := cmp.Diff(e.After, rig.JSON[score.Object](r, "fs", "cat", e.Path)); diff != "" {
						t.Errorf("%s (-want +got):\n%s", e.Path, diff)
					}
				}
			}
			for _, step := range []struct{ run, prints string }{
				{"rt fs cat tasks/done/exact.json", `"big": 123456789012345678901234567890`},
				{"rt fs cat errors", "tasks/inbox/bad.json"},
				{"rt sh list", "sh -c 'exec cat'"},
				{"rt fs cat agents/worker/status.json", `"unread": 1`},
				{"rt undo 5; rt task list", "Removed by mistake"},
				{"rt task move schema done; rt fs ls ready", "login.json"},
			} {
				if got := r.Sh(step.run); !strings.Contains(got, step.prints) {
					t.Errorf("%s printed %q, without %q", step.run, got, step.prints)
				}
			}
		})
	}
}

func checkWaitingNudge(t *testing.T, database string) {
	s, err := store.Open(database)
	rig.Check(t, err)
	effects := s.Effects()
	rig.Check(t, s.Close())
	if len(effects) == 0 || effects[0].Text != "to the worker" || effects[0].Cause.Scope != "worker" || effects[0].From != "human" {
		t.Errorf("the waiting effects are %+v", effects)
	}
}
