// Package needsyou lists what needs the human, and takes them to it.
package needsyou

import (
	"slices"

	"ragtime/cmd/app"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/mux/attention"
	"ragtime/score"
	"ragtime/tui/checklog"
	"ragtime/tui/mail"
	"ragtime/tui/pager"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// Guide takes one client to the items of the queue.
type Guide struct {
	App  *app.App
	Host view.Host
	// visited is the item that the user was last taken to.
	visited string
}

// Next goes to the first item. From one that is left as it was it goes on to the next, so that one cannot hide the rest.
// focused is the shell id of the pane on show.
func (g *Guide) Next(focused string) {
	items := g.App.Attention.Items()
	if len(items) == 0 {
		g.Host.Flash("nothing needs you")
		return
	}
	last := slices.IndexFunc(items, func(item attention.Item) bool {
		session, _ := g.App.Agents.Get(item.ShellID)
		return item.ID == g.visited && (item.Kind != attention.Dialog || session.ShellID == focused || session.Outside)
	})
	if last >= 0 && items[0].Kind == attention.Dialog && items[last].Kind != attention.Dialog && items[0].ShellID != focused {
		last = -1 // a blocked agent comes before the rest of the round
	}
	g.visit(items[(last+1)%len(items)])
}

func (g *Guide) visit(item attention.Item) {
	g.visited = item.ID
	m, isMail := mail.At(g.App.Score, item.Path)
	switch t := g.taskOf(item); {
	case isMail && item.Kind == attention.Message:
		mail.Post{App: g.App, Host: g.Host}.Read(m)
	case t.State == task.Review:
		g.run("review", "--", work.OfTask+t.ID)
	case item.IsInPane() && g.Host.ShowPane(item.ShellID) == nil:
		g.Host.Flash(item.Describe())
		g.App.Attention.Seen(item.ShellID)
	default:
		g.read(item)
	}
}

// read is for an item with no pane to go to. To read it is to meet it, unless it has a cause that lasts.
func (g *Guide) read(item attention.Item) {
	note := pager.Note{Heading: "Needs you", Body: pager.Text(item.Describe()), Actions: g.actions(item)}
	if item.Kind == attention.Waiting {
		note.Actions = append(note.Actions, g.dismissKey(item))
	} else if item.Kind != attention.Dialog {
		g.App.Attention.Resolve(item.ID)
	}
	note.Show(g.Host)
}

// actions lead to what an item is about.
func (g *Guide) actions(item attention.Item) (keys view.Bindings) {
	if r := g.recordOf(item); r != nil {
		keys = append(keys, view.Bind("b", "board", func() { g.run("board", "--", g.App.Score.PathOf(r)) }).Explain("see it on the board"))
	}
	t := g.taskOf(item)
	if t.Landing != nil {
		keys = append(keys, view.Bind("v", "review", func() { g.run("review", "--", work.OfTask+t.ID) }).Explain("review its work"))
	}
	if keys = append(keys, checklog.Key(g.App, g.Host, t)...); item.ShellID == "" {
		return keys
	}
	session, ok := g.App.Agents.Get(item.ShellID)
	if !ok || !session.Live() {
		return keys
	}
	write := view.Bind("m", "message", func() { mail.Post{App: g.App, Host: g.Host}.Write("", session.Name) }).Explain("send a message to " + session.Name)
	return slices.Concat(keys, viewkeys.Pane(g.Host, session), view.Bindings{write})
}

func (g *Guide) dismissKey(item attention.Item) view.Binding {
	return view.Bind("x", "dismiss", func() {
		if m, ok := mail.At(g.App.Score, item.Path); ok && item.Kind == attention.Message {
			mail.Post{App: g.App, Host: g.Host}.MarkRead(m)
		} else if item.Effect != 0 {
			g.Host.Fail(g.App.Score.Settle(item.Effect))
		} else {
			g.App.Attention.Resolve(item.ID)
		}
	})
}

// recordOf finds the record that an item is about, even if it has since moved.
func (g *Guide) recordOf(item attention.Item) *score.Record {
	key, ok := g.App.Score.KeyAt(item.Path)
	if !ok {
		return nil
	}
	r, _ := g.App.Score.Get(key) // without it the item still shows
	return r
}

func (g *Guide) taskOf(item attention.Item) task.Task {
	if r := g.recordOf(item); r != nil && r.Table == task.Table {
		return task.Of(r.Data)
	}
	return task.Task{}
}

func (g *Guide) run(words ...string) { g.Host.Fail(g.Host.Run(words...)) }
