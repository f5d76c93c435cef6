package rules

import (
	"os"
	"path/filepath"
	"slices"

	"ragtime/rules/example"
	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
)

// A Checker checks and tests rule files with no server. All count as trusted, since
// their scripts reach nothing but a throwaway store.
type Checker struct {
	builtIn *folder
	sources sources
	folders []*folder
	chosen  []*file
	queue   lib.Machine
}

// NewChecker reads the built-in rules. Examples that land work need the merge queue's machine.
func NewChecker(queue lib.Machine) *Checker {
	c := &Checker{queue: queue}
	c.builtIn = builtInFolder(rulefile.Parse)
	c.sources = sourcesOf(c.builtIn)
	return c
}

// AddBuiltIn chooses the built-in rule of this name, or with "" all of them. It reports whether there was any.
func (c *Checker) AddBuiltIn(name string) (found bool) {
	for _, f := range c.builtIn.files {
		if name == "" || f.rule != nil && f.rule.Name == name {
			c.chosen, found = append(c.chosen, f), true
		}
	}
	return found
}

// Add chooses a rule file, or all those in a folder. A file in a folder named rules is judged together
// with its neighbours, as a server would load it.
func (c *Checker) Add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	f := &folder{origin: FromHome, dir: path}
	if info.IsDir() {
		f.fill(disk{}.list(path), c.builtIn.modules)
		c.chosen = append(c.chosen, f.files...)
	} else {
		f.dir = filepath.Dir(path)
		if f.fill(disk{}.list(f.dir), c.builtIn.modules); filepath.Base(f.dir) != filepath.Base(rulesDir) {
			f.files = nil
		}
		// It goes last, so that a clash with a neighbour is reported as its own.
		data, err := disk{}.read(path)
		chosen := compile(path, data, f.modules, false)
		if err != nil {
			chosen = &file{path: path, err: unreadable(path, err)}
		}
		f.files = append(slices.DeleteFunc(f.files, func(other *file) bool { return other.path == path }), chosen)
		c.chosen = append(c.chosen, chosen)
	}
	c.folders = append(c.folders, f)
	return nil
}

// each calls visit with every chosen file's entry, and those that it is loaded with.
func (c *Checker) each(visit func(e *entry, all []*entry)) {
	for _, f := range slices.Concat([]*folder{c.builtIn}, c.folders) {
		r := resolver{sources: c.sources, folders: slices.Compact([]*folder{c.builtIn, f}), beside: c.folders}
		r.resolve()
		for _, file := range f.files {
			if slices.Contains(c.chosen, file) {
				visit(r.entries[slices.IndexFunc(r.entries, func(e *entry) bool { return e.file == file })], r.entries)
			}
		}
	}
}

// Check describes the chosen files.
func (c *Checker) Check() (list []Info) {
	c.each(func(e *entry, _ []*entry) { list = append(list, e.describe()) })
	return list
}

// TestResult is how one of a rule's examples went.
type TestResult struct {
	Rule   string `json:"rule"`
	Test   string `json:"test"`
	Passed bool   `json:"passed"`
	// Failure is file:line: cause.
	Failure string `json:"failure,omitempty"`
	// Log is what the scripts logged.
	Log []string `json:"log,omitempty"`
}

// Test runs the chosen files' examples, each on a throwaway store. A file that does not load fails as one test.
func (c *Checker) Test() (results []TestResult) {
	c.each(func(e *entry, all []*entry) {
		if e.problem != nil {
			results = append(results, TestResult{Rule: e.name(), Test: "the file loads", Failure: e.problem.Error()})
			return
		}
		if !e.rule.Enabled {
			return
		}
		stage := example.Stage{ScopeSources: c.sources.scopes, FileSources: c.sources.files, Timer: e.id()}
		stage.Declare = func(s *score.Score, world *lib.World) error {
			world.Queue = c.queue
			return newSet(all, world, func() {}).declare(s)
		}
		for i, test := range e.rule.Tests {
			log, err := stage.Run(e.rule, i)
			result := TestResult{Rule: e.name(), Test: test.Name, Passed: err == nil, Log: log}
			if err != nil {
				result.Failure = err.Error()
			}
			results = append(results, result)
		}
	})
	return results
}
