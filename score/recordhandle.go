package score

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"sync"
	"unicode/utf8"
)

// recordHandle is a record open for writing. It has its own buffer, and the
// record changes only when that holds a whole body.
//
// Shells ignore an error from close, so whatever can be decided is decided in
// the write: bytes that go on the end of the buffer are judged at once. An edit
// in the middle, plain text and Markdown have no visible end, and wait for a flush.
type recordHandle struct {
	s         *Score
	actor     Actor
	appending bool

	mu        sync.Mutex
	target    target
	temporary bool // it saves to a scratch file
	saved     bool // it has saved something
	buf       buffer
	progress
}

// progress is what is known of the buffer since it was last emptied.
type progress struct {
	dirty   bool // it differs from what was opened or saved
	edited  bool // other than by adding to its end
	vetted  bool // the rules have seen the start of its text
	told    bool // its writer has been told why it is not saved
	judged  int  // its length when it was last parsed
	decoded int  // how much of it is known to be UTF-8
	nesting nesting
	spoiled error // nothing added to it can be saved
}

func (s *Score) openRecord(a Actor, at location, flag int, vacant *vacancy) (Handle, error) {
	if vacant != nil && vacant.kind != deleted {
		flag = flag&^os.O_EXCL | os.O_TRUNC
	}
	h := &recordHandle{s: s, actor: a, appending: flag&os.O_APPEND != 0}
	h.target = target{at: at, opened: at, exclusive: flag&os.O_EXCL != 0}
	r, err := s.existing(s.store, at)
	switch {
	case errors.Is(err, NotFound) && flag&os.O_CREATE != 0:
		h.dirty = true
		if vacant != nil && h.target.exclusive {
			h.target.replaces = vacant.record
		}
		return h, nil
	case err != nil:
		return nil, err
	case h.target.exclusive:
		return nil, Errorf(Exists, "%s exists already", at.path)
	case flag&os.O_TRUNC != 0:
		h.dirty = true
	default:
		h.buf = at.content(r)
		h.nesting.scan(h.buf)
	}
	h.target.record = r
	return h, nil
}

func (h *recordHandle) ReadAt(p []byte, offset int64) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.buf.readAt(p, offset)
}

func (h *recordHandle) Size() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return int64(len(h.buf))
}

func (h *recordHandle) WriteAt(p []byte, offset int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spoiled != nil {
		return h.spoiled
	}
	end := int64(len(h.buf))
	if h.appending {
		offset = end
	}
	if offset > MaxFile-int64(len(p)) {
		return h.spoil(errTooLarge)
	}
	h.buf.writeAt(p, offset)
	if offset == end && !h.dirty && !h.target.opened.isPage() && len(bytes.TrimLeft(p, jsonSpace)) == 0 {
		return nil // the newline after what was saved
	}
	h.dirty, h.told = true, false
	if h.edited = h.edited || offset != end; h.edited {
		return nil
	}
	h.nesting.scan(p)
	if err := h.judge(); err != nil || !h.dirty {
		return err
	}
	return h.spoil(h.checkUTF8())
}

// checkUTF8 reads on through the buffer, up to a character that the next write may complete.
func (h *recordHandle) checkUTF8() error {
	for utf8.FullRune(h.buf[h.decoded:]) {
		r, size := utf8.DecodeRune(h.buf[h.decoded:])
		if r == utf8.RuneError && size == 1 {
			return errNotUTF8
		}
		h.decoded += size
	}
	return nil
}

// judge saves a complete object, and refuses bytes that can never be one. To
// stay linear, it parses a long beginning only each time that it has doubled.
func (h *recordHandle) judge() error {
	const short = 4 << 10
	if h.vetted || !h.nesting.closed() && len(h.buf) > short && len(h.buf) < 2*h.judged {
		return nil
	}
	h.judged = len(h.buf)
	b, err := h.target.opened.parse(h.buf)
	switch {
	case errors.Is(err, errEmpty), errors.Is(err, errIncomplete), errors.Is(err, errUnclosed), b.text && err != nil, b.early:
		return nil
	case err != nil:
		return h.spoil(h.explain(err))
	case b.text:
		if h.vetted = true; h.s.isTemporaryCopy(h.target.at, b) {
			return nil
		}
		return h.spoil(h.target.rehearse(h.s, h.actor, b))
	}
	return h.spoil(h.save(b))
}

func (h *recordHandle) save(b body) error {
	var err error
	if h.temporary = h.temporary || h.s.isTemporaryCopy(h.target.at, b); h.temporary {
		err = h.s.scratch.copy(h.actor, h.target.at.path, h.buf)
	} else {
		err = h.target.save(h.s, h.actor, b)
	}
	if err == nil {
		h.dirty, h.saved = false, true
	}
	return err
}

// explain adds to a refusal of bytes what has become of those before them.
func (h *recordHandle) explain(err error) error {
	switch {
	case h.saved:
		return Errorf(CodeOf(err), "%v; what this program wrote before that is saved", err)
	case h.appending && h.target.record != nil:
		return Errorf(CodeOf(err), "%v; a record cannot be appended to: write it whole", err)
	}
	return err
}

// keeping copies the buffer for a refusal that comes too late for a shell to notice.
func (h *recordHandle) keeping(err error) error {
	return &Error{Code: CodeOf(err), Reason: err.Error() + h.s.scratch.keep(h.target.at.path, h.buf), Rule: ruleOf(err)}
}

func (h *recordHandle) spoil(err error) error {
	if err == nil {
		return nil
	}
	h.spoiled = err
	return h.refuse(err)
}

func (h *recordHandle) refuse(err error) error {
	if !h.told {
		_ = h.s.refuseAt(h.actor, Entry{Op: OpWrite, Path: h.target.at.path}, err)
		h.target.restore(h.s, h.actor)
	}
	h.told = true
	return err
}

// Truncate changes the buffer, never the record.
func (h *recordHandle) Truncate(size int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case size > MaxFile:
		return h.spoil(errTooLarge)
	case size == int64(len(h.buf)):
		return nil
	case size == 0 && h.spoiled == nil:
		h.progress = progress{dirty: true}
	default:
		h.dirty, h.edited, h.told = true, true, h.spoiled != nil
	}
	h.buf.resize(size)
	return nil
}

// Touch makes {} of a new, empty file, and does nothing to any other.
func (h *recordHandle) Touch() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.dirty || len(h.buf) > 0 || h.spoiled != nil {
		return nil
	}
	if h.target.record != nil || h.target.replaces != nil { // mv has copied an empty file
		return h.spoil(errEmpty)
	}
	h.target.exclusive = true
	return h.spoil(h.save(body{fields: Object{}, json: "{}"}))
}

func (h *recordHandle) Unsaved() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.dirty && len(h.buf) > 0 && h.spoiled == nil
}

func (h *recordHandle) Flush(final bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spoiled != nil && final {
		return h.spoiled
	}
	if h.spoiled != nil || !h.dirty || len(h.buf) == 0 {
		return nil // a shell flushes before it writes
	}
	b, err := h.target.opened.parse(h.buf)
	switch {
	case err == nil && (final || !b.text):
		if err := h.save(b); err != nil {
			return h.spoil(h.keeping(err))
		}
	case err != nil && final && h.told:
		return err
	case err != nil && final:
		return h.refuse(h.keeping(err))
	}
	return nil
}

func (h *recordHandle) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.dirty || h.told {
		return
	}
	_, err := h.target.opened.parse(h.buf)
	if err == nil {
		err = Errorf(Invalid, "the text came after the program that opened the file had closed it, and was not saved")
	}
	_ = h.refuse(h.keeping(cmp.Or(h.spoiled, err)))
}
