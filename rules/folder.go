package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"ragtime/assets"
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
	path    string
	data    []byte
	modules *rulefile.Modules // what it was compiled with
	rule    *rulefile.Rule    // nil if err is set
	err     error
	good    *rulefile.Rule // the last version that could be loaded, if any

	failure atomic.Pointer[failure]
}

// A folder is the rule files of one tier or project.
type folder struct {
	origin  Origin
	dir     string
	files   []*file
	modules *rulefile.Modules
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
	builtInModules *rulefile.Modules
	mount          string // the server's own mount, which it must never touch
	resolve        func(mount, path string) (string, error)
}

// builtIn reads the rules in the binary. A server has no use for their tests, which come last in each
// file and take most of the time to read.
func (r *reader) builtIn(withTests bool) *folder {
	texts := content{}
	entries, _ := fs.ReadDir(assets.Rules(), ".") // embedded files cannot fail
	for _, entry := range entries {
		texts[entry.Name()], _ = fs.ReadFile(assets.Rules(), entry.Name())
	}
	f := &folder{origin: BuiltIn, dir: "built-in"}
	for name, data := range texts {
		if i := bytes.Index(data, []byte("\ntests:")); i >= 0 && !withTests && isRuleFile(name) {
			texts[name] = data[:i+1]
		}
	}
	r.fill(f, texts, nil)
	for _, file := range f.files {
		file.data, _ = fs.ReadFile(assets.Rules(), filepath.Base(file.path))
	}
	r.builtInModules = f.modules
	return f
}

func compile(path string, data []byte, modules *rulefile.Modules) *file {
	f := &file{path: path, data: data, modules: modules}
	f.rule, f.err = rulefile.Parse(path, data, modules)
	return f
}

func isRuleFile(name string) bool { return hasExt(name, ".yaml") || hasExt(name, ".yml") }
func isModule(name string) bool   { return hasExt(name, rulefile.ModuleExt) }

// hasExt leaves out editors' swap, lock and backup files.
func hasExt(name, ext string) bool {
	return strings.EqualFold(filepath.Ext(name), ext) && !strings.HasPrefix(name, ".")
}

// scan reads the folder again.
func (r reader) scan(f *folder) {
	texts, failures := content{}, map[string]error{}
	names, err := r.list(f.dir)
	if err != nil {
		failures["."] = err
	}
	for _, name := range names {
		if data, err := r.read(filepath.Join(f.dir, name)); err != nil {
			failures[name] = err
		} else {
			texts[name] = data
		}
	}
	r.fill(f, texts, failures)
}

// fill gives a folder these files, and compiles only what has changed, or whose modules have.
func (r reader) fill(f *folder, texts content, failures map[string]error) {
	modules := maps.Clone(texts)
	maps.DeleteFunc(modules, func(name string, _ []byte) bool { return !isModule(name) })
	if f.modules == nil || !maps.EqualFunc(modules, f.modules.Texts, bytes.Equal) {
		f.modules = r.modules(f.dir, modules)
	}
	old := *f
	f.files = nil
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(texts)), maps.Keys(failures)))) {
		path := filepath.Join(f.dir, name)
		previous := cmp.Or(old.find(path), new(file))
		next := previous
		switch {
		case failures[name] != nil:
			next = &file{path: path, err: unreadable(path, failures[name])}
		case isModule(name):
			continue
		case previous.modules != f.modules || !bytes.Equal(texts[name], previous.data):
			next = compile(path, texts[name], f.modules)
		}
		next.good = previous.good
		f.files = append(f.files, next)
	}
}

func (r reader) modules(dir string, texts content) *rulefile.Modules {
	return &rulefile.Modules{Dir: dir, Texts: texts, Fallback: r.builtInModules}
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
		if isRuleFile(entry.Name()) || isModule(entry.Name()) {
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

func (r reader) locate(path string) (string, error) {
	if r.resolve == nil {
		return path, nil
	}
	return r.resolve(r.mount, path)
}
