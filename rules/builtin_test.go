package rules

import (
	"bytes"
	"regexp"
	"testing"

	"ragtime/cmd/work/queue"
)

func TestBuiltInRulesPassTheirOwnExamples(t *testing.T) {
	d := NewChecker(queue.StepJSON)
	d.AddBuiltIn("")
	for _, f := range d.builtIn.files {
		if f.rule != nil && len(f.rule.Tests) == 0 {
			t.Errorf("%s needs tests", f.path)
		}
		if _, tests, _ := bytes.Cut(f.data, []byte("\ntests:")); regexp.MustCompile(`\n[a-z]`).Match(tests) {
			t.Errorf("%s has a key after tests, where a server stops reading", f.path)
		}
	}
	passes(t, d)
}

func passes(t *testing.T, d *Checker) {
	t.Helper()
	results := d.Test()
	if len(results) == 0 {
		t.Error("no example ran")
	}
	for _, r := range results {
		if !r.Passed {
			t.Errorf("%s: %s: %s; logged %q", r.Rule, r.Test, r.Failure, r.Log)
		}
	}
}
