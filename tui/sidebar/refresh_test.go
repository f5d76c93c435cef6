package sidebar

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/app"
	"ragtime/tui/records"
	"ragtime/tui/view"
	vt "ragtime/tui/view/viewtest"
)

// fill makes a thousand tasks, over all states, for each write of fill/N.json.
const fill = `name: fill
vfs: [{root: fill, table: fill, dirs: [{writable: true}]}]
match: {event: vfs-write, vfs_path: fill/*}
actions:
  - type: starlark
    script: |
      states = ["inbox", "pending", "blocked", "done", "failed"]
      for i in range(1000):
          db.table("tasks").upsert("%s-%d" % (event.id, i), {"title": "A task", "state": states[i % 5], "project": "/p%d" % (i % 2)})
`

// BenchmarkRefresh is what a change costs an attached client. It should not grow with the table.
func BenchmarkRefresh(b *testing.B) {
	h := vt.NewHost(b)
	h.Rule(fill)
	s := New(h.App, h)
	thousands := 0
	for _, size := range []int{1, 100} {
		for ; thousands < size; thousands++ {
			h.Write(fmt.Sprintf("fill/%d.json", thousands))
		}
		for _, project := range []string{"", "/p0"} {
			s.tasks.KeepTo(project)
			b.Run(fmt.Sprintf("tasks=%d000/project=%t", size, project != ""), func(b *testing.B) {
				for b.Loop() {
					s.Update(view.Everything)
					s.Render(36, 49)
				}
			})
		}
	}
	b.Run("filter/tasks=100000", func(b *testing.B) {
		for b.Loop() {
			s.tasks.Filter(h, "no task has this")
		}
	})
}

func TestAFilterSaysWhenItHasMoreMatchesThanItShows(t *testing.T) {
	h := vt.NewHost(t)
	h.Rule(strings.Replace(strings.Replace(fill, "states[i % 5]", "states[0]", 1), "1000", "501", 1))
	h.Write("fill/a.json")
	s := New(h.App, h)
	s.tasks.Filter(h, "a task")
	if got := s.tasks.Columns[3].Tally(); got != "500+" {
		t.Errorf("inbox counts %s", got)
	}
}

func TestARefreshReadsOnlyTheRecordsThatChanged(t *testing.T) {
	h := vt.NewHost(t)
	write := func(id, title string) {
		body := fmt.Sprintf(`{"title": %q, "notes": %q}`, title, strings.Repeat("x", 900_000))
		if err := h.App.Score.WriteFile(app.AtUI, "tasks/inbox/"+id+".json", []byte(body)); err != nil {
			t.Fatal(err)
		}
	}
	s := New(h.App, h)
	refresh := func() []records.Card {
		s.Update(view.Everything)
		return s.tasks.Columns[3].Cards
	}
	write("a", "A")
	write("b", "B")
	before := refresh()
	write("b", "changed")
	if after := refresh(); after[0].Record != before[0].Record || after[1].Title != "changed" {
		t.Errorf("a was read again, or b is still %q", after[1].Title)
	}
}
