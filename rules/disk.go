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
		} else if sub, _, nested := strings.Cut(name, "/"); nested {
			l.failures[name] = fmt.Errorf("no folder in %s/ is read: move the file up, or rename %s to .%[2]s to keep it out of force", filepath.Base(dir), sub)
		} else if isMisnamed(name) {
			l.failures[name] = errors.New("it is not read until you end its name in .yaml")
		} else if data, err := d.read(filepath.Join(dir, name)); err != nil {
			l.failures[name] = err
		} else {
			l.texts[name], size = data, size+len(data)
		}
	}
	return l
}

// names returns as many as the limits allow, also with an error. Of a subfolder it names one rule file, to be refused.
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
	all, err := opened.ReadDir(maxEntries + 1)
	var names []string
	for _, entry := range all {
		if name := entry.Name(); isRuleFile(name) || isModule(name) || isMisnamed(name) {
			names = append(names, name)
		} else if len(all) > maxFiles { // too many to look into
			continue
		} else if found := d.ruleUnder(filepath.Join(dir, name)); found != "" {
			names = append(names, filepath.Join(name, found))
		}
	}
	slices.Sort(names)
	if len(names) > maxFiles || len(all) > maxEntries {
		return names[:min(len(names), maxFiles)], fmt.Errorf("it has more than the limit of %d rule files", maxFiles)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

// ruleUnder returns the path within a folder of its first rule file, or "". Hidden folders are passed over.
func (d disk) ruleUnder(dir string) (found string) {
	located, err := d.locate(dir)
	if err != nil || strings.HasPrefix(filepath.Base(dir), ".") {
		return ""
	}
	seen := 0
	_ = fs.WalkDir(os.DirFS(located), ".", func(path string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil || seen > maxFiles:
			return fs.SkipAll
		case path != "." && entry.IsDir() && (entry.Name()[0] == '.' || filepath.Join(located, path) == d.mount):
			return fs.SkipDir
		case isRuleFile(entry.Name()):
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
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
