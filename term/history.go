package term

import "slices"

const (
	blockLines = 128
	// lineBudget is what a line may cost on average, in bytes. Output that changes
	// style at every cell of a wide screen keeps fewer lines rather than more memory.
	lineBudget = 2048
	// reusedBlockCap bounds the block that is kept for reuse, so that a flood allocates nothing.
	reusedBlockCap = 64 << 10
)

// history is the scrollback: packed lines, numbered from first up to end.
type history struct {
	limit      int
	first, end int
	blocks     []block
	base       int // the number of the first line of blocks[0]
	bytes      int
	spare      block
}

// block holds blockLines lines. Each is a byte that says whether it wrapped, then its packed form.
type block struct {
	data   []byte
	starts []uint32
}

// push adds a line, and drops the oldest if it is past the limit. Narrowing the
// screen makes more lines than the limit; those go gradually, so that splitting a
// window for a moment costs no scrollback.
func (h *history) push(packed []byte, wrapped bool) {
	h.add(packed, wrapped)
	h.dropBefore(min(h.end-h.limit, h.first+2))
}

func (h *history) add(packed []byte, wrapped bool) {
	if h.end-h.base == len(h.blocks)*blockLines {
		h.grow()
	}
	b := &h.blocks[len(h.blocks)-1]
	b.starts = append(b.starts, uint32(len(b.data)))
	var flag byte
	if wrapped {
		flag = 1
	}
	b.data = append(append(b.data, flag), packed...)
	h.bytes += len(packed)
	h.end++
}

func (h *history) grow() {
	next := block{h.spare.data[:0], h.spare.starts[:0]}
	if n := len(h.blocks); n > 0 && next.data == nil {
		// The last block's size is the best guess, and saves growing by doubling.
		next = block{make([]byte, 0, len(h.blocks[n-1].data)*17/16), make([]uint32, 0, blockLines)}
	}
	h.blocks, h.spare = append(h.blocks, next), block{}
}

// dropBefore removes the lines before n, and more if they are over their budget.
func (h *history) dropBefore(n int) {
	h.first = max(h.first, n)
	for len(h.blocks) > 1 && (h.first-h.base >= blockLines || h.bytes > (h.limit+blockLines)*lineBudget) {
		oldest := h.blocks[0]
		h.blocks = slices.Delete(h.blocks, 0, 1)
		h.bytes -= len(oldest.data) - blockLines
		h.base += blockLines
		h.first = max(h.first, h.base)
		if cap(oldest.data) <= reusedBlockCap {
			h.spare = oldest
		}
	}
}

// at returns line n, which must be kept.
func (h *history) at(n int) (packed []byte, wrapped bool) {
	b, i := &h.blocks[(n-h.base)/blockLines], (n-h.base)%blockLines
	data := b.data
	if i+1 < len(b.starts) {
		data = data[:b.starts[i+1]]
	}
	return data[b.starts[i]+1:], data[b.starts[i]] != 0
}

// row returns line n for a reader, in buffer.
func (h *history) row(n int, buffer *[]Cell) Row {
	if n < h.first || n >= h.end {
		return Row{}
	}
	packed, wrapped := h.at(n)
	*buffer = unpack((*buffer)[:0], packed)
	return Row{Cells: *buffer, Wrapped: wrapped}
}

// dropFrom removes line n and those after it.
func (h *history) dropFrom(n int) {
	for ; h.end > n; h.end-- {
		b := &h.blocks[len(h.blocks)-1]
		last := len(b.starts) - 1
		h.bytes -= len(b.data) - int(b.starts[last]) - 1
		b.data, b.starts = b.data[:b.starts[last]], b.starts[:last]
		if last == 0 {
			h.blocks = h.blocks[:len(h.blocks)-1]
		}
	}
}

// emptyAt returns a history with the same limit, whose next line is number n.
func (h *history) emptyAt(n int) history {
	return history{limit: h.limit, first: n, end: n, base: n}
}
