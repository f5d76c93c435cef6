package mail

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/score"
	"ragtime/tui/picker"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// page is how many messages are read at a time, and searched how many of the latest a search looks through.
const page, searched = 60, 1000

// Mailbox is the messages view: a list, newest first, over the selected message.
type Mailbox struct {
	post     Post
	to       string // "" for everyone's mail
	limit    int
	latest   []Message
	messages []Message // those of latest that the search finds
	search   viewkeys.Search
	err      error
	list     view.List
}

// New returns the view on the mail to one recipient, or with "" on all mail.
func New(a *app.App, host view.Host, to string) *Mailbox {
	return &Mailbox{post: Post{a, host}, to: to, limit: page}
}

// Placement implements view.View.
func (*Mailbox) Placement() view.Placement { return view.Full }

// Hints implements view.View.
func (b *Mailbox) Hints() []view.Hint { return b.keys().Hints() }

// Update implements view.View.
func (b *Mailbox) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		if msg.Has(view.Records) {
			b.load()
		}
	case tea.KeyPressMsg:
		b.keys().Press(msg)
		b.load()
	case tea.MouseWheelMsg:
		b.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		b.list.Click(msg.Y-theme.TitleRows, len(b.messages))
	}
	return nil
}

func (b *Mailbox) load() {
	before, selected := b.selected()
	if b.search.Text != "" {
		b.limit = max(b.limit, searched)
	}
	b.latest, b.err = Latest(b.post.App.Score, b.to, b.limit, b.latest)
	b.messages = slices.DeleteFunc(slices.Clone(b.latest), func(m Message) bool { return !b.search.Finds(m.From, m.To, m.Text) })
	b.list.Keep(len(b.messages), func(i int) bool { return selected && b.messages[i].Key == before.Key })
}

func (b *Mailbox) selected() (Message, bool) {
	if b.list.Chosen >= len(b.messages) {
		return Message{}, false
	}
	return b.messages[b.list.Chosen], true
}

func (b *Mailbox) step(rows int) {
	if b.list.Chosen+rows >= b.limit {
		b.limit += page
		b.load()
	}
	b.list.Step(rows, len(b.messages))
}

func (b *Mailbox) keys() view.Bindings {
	host := b.post.Host
	keys := append(view.Motion(b.list.Height(), b.step), view.Bind("n", "new", b.post.compose))
	if m, ok := b.selected(); ok {
		keys = slices.Concat(keys, b.post.replyKey(m), view.Bindings{
			view.Bind("enter", "read", func() { b.post.Read(m) }),
			view.Bind("x", "delete", func() { b.post.remove(m) }),
		}, viewkeys.Pane(host, b.post.other(m)))
	}
	keys = append(keys, view.Bind("u", "undo", b.post.undo), view.Bind("tab", "mailbox", b.chooseMailbox))
	return append(keys, b.search.Keys(host, b, b.keys, b.load)...)
}

func (b *Mailbox) chooseMailbox() {
	t := b.post.Host.Theme()
	choices := []picker.Choice{{Name: everyone}, {Name: score.Human, Remark: theme.S(t.Muted, "yours")}}
	for _, s := range b.post.App.Agents.List() {
		choices = append(choices, picker.Choice{Name: s.Name, Remark: Badge(t, s.Unread)})
	}
	picker.Show(b.post.Host, "Show the mail to", choices, func(to string) {
		if to == everyone {
			to = ""
		}
		b.to, b.limit, b.messages, b.list = to, page, nil, view.List{}
		b.load()
	})
}
