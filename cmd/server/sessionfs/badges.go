package sessionfs

import (
	"maps"
	"slices"
	"sync"

	"ragtime/cmd/app"
	"ragtime/score"
)

// badges keeps each session's Task true to the records that a namespace's badge selects.
type badges struct {
	*app.App
	mu    sync.Mutex // keeps an older answer from replacing a newer one
	badge *score.Badge
}

func (b *badges) follow(changed score.Changes) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if changed.Tree {
		namespaces := b.Score.Namespaces()
		if i := slices.IndexFunc(namespaces, func(n score.Namespace) bool { return n.Badge != nil }); i >= 0 {
			b.badge = namespaces[i].Badge
		} else {
			b.badge = nil
		}
		for _, s := range b.Agents.List() {
			b.refresh(s.ShellID)
		}
	}
	for _, entry := range changed.Entries {
		if b.badge == nil || entry.Key.Table != b.badge.Table {
			continue
		}
		if before, after := b.holder(entry.Before), b.holder(entry.After); before != after {
			b.refresh(before)
			b.refresh(after)
		}
	}
}

func (b *badges) holder(record score.Object) string {
	if !b.badge.Filter.Matches(record) {
		return ""
	}
	return record.Text(b.badge.Field)
}

func (b *badges) refresh(shellID string) {
	if shellID == "" {
		return
	}
	task := ""
	if b.badge != nil {
		where := score.Filter{b.badge.Field: shellID}
		maps.Copy(where, b.badge.Filter)
		if held, err := b.Score.Query(b.badge.Table, score.Query{Where: where, Limit: 1}); err != nil {
			b.Log.Warn("cannot tell which task a session holds", "session", shellID, "error", err)
		} else if len(held) > 0 {
			task = held[0].ID
		}
	}
	b.Agents.SetTask(shellID, task)
}
