package term

import "sync"

const idBits = 29

// Clusters and links are too big for a cell, which holds their ids. The tables
// are shared by all emulators so that a frame can mix cells of several panes. An
// emulator keeps no cluster's id from one write to the next.
var (
	clusters = internTable{capacity: 1 << 16}
	links    = internTable{capacity: 1 << 14}
)

// internTable numbers the latest strings it was given. Past its capacity the
// oldest is forgotten, and its id resolves to nothing rather than to another string.
type internTable struct {
	capacity uint32

	mu    sync.Mutex
	ids   map[string]uint32
	slots []internSlot
	last  uint32
}

type internSlot struct {
	id   uint32
	text string
}

func (t *internTable) intern(text []byte) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id, ok := t.ids[string(text)]; ok {
		return id
	}
	if t.ids == nil {
		t.ids = map[string]uint32{}
	}
	t.last = t.last%(1<<idBits-1) + 1
	slot := internSlot{t.last, string(text)}
	if i := (slot.id - 1) % t.capacity; int(i) < len(t.slots) {
		delete(t.ids, t.slots[i].text)
		t.slots[i] = slot
	} else {
		t.slots = append(t.slots, slot)
	}
	t.ids[slot.text] = slot.id
	return slot.id
}

func (t *internTable) lookup(id uint32) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := (id - 1) % t.capacity; int(i) < len(t.slots) && t.slots[i].id == id {
		return t.slots[i].text
	}
	return ""
}
