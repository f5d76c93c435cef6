package checklog

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/score"
	vt "ragtime/tui/view/viewtest"
)

const check = `name: check
match: {event: vfs-write, vfs_path: tasks/inbox/go.json}
actions:
  - type: starlark
    script: |
      db.table("tasks").upsert("a", {"state": "checking", "landing": {"log": "jobs/j/output.log"}, "project": "/p"})
      db.table("land_queues").upsert("1", {"project": "/p", "target": "main", "job": "j", "step": "check", "batch": [{"id": "a"}]})
`

func TestTheLogIsFollowedUntilYouScrollUp(t *testing.T) {
	h := vt.NewHost(t)
	vt.Want(t, fmt.Sprint(Show(h.App, h, "")), `no check is running`)
	output := strings.Repeat("early\n", tailBytes) + vt.Hostile + "\n10%\r\x1b[32m100%\x1b[0m\r\n"
	h.App.Score.SetScopes("jobs", func() []string { return []string{"j"} })
	h.App.Score.SetSource("job_output", score.Source{Log: func(string) (score.Log, error) { return strings.NewReader(output), nil }})
	h.Rule(check)
	h.Write("tasks/inbox/go.json")
	if err := Show(h.App, h, ""); err != nil {
		t.Fatal(err)
	}
	vt.Want(t, h.Screen(80, 23), `CHECK +a +◐ checking +the end of jobs/j/output.log`, `^ 100%$`)
	output += "next\n"
	h.Refresh()
	vt.Want(t, h.Screen(80, 23), `^ next$`)
	h.Keys("k")
	output += "last\n"
	h.Refresh()
	vt.WantNo(t, h.Screen(80, 23), `next|last`)
	h.Keys("G")
	vt.Want(t, h.Screen(80, 23), `^ last$`)
	output = vt.Hostile
	h.Refresh()
	h.EverySize()
}
