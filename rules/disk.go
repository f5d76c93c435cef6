package rules

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
)

// These bound what one folder, which may come from any repository, can make the server read.
const (
	maxFiles      = 256
	maxEntries    = 4096
	maxFolderSize = 8 << 20
)

// content is the bytes of files, by name.
type content map[string][]byte

// A listing is a folder's rule files and modules as they were read. The name "." is the folder itself.
type listing struct {
	texts    content
	failures map[string]error
}

func (l listing) names() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(l.texts)), maps.Keys(l.failures))))
}

func isRuleFile(name string) bool { return hasExt(name, ".yaml") || hasExt(name, ".yml") }
func isModule(name string) bool   { return hasExt(name, rulefile.ModuleExt) }

// isMisnamed finds a rule file that an editor has saved as text, or whose ending is mistyped.
func isMisnamed(name string) bool {
	return hasExt(name, ".txt") && isRuleFile(name[:len(name)-len(".txt")]) ||
		slices.ContainsFunc([]string{".ymal", ".yalm", ".yam", ".ylm"}, func(ext string) bool { return hasExt(name, ext) })
}

// hasExt leaves out editors' swap, lock and backup files.
func hasExt(name, ext string) bool {
	return strings.EqualFold(filepath.Ext(name), ext) && !strings.HasPrefix(name, ".")
}

// disk reads files. Its zero value serves where there is no server.
type disk struct {
	mount   string // the server's own mount, which it must never touch
	resolve func(mount, path string) (string, error)
}

func (d disk) list(dir string) listing {
	l, size := listing{content{}, map[string]error{}}, 0
	names, err := d.names(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.failures["."] = err
	} else if parent, err := d.locate(filepath.Dir(dir)); err == nil {
		if err := yamlfile.MisnamedFolder(filepath.Join(parent, filepath.Base(dir))); err != nil {
			l.failures["."] = err
		}
	}
	for _, name := range names {
		if size > maxFolderSize {
			l.failures[name] = fmt.Errorf("its folder is over the limit of %d MiB", maxFolderSize>>20)
		} else if isMisnamed(name) {
			l.failures[name] = fmt.Errorf("it is not read until you end its name in .yaml")
		} else if data, err := d.read(filepath.Join(dir, name)); err != nil {
			l.failures[name] = err
		} else {
			l.texts[name], size = data, size+len(data)
		}
	}
	return l
}

// names returns as many as the limits allow, also with an error.
func (d disk) names(dir string) ([]string, error) {
	dir, err := d.locate(dir)
	if err != nil {
		return nil, err
	}
	opened, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	all, err := opened.Readdirnames(maxEntries + 1)
	names := slices.DeleteFunc(slices.Sorted(slices.Values(all)), func(name string) bool { return !isRuleFile(name) && !isModule(name) && !isMisnamed(name) })
	if len(names) > maxFiles || len(all) > maxEntries {
		return names[:min(len(names), maxFiles)], fmt.Errorf("it has more than the limit of %d rule files", maxFiles)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

func (d disk) read(path string) ([]byte, error) {
	path, err := d.locate(path)
	if err != nil {
		return nil, err
	}
	// Closing the database, even after a mere look, would release SQLite's locks on it.
	inHome := d.mount != "" && strings.HasPrefix(path, filepath.Dir(d.mount)+"/")
	if name := filepath.Base(path); inHome && !isRuleFile(name) && !isModule(name) {
		return nil, errors.New("it leads to one of the server's own files")
	}
	return yamlfile.Read(path)
}

func (d disk) locate(path string) (string, error) {
	if d.resolve == nil {
		return path, nil
	}
	return d.resolve(d.mount, path)
}
