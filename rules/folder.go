package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"ragtime/assets"
	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
	"ragtime/term/rescue"
)

// Origin is the tier that a rule comes from.
type Origin string

// The tiers. A later one may replace a rule of an earlier one.
const (
	BuiltIn     Origin = "built-in"
	FromHome    Origin = "home"
	FromProject Origin = "project"
)

// A file is a rule file as it was last compiled.
type file struct {
	path    string
	data    []byte
	modules *rulefile.Modules // what it was compiled with
	rule    *rulefile.Rule    // nil if err is set
	err     error
	good    *rulefile.Rule // the last version that could be loaded, if any

	failure atomic.Pointer[failure]
}

// A folder is the compiled rule files of one tier or project.
type folder struct {
	origin  Origin
	dir     string
	files   []*file
	modules *rulefile.Modules
	// The rest applies to a project's folder.
	project   string
	untrusted bool
	// outdated says why each file that is a trusted copy runs in place of what is on disk.
	outdated map[*file]error
}

func (f *folder) find(path string) *file {
	if i := slices.IndexFunc(f.files, func(file *file) bool { return file.path == path }); i >= 0 {
		return f.files[i]
	}
	return nil
}

// builtInFolder reads the rules in the binary.
func builtInFolder(parse func(path string, data []byte, modules *rulefile.Modules) (*rulefile.Rule, error)) *folder {
	f := &folder{origin: BuiltIn, dir: "built-in"}
	f.modules = &rulefile.Modules{Dir: f.dir, Texts: content{}}
	entries, _ := fs.ReadDir(assets.Rules(), ".") // embedded files cannot fail
	for _, entry := range entries {
		if data, _ := fs.ReadFile(assets.Rules(), entry.Name()); isModule(entry.Name()) {
			f.modules.Texts[entry.Name()] = data
		} else {
			f.files = append(f.files, &file{path: filepath.Join(f.dir, entry.Name()), data: data, modules: f.modules})
		}
	}
	var compiling sync.WaitGroup
	for _, file := range f.files {
		file.err = errors.New("internal error: see the server's log") // stands only after a panic
		compiling.Go(rescue.Func("compiling a rule", func() { file.rule, file.err = parse(file.path, file.data, f.modules) }))
	}
	compiling.Wait()
	return f
}

// fill gives a folder these files, and compiles only what has changed, or whose modules have.
func (f *folder) fill(l listing, builtIn *rulefile.Modules) {
	modules := maps.Clone(l.texts)
	maps.DeleteFunc(modules, func(name string, _ []byte) bool { return !isModule(name) || f.untrusted })
	if f.modules == nil || f.modules.Dir != f.dir || !maps.EqualFunc(modules, f.modules.Texts, bytes.Equal) {
		f.modules = &rulefile.Modules{Dir: f.dir, Texts: modules, Fallback: builtIn}
	}
	old := *f
	f.files = nil
	for _, name := range l.names() {
		path := filepath.Join(f.dir, name)
		previous := cmp.Or(old.find(path), new(file))
		next := previous
		switch {
		case l.failures[name] != nil:
			next = &file{path: path, err: unreadable(path, l.failures[name])}
		case isModule(name):
			continue
		case f.untrusted && (len(f.files) >= maxUntrustedFiles || len(l.texts[name]) > maxUntrustedSize):
			cause := fmt.Sprintf("reading more than %d files, or one of over %d KiB, %v", maxUntrustedFiles, maxUntrustedSize>>10, ErrUntrusted)
			next = &file{path: path, data: l.texts[name], err: held{&yamlfile.Error{File: path, Line: 1, Cause: cause}}}
		case previous.modules != f.modules || !bytes.Equal(l.texts[name], previous.data):
			next = compile(path, l.texts[name], f.modules, f.untrusted)
		}
		next.good = previous.good
		f.files = append(f.files, next)
	}
}

func compile(path string, data []byte, modules *rulefile.Modules, untrusted bool) *file {
	f := &file{path: path, data: data, modules: modules}
	if untrusted {
		f.rule, f.err = rulefile.ParseNamespaces(path, data, maxUntrustedSize)
	} else {
		f.rule, f.err = rulefile.Parse(path, data, modules)
	}
	return f
}

func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return &yamlfile.Error{File: path, Line: 1, Cause: "cannot be read: " + err.Error()}
}
