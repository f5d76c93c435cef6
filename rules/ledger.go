package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"ragtime/rules/rulefile"
	"ragtime/score"
)

const (
	ledgerBlob  = "rules"
	goodBlob    = "rules/good:"    // followed by a file's path
	modulesBlob = "rules/modules:" // followed by a rule file's path: the modules of its good version
	trustBlob   = "rules/trusted:" // followed by a project's root
)

// A ledger is what the engine remembers across restarts.
type ledger struct {
	// Tables holds the project that first showed each table, and so may go on showing it while untrusted.
	Tables map[string]string `json:"tables"`
	// Good holds the hash of each file's last good version, whose text is in a blob of its own.
	Good map[string]goodVersion `json:"good"`
	// Checkouts holds where a project's files were last read, if that was not its root.
	Checkouts map[string]string `json:"checkouts,omitempty"`

	score *score.Score
	saved string
}

type goodVersion struct {
	Hash    string `json:"hash"`
	Project string `json:"project,omitempty"`
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func openLedger(s *score.Score) (*ledger, error) {
	l := &ledger{score: s, Tables: map[string]string{}, Good: map[string]goodVersion{}, Checkouts: map[string]string{}}
	empty, _ := json.Marshal(l) // strings cannot fail
	l.saved = string(empty)
	data, err := s.Blob(ledgerBlob)
	if err == nil && data != nil {
		l.saved, err = string(data), json.Unmarshal(data, l)
	}
	if err != nil {
		return nil, fmt.Errorf("read the state of the rules: %w", err)
	}
	return l, nil
}

func (l *ledger) save() error {
	data, _ := json.Marshal(l) // strings cannot fail
	if string(data) == l.saved {
		return nil
	}
	if err := l.score.SetBlob(ledgerBlob, data); err != nil {
		return fmt.Errorf("save the state of the rules: %w", err)
	}
	l.saved = string(data)
	return nil
}

// trust records a project's content, or with none forgets the project.
func (l *ledger) trust(root string, c content) error {
	var data []byte
	if len(c) > 0 {
		data, _ = json.Marshal(c) // bytes cannot fail
	}
	if err := l.score.SetBlob(trustBlob+root, data); err != nil {
		return fmt.Errorf("save the trust in %s: %w", root, err)
	}
	return nil
}

// trusted returns the content that a project was trusted with, if any.
func (l *ledger) trusted(root string) (c content, err error) {
	data, err := l.score.Blob(trustBlob + root)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		return nil, fmt.Errorf("read the trust in %s: %w", root, err)
	}
	return c, nil
}

// mayClaim keeps an untrusted project from the records that another rule left behind, or keeps under a
// name that it works out as it runs.
func (l *ledger) mayClaim(project, table string) bool {
	if l.Tables[table] == project {
		return true
	}
	records, err := l.score.Query(table, score.Query{Limit: 1})
	return err == nil && len(records) == 0
}

// recall gives files the last good version that an earlier server knew.
func (l *ledger) recall(f *folder) {
	for _, file := range f.files {
		good, known := l.Good[file.path]
		switch {
		case file.good != nil || !known:
		case file.rule != nil && versionHash(file.rule) == good.Hash:
			file.good = file.rule
		default:
			text, err := l.score.Blob(goodBlob + file.path)
			var modules content
			if data, _ := l.score.Blob(modulesBlob + file.path); err == nil && (data == nil || json.Unmarshal(data, &modules) == nil) {
				file.good = compile(file.path, text, &rulefile.Modules{Dir: f.dir, Texts: modules, Fallback: f.modules.Fallback}, f.origin == FromProject).rule
			}
		}
	}
}

// modulesOf returns the modules beside a rule as JSON, or nil if there are none.
func modulesOf(rule *rulefile.Rule) (data []byte) {
	if rule.Modules != nil && len(rule.Modules.Texts) > 0 {
		data, _ = json.Marshal(rule.Modules.Texts) // bytes cannot fail
	}
	return data
}

func versionHash(rule *rulefile.Rule) string {
	return hash(append([]byte(rule.File.Text), modulesOf(rule)...))
}

// record notes the tables and good versions of the rules in force, and forgets files that are gone.
func (l *ledger) record(entries []*entry, inUse []*project) error {
	present := map[string]bool{}
	for _, e := range entries {
		present[e.file.path] = true
		if e.inForce() {
			l.noteTables(e)
		}
		if e.origin == BuiltIn || e.problem != nil {
			continue
		}
		if good := (goodVersion{versionHash(e.rule), e.project}); l.Good[e.file.path] != good {
			if err := l.setGood(e.file.path, []byte(e.rule.File.Text), modulesOf(e.rule)); err != nil {
				return fmt.Errorf("keep a copy of %s: %w", e.file.path, err)
			}
			l.Good[e.file.path] = good
		}
	}
	for path, good := range l.Good {
		read := good.Project == "" || slices.ContainsFunc(inUse, func(p *project) bool { return p.root == good.Project })
		if read && !present[path] && l.setGood(path, nil, nil) == nil {
			delete(l.Good, path)
		}
	}
	return l.save()
}

func (l *ledger) setGood(path string, text, modules []byte) error {
	return cmp.Or(l.score.SetBlob(modulesBlob+path, modules), l.score.SetBlob(goodBlob+path, text))
}

func (l *ledger) noteTables(e *entry) {
	for table := range e.tables {
		switch {
		case e.project == "":
			delete(l.Tables, table)
		case l.mayClaim(e.project, table):
			l.Tables[table] = e.project
		}
	}
}
