package score

import (
	"bytes"
	"io"
	"os"
	"path"
	"strings"
	"sync"

	"ragtime/score/store"
)

// MaxFile bounds what an open file can hold. It is well over a record's limit,
// because a record is read back indented.
const MaxFile = 8 * store.MaxSize

// Handle is an open file. Its methods are safe for concurrent use, and record
// their own refusals.
type Handle interface {
	io.ReaderAt
	WriteAt(p []byte, offset int64) error
	Truncate(size int64) error
	Size() int64
	// Touch is a change of the file's times.
	Touch() error
	// Flush is an fsync, or the close of a descriptor. It is final when the
	// process that opened the file closes its last descriptor for it; children
	// close copies at any time, and so does a shell between two commands.
	Flush(final bool) error
	// Close comes when the last descriptor has gone. It saves nothing.
	Close()
}

// Buffered is a Handle whose final flush may have something to decide.
type Buffered interface {
	Unsaved() bool
}

// OpenFile opens a file with the flags of os.OpenFile.
func (s *Score) OpenFile(a Actor, path string, flag int) (Handle, error) {
	at, err := s.locate(path)
	if flag&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC) == 0 {
		if err != nil {
			return nil, err
		}
		return s.openToRead(at)
	}
	var h Handle
	if err == nil {
		h, err = s.openToWrite(a, at, flag)
	}
	if CodeOf(err) == Exists {
		return nil, err // O_EXCL asks a question
	}
	return h, s.refuseAt(a, Entry{Op: OpWrite, Path: clean(path)}, err)
}

func (s *Score) openToRead(at location) (Handle, error) {
	info, err := s.stat(at)
	switch {
	case err != nil:
		return nil, err
	case info.Dir:
		return nil, Errorf(IsDir, "/%s is a directory", at.path)
	case at.source == nil && info.Record == nil:
		return s.scratch.open(Actor{}, at.path, os.O_RDONLY)
	case at.source != nil && at.source.Log != nil:
		return logHandle{at: at}, nil
	}
	return OpenContent(info.Content), nil // an input file reads as empty, for grep -r
}

func (s *Score) openToWrite(a Actor, at location, flag int) (Handle, error) {
	if at.source != nil && at.source.Input != nil {
		sink, err := at.source.Input(a, at.scope)
		return &inputHandle{s: s, actor: a, path: at.path, sink: sink}, err
	}
	var vacant *vacancy
	if flag&os.O_CREATE != 0 {
		vacant = s.vacancies.fill(a, at.path)
	}
	if err := s.checkWritable(at); err != nil {
		return nil, err
	}
	if lower := strings.ToLower(path.Ext(at.path)); lower != path.Ext(at.path) && isRecordName(strings.ToLower(path.Base(at.path))) {
		return nil, Errorf(Invalid, "%s would be no record: write %s in small letters", at.path, lower)
	}
	if !at.isRecord() {
		return s.scratch.open(a, at.path, flag)
	}
	return s.openRecord(a, at, flag, vacant)
}

// readOnly is the writing half of a handle that cannot write.
type readOnly struct{}

func (readOnly) WriteAt([]byte, int64) error { return ReadOnly }
func (readOnly) Truncate(int64) error        { return ReadOnly }
func (readOnly) Touch() error                { return nil }
func (readOnly) Flush(bool) error            { return nil }
func (readOnly) Close()                      {}

// OpenContent opens one version of a file, as Stat returned it, for reading.
func OpenContent(content []byte) Handle { return contentHandle{Reader: bytes.NewReader(content)} }

type contentHandle struct {
	readOnly
	*bytes.Reader
}

type logHandle struct {
	readOnly
	at location
}

func (h logHandle) ReadAt(p []byte, offset int64) (int, error) {
	log, err := h.at.source.Log(h.at.scope)
	if err != nil {
		return 0, err
	}
	return log.ReadAt(p, offset)
}

func (h logHandle) Size() int64 {
	log, err := h.at.source.Log(h.at.scope)
	if err != nil {
		return 0
	}
	return log.Size()
}

type inputHandle struct {
	s     *Score
	actor Actor
	path  string

	mu      sync.Mutex
	sink    Sink
	written bool // since the last flush
}

func (h *inputHandle) WriteAt(p []byte, _ int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := h.sink.Write(p)
	h.written = h.written || err == nil
	return h.s.refuseAt(h.actor, Entry{Op: OpWrite, Path: h.path}, err)
}

func (h *inputHandle) Flush(bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.written {
		return nil
	}
	h.written = false
	return h.s.refuseAt(h.actor, Entry{Op: OpWrite, Path: h.path}, h.sink.Flush())
}

func (*inputHandle) ReadAt([]byte, int64) (int, error) { return 0, io.EOF }
func (*inputHandle) Truncate(int64) error              { return nil }
func (*inputHandle) Size() int64                       { return 0 }
func (*inputHandle) Touch() error                      { return nil }
func (*inputHandle) Close()                            {}

// buffer is the bytes of an open file.
type buffer []byte

func (b buffer) readAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(b).ReadAt(p, offset)
}

func (b *buffer) resize(size int64) {
	if grow := int(size) - len(*b); grow > 0 {
		*b = append(*b, make([]byte, grow)...)
	}
	*b = (*b)[:size]
}

func (b *buffer) writeAt(p []byte, offset int64) {
	b.resize(max(int64(len(*b)), offset+int64(len(p))))
	copy((*b)[offset:], p)
}
