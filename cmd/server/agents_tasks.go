package server

import (
	"sync"

	"ragtime/cmd/app"
	"ragtime/score"
)

// taskBadges keeps each session's Task true to the task table.
type taskBadges struct {
	app *app.App
	mu  sync.Mutex // keeps an older answer from replacing a newer one
}

func (b *taskBadges) follow(notice score.Notice) {
	const table = "tasks"
	holder := func(task score.Object) string {
		if task.Text("state") != "active" {
			return ""
		}
		return task.Text("owner")
	}
	if notice.Tree { // the first declaration finds what outside agents held before a restart
		for _, s := range b.app.Agents.List() {
			if s.Outside && s.Live() {
				b.refresh(table, s.Name)
			}
		}
	}
	for _, entry := range notice.Entries {
		if before, after := holder(entry.Before), holder(entry.After); entry.Key.Table == table && before != after {
			b.refresh(table, before)
			b.refresh(table, after)
		}
	}
}

func (b *taskBadges) refresh(table, owner string) {
	if owner == "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	held, err := b.app.Score.Query(table, score.Query{Where: score.Filter{"owner": owner, "state": "active"}, Limit: 1})
	task := ""
	if err != nil {
		b.app.Log.Warn("cannot tell which task a session holds", "session", owner, "error", err)
	} else if len(held) > 0 {
		task = held[0].ID
	}
	b.app.Agents.SetTask(owner, task)
}
