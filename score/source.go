package score

import "io"

// The sources that every Score has.
const (
	SourceGuide    = "guide"    // the guide, built from the rules' docs
	SourceRefusals = "refusals" // the latest refusals
)

// Source serves a file. Set one of Snapshot, Log and Input. The key is the name
// of the dyn_key directory that the file is in, or "".
type Source struct {
	// Has reports whether this key has the file. Nil means that all do.
	Has func(key string) bool
	// Snapshot returns the whole content, which is taken once for each open.
	Snapshot func(key string) ([]byte, error)
	// Log returns a file that grows. It is asked for on each stat and read.
	Log func(key string) (Log, error)
	// Input opens a write-only file. An *Error chooses the errno.
	Input func(actor Actor, key string) (Sink, error)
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
