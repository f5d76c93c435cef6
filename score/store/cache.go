package store

// recordCache holds the latest version of records in use, and nil for keys that
// have none: the kernel looks a name up several times for one operation. When
// the newer half is full, the older is dropped.
type recordCache struct {
	newer, older map[Key]*Record
	bytes        int // of newer
	commits      uint64
}

const cacheHalf = 512 << 10

func (c *recordCache) get(k Key) (*Record, bool) {
	if r, ok := c.newer[k]; ok {
		return r, true
	}
	r, ok := c.older[k]
	return r, ok
}

func (c *recordCache) put(k Key, r *Record) {
	if c.newer == nil || c.bytes > cacheHalf {
		c.newer, c.older, c.bytes = map[Key]*Record{}, c.newer, 0
	}
	if old, ok := c.newer[k]; ok {
		c.bytes -= footprint(old)
	}
	c.newer[k] = r
	c.bytes += footprint(r)
}

func (c *recordCache) clear() { c.newer, c.older = nil, nil }

// footprint estimates the memory of an entry, whose body is held both as text and decoded.
func footprint(r *Record) int {
	if r == nil {
		return 128
	}
	return 640 + 3*len(r.body)
}
