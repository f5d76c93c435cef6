package mux

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ragtime/mux/layout"
	"ragtime/term"
)

const (
	// checkpointEvery is about the most output of a pane that the next server has to replay, unless it is flooding.
	checkpointEvery = 256 << 10
	// longestReplay is the most if it is.
	longestReplay = 8 << 20
	// floodSize is how much a pane that is flooding prints between two looks.
	floodSize = 1 << 20
)

// checkpoint is the first line of a running pane's screen on disk. The next server restores the rest, and replays the log from Offset.
type checkpoint struct {
	PID    int         `json:"pid"`
	Offset int64       `json:"offset"`
	Size   layout.Size `json:"size"`
	Length int         `json:"length"`
	// Title and TitleJob are those of the pane's title.
	Title    string `json:"title,omitempty"`
	TitleJob int    `json:"title_job,omitempty"`
}

// A sketch is a checkpoint that leaves out the scrollback, which is nearly all of the cost. It is
// as good as a whole one once later output has pushed the lines above top out.
type sketch struct {
	offset int64
	top    int
	state  []byte
}

// checkpointer's lock is held while one is written, and comes before the screen's.
type checkpointer struct {
	sync.Mutex
	failing bool
}

func (p *Pane) checkpointFile() string { return filepath.Join(p.dir(), "checkpoint") }

// checkpoint stores the screen if the log no longer tells how it came about, or takes more than most bytes to.
// In the middle of a sequence it does nothing: more output is to come, and with it another try.
func (p *Pane) checkpoint(most int64) {
	p.checkpointer.Lock()
	defer p.checkpointer.Unlock()
	p.mu.Lock()
	header, kept := checkpoint{PID: p.info.PID, Title: p.title.text, TitleJob: p.title.job}, p.kept != nil
	p.mu.Unlock()
	var state []byte
	s, oldest := &p.screen, p.log.oldest()
	s.change(func(e term.Emulator) {
		if !kept || !s.edited && s.stored >= oldest && s.offset-s.stored <= most {
			return
		}
		first, _ := e.Lines()
		if k := s.sketch; k != nil && !s.edited && first >= k.top && k.offset >= max(oldest, s.offset-most) {
			state, header.Offset = k.state, k.offset
		} else {
			state, header.Offset = e.Checkpoint(true), s.offset
		}
		if state != nil {
			header.Size, header.Length = s.size, len(state)
			s.stored, s.edited, s.sketch = header.Offset, false, nil
		}
	})
	if state == nil {
		return
	}
	err := writeCheckpoint(p.checkpointFile(), header, state)
	if err != nil && !p.checkpointer.failing {
		p.mux.options.Log.Warn("a screen may be incomplete after a restart", "pane", p.Name(), "error", err)
	}
	if p.checkpointer.failing = err != nil; err != nil {
		s.change(func(term.Emulator) { s.edited = true })
	}
}

// checkpointInFlood keeps the checkpoint within the log. Halfway to the next one it makes a sketch, which may then do.
func (p *Pane) checkpointInFlood() {
	s, most := &p.screen, min(p.mux.options.Settings().LogLimit/2, longestReplay)
	most -= max(most/8, checkpointEvery) // room for the tries that fall in the middle of a sequence
	p.checkpoint(most)
	s.change(func(e term.Emulator) {
		if s.sketch != nil || s.offset-s.stored <= most/2 {
			return
		}
		if state := e.Checkpoint(false); state != nil {
			_, top := e.Lines()
			s.sketch = &sketch{s.offset, top, state}
		}
	})
}

// checkpointAtLook waits for the end of a flood, which would outdate a checkpoint at once.
func (p *Pane) checkpointAtLook() {
	s, flooding := &p.screen, false
	s.change(func(term.Emulator) { flooding, s.looked = s.offset-s.looked > floodSize, s.offset })
	if flooding {
		p.lookSoon()
	} else {
		p.checkpoint(checkpointEvery)
	}
}

// writeCheckpoint syncs nothing, since no pane outlives the machine. Renaming over a file would make ext4 do so.
func writeCheckpoint(path string, header checkpoint, state []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(file).Encode(header); err == nil {
		_, err = file.Write(state)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(path+".new", path)
}

// readCheckpoint gives a nil state if there is none of this process.
func readCheckpoint(path string, pid int) (header checkpoint, state []byte) {
	for _, path := range []string{path, path + ".new"} {
		data, _ := os.ReadFile(path) // a quiet pane has none
		line, state, _ := bytes.Cut(data, []byte("\n"))
		if json.Unmarshal(line, &header) == nil && header.PID == pid && header.Length == len(state) {
			return header, state
		}
	}
	return checkpoint{}, nil
}

// removeCheckpoint is for a pane whose process has ended.
func (p *Pane) removeCheckpoint() {
	p.checkpointer.Lock()
	defer p.checkpointer.Unlock()
	if p.running() == nil {
		_ = os.Remove(p.checkpointFile()) // one that stays is never read, and goes with the pane
	}
}
