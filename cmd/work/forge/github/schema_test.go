package github

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/work/forge"
)

// It has the forge make each of its requests, those for later pages too.
func TestEveryQueryFitsGitHubsSchema(t *testing.T) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	text, err := os.ReadFile(filepath.Join(cache, "ragtime/github-schema/node_modules/@octokit/graphql-schema/schema.graphql"))
	if err != nil {
		need.Missing(t, "GitHub's schema, which cmd/dev/e2e/fakegithub/schema.sh fetches")
	}
	w := newWorld(t)
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: string(text)})
	w.must(err)

	w.Set(func(s *fakegithub.Settings) { s.Approvals = 1 })
	w.must(w.forge.AutoMerge(t.Context(), w.open("a", forge.Proposal{})))
	for i := range 101 {
		w.Check("a", fakegithub.Check{Name: fmt.Sprint(i)})
	}
	w.Comment(1, "stranger", slices.Repeat([]string{"spam"}, 150)...)
	w.glance()
	w.equal([]int{len(w.checks().Runs), len(w.remarks())}, []int{101, 150})

	made := map[string]bool{}
	for _, r := range w.Requests() {
		if r.Query == "" {
			continue
		}
		made[r.Name] = true
		query, mistakes := gqlparser.LoadQueryWithRules(schema, r.Query, nil)
		if mistakes != nil {
			t.Fatalf("%s: %v", r.Name, mistakes)
		}
		if _, err := validator.VariableValues(schema, query.Operations[0], r.Variables); err != nil {
			t.Errorf("%s: %v", r.Name, err)
		}
	}
	w.equal(slices.Sorted(maps.Keys(made)), operationsInSource(w))
}

func operationsInSource(w *world) (names []string) {
	files, err := filepath.Glob("*.go")
	w.must(err)
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		source, err := os.ReadFile(file)
		w.must(err)
		for _, found := range regexp.MustCompile("(?:`query |`mutation |askEach.*ctx, g, \")(\\w+)").FindAllStringSubmatch(string(source), -1) {
			names = append(names, found[1])
		}
	}
	slices.Sort(names)
	return names
}
