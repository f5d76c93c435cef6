package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"ragtime/assets"
	projects "ragtime/cmd/project"
	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
)

// maxFiles bounds what one folder, which may come from any repository, can make the server read.
const maxFiles = 256

// Origin is the tier that a rule comes from.
type Origin string

// The tiers. A later one may replace a rule of an earlier one.
const (
	BuiltIn     Origin = "built-in"
	FromHome    Origin = "home"
	FromProject Origin = "project"
)

// A file is a rule file as it was last read.
type file struct {
	path string
	data []byte
	rule *rulefile.Rule // nil if err is set
	err  error
	good *rulefile.Rule // the last version that could be loaded, if any

	failure atomic.Pointer[failure]
}

// A folder is the rule files of one tier or project.
type folder struct {
	origin Origin
	dir    string
	files  []*file
	// The rest applies to a project's folder.
	project string
	trusted bool
	// outdated says why each file that is a trusted copy runs in place of what is on disk.
	outdated map[*file]error
}

func (f *folder) find(path string) *file {
	if i := slices.IndexFunc(f.files, func(file *file) bool { return file.path == path }); i >= 0 {
		return f.files[i]
	}
	return nil
}

// A reader reads and compiles rule files.
type reader struct {
	library lib.Names
	mount   string // the server's own mount, which it must never touch
}

// builtIn reads the rules in the binary. A server has no use for their tests, which come last in each
// file and take most of the time to read.
func (r reader) builtIn(withTests bool) *folder {
	f := &folder{origin: BuiltIn}
	entries, _ := fs.ReadDir(assets.Rules(), ".") // embedded files cannot fail
	for _, entry := range entries {
		data, _ := fs.ReadFile(assets.Rules(), entry.Name())
		needed := data
		if i := bytes.Index(data, []byte("\ntests:")); i >= 0 && !withTests {
			needed = data[:i+1]
		}
		compiled := r.compile("built-in/"+entry.Name(), needed)
		compiled.data = data
		f.files = append(f.files, compiled)
	}
	return f
}

func (r reader) compile(path string, data []byte) *file {
	f := &file{path: path, data: data}
	f.rule, f.err = rulefile.Parse(path, data, r.library)
	return f
}

// isRuleFile leaves out editors' swap, lock and backup files.
func isRuleFile(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(name, ".")
}

// scan reads the folder again, and compiles only what changed.
func (r reader) scan(f *folder) {
	old := *f
	f.files = nil
	names, err := r.list(f.dir)
	if err != nil {
		f.files = []*file{{path: f.dir, err: unreadable(f.dir, err)}}
	}
	for _, name := range names {
		path := filepath.Join(f.dir, name)
		f.files = append(f.files, r.reread(path, cmp.Or(old.find(path), new(file))))
	}
}

func (r reader) reread(path string, previous *file) *file {
	data, err := r.read(path)
	switch {
	case err != nil:
		return &file{path: path, err: unreadable(path, err), good: previous.good}
	case previous.data != nil && bytes.Equal(data, previous.data):
		return previous
	}
	next := r.compile(path, data)
	next.good = previous.good
	return next
}

func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return &yamlfile.Error{File: path, Line: 1, Cause: "cannot be read: " + err.Error()}
}

func (r reader) list(dir string) (names []string, err error) {
	dir, err = r.locate(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if isRuleFile(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if len(names) > maxFiles {
		return nil, fmt.Errorf("it has more than the limit of %d rule files", maxFiles)
	}
	return names, err
}

func (r reader) read(path string) ([]byte, error) {
	path, err := r.locate(path)
	if err != nil {
		return nil, err
	}
	return yamlfile.Read(path)
}

func (r reader) locate(path string) (string, error) { return projects.Locate(r.mount, path) }
