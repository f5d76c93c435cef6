package mux

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// spool is where a process's output waits for the log. It is memory that the keeper holds too, and the kernel
// reads straight into it, so there is no moment at which a crash loses a byte, and no write for each echoed key.
//
// The next server may be a later version, so its layout is fixed: the offsets below, and then the data. Past the
// data it is all zero, which is how the end is found after a crash.
type spool struct {
	memory, data []byte
	filled       int
}

// An offset counts from the first byte that the process printed.
type offset int

const (
	spoolStart offset = 8 * iota // of the data
	logged                       // up to here it has gone to the log
	newerStart                   // of the log's newer file
	gapEnd                       // the log has all from here on, as far back as it goes
	shown                        // up to here it is on the screen, and its queries are answered

	spoolHeader = 64
	spoolSize   = 64 << 10
)

func newSpoolFile() (*os.File, error) {
	file, err := memoryFile()
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(spoolSize); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func mapSpool(file *os.File) (*spool, error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, spoolSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return &spool{memory: memory, data: memory[spoolHeader:]}, nil
}

func (s *spool) get(which offset) int64 { return int64(binary.LittleEndian.Uint64(s.memory[which:])) }

func (s *spool) set(which offset, to int64) {
	binary.LittleEndian.PutUint64(s.memory[which:], uint64(to))
}

func (s *spool) end() int64 { return s.get(spoolStart) + int64(s.filled) }

// unlogged is the data that has not gone to the log.
func (s *spool) unlogged() []byte { return s.data[s.get(logged)-s.get(spoolStart) : s.filled] }

// empty makes room, once all is logged.
func (s *spool) empty() {
	clear(s.data[:s.filled])
	s.set(spoolStart, s.end())
	s.filled = 0
}

// recover finds where the last server was, given the size of the log's newer file.
func (s *spool) recover(newer int64) {
	start := s.get(spoolStart)
	s.filled = len(bytes.TrimRight(s.data, "\x00"))
	s.filled = max(s.filled, int(max(s.get(logged), s.get(shown))-start)) // it may end in zeros of its own
	s.set(logged, min(max(s.get(logged), s.get(newerStart)+newer), s.end()))
}

func (s *spool) close() { _ = unix.Munmap(s.memory) } // it fails only for what is not mapped
