package score

import (
	"io"
)

// The sources that every Score has.
const (
	SourceGuide    = "guide"    // the guide, built from the rules' docs
	SourceRefusals = "refusals" // the latest refusals
)

// Source serves a file. Set one of Snapshot, Log and Input. The scope is the name
// of the dyn_key directory that the file is in, or "".
type Source struct {
	// Has reports whether this scope has the file. Nil means that all do.
	Has func(scope string) bool
	// Snapshot returns the whole content, which is taken once for each open.
	Snapshot func(scope string) ([]byte, error)
	// Log returns a file that grows. It is asked for on each stat and read.
	Log func(scope string) (Log, error)
	// Input opens a write-only file. An *Error chooses the errno.
	Input func(actor Actor, scope string) (Sink, error)
}

// Log is content that is only appended to. If its size drops, readers such as
// tail start again.
type Log interface {
	io.ReaderAt
	Size() int64
}

// Sink takes what is written to an open input file. Shells see the error of a
// Write but not that of a Flush, and bash writes a line at a time.
type Sink interface {
	io.Writer
	// Flush is called at each close of a descriptor that follows a Write.
	Flush() error
}

// SetScopes registers a dyn_key source. It is called on every lookup, also inside
// transactions.
func (s *Score) SetScopes(name string, scopes func() []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopeSources[name] = scopes
}

// SetSource registers a source of files.
func (s *Score) SetSource(name string, src Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources[name] = src
}

// Scopes returns the subdirectories of a namespace with a DynKey.
func (s *Score) Scopes(n *Namespace) []string {
	s.mu.RLock()
	scopes := s.scopeSources[n.DynKey.Source]
	s.mu.RUnlock()
	if scopes == nil {
		return nil
	}
	return scopes()
}

// source returns the named source if it has a file for this scope.
func (s *Score) source(name, scope string) *Source {
	s.mu.RLock()
	src, ok := s.sources[name]
	s.mu.RUnlock()
	if !ok || src.Has != nil && !src.Has(scope) {
		return nil
	}
	return &src
}
