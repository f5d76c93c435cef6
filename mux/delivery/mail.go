package delivery

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Mail is text that waits to be put in an agent's context.
type Mail struct {
	ID     int64 // ids rise in the order of sending
	From   string
	Text   string
	Urgent bool // deliver at the next tool call
	// Where tells an agent with these tools how to find the file that holds it. It is nil if there is none.
	Where func(tools string) string

	repeat    bool // it was handed over before, and no receipt came
	mentioned bool // the agent has been asked to read it from its file
}

// Box holds a session's unread mail. It outlives the agents that run in the session.
// Nothing in it costs more for the mail that waits.
type Box struct {
	// Journal names a file whose first line lists the mail which has been handed over and has no
	// stored receipt, so that the next server knows what the agent may have had.
	Journal string

	waiting, urgent []*Mail        // by id
	arrived         map[int64]bool // those whose receipts are being stored
	handed          []string       // the journal as the last server left it
}

func byID(m *Mail, id int64) int { return cmp.Compare(m.ID, id) }

func insert(list []*Mail, m *Mail) []*Mail {
	if i, found := slices.BinarySearchFunc(list, m.ID, byID); !found {
		return slices.Insert(list, i, m)
	}
	return list
}

func remove(list []*Mail, id int64) []*Mail {
	switch i, found := slices.BinarySearchFunc(list, id, byID); {
	case !found:
		return list
	case i == 0:
		list[0] = nil
		return list[1:]
	default:
		return slices.Delete(list, i, i+1)
	}
}

// Add puts mail in its place. Adding it again changes nothing.
func (b *Box) Add(m Mail) {
	if b.arrived == nil {
		journal, _ := os.ReadFile(b.Journal) // most sessions have none
		line, _, _ := strings.Cut(string(journal), "\n")
		b.arrived, b.handed = map[int64]bool{}, strings.Fields(line)
	}
	if b.arrived[m.ID] {
		return
	}
	m.repeat = slices.Contains(b.handed, strconv.FormatInt(m.ID, 10))
	if b.waiting = insert(b.waiting, &m); m.Urgent {
		b.urgent = insert(b.urgent, &m)
	}
}

// Remove drops mail that was taken back, or whose receipt is stored.
func (b *Box) Remove(id int64) {
	b.waiting, b.urgent = remove(b.waiting, id), remove(b.urgent, id)
	stored := b.arrived[id]
	if delete(b.arrived, id); stored && b.Unread() == 0 {
		b.noteHanded(nil) // the next server may give the id to new mail, which is no repeat
	}
}

// Waiting counts the mail that the agent does not have.
func (b *Box) Waiting() int { return len(b.waiting) }

// Unread also counts the mail whose receipt is not yet stored.
func (b *Box) Unread() int { return len(b.waiting) + len(b.arrived) }

// All returns the mail that waits.
func (b *Box) All() (all []Mail) {
	for _, m := range b.waiting {
		all = append(all, *m)
	}
	return all
}

// arrive reports whether the mail still waited.
func (b *Box) arrive(id int64) bool {
	_, found := slices.BinarySearchFunc(b.waiting, id, byID)
	if found {
		b.Remove(id)
		b.arrived[id] = true
	}
	return found
}

func (b *Box) noteHanded(mail []*Mail) {
	var ids []byte
	for _, m := range mail {
		ids = fmt.Append(ids, m.ID, " ")
	}
	for id := range b.arrived {
		ids = fmt.Append(ids, id, " ")
	}
	// Written over the last line, it needs no room on a full disk. If it fails even so, mail must flow.
	if file, err := os.OpenFile(b.Journal, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append(ids, '\n'))
		file.Close()
	}
}

// pick returns the mail that goes next in limit bytes, in the order of sending. Urgent mail has the
// first claim on the room, and so overtakes only what does not fit. In a hurry, nothing goes after it.
func (b *Box) pick(limit int, hurry bool) (picked []*Mail) {
	room := limit - len(footer)
	take := func(m *Mail) bool {
		size := m.size(room)
		if size > room {
			return false
		}
		room, picked = room-size, insert(picked, m)
		return true
	}
	for _, m := range b.urgent {
		if m.fits(limit) && !take(m) {
			break
		}
	}
	for _, m := range b.waiting {
		last := len(picked) == 0 || m.ID > picked[len(picked)-1].ID
		if _, taken := slices.BinarySearchFunc(picked, m.ID, byID); !taken && (hurry && last || !take(m)) {
			break
		}
	}
	return picked
}
