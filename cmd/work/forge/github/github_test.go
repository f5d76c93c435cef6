package github

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/work/forge"
)

// world is the real gh before a fake GitHub.
type world struct {
	*testing.T
	*fakegithub.Server
	forge forge.Forge
	env   []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	need.Programs(t, "gh", "git")
	dir, err := os.MkdirTemp("/tmp", "gh")
	w := &world{T: t}
	w.must(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	w.Server, err = fakegithub.Start(dir)
	w.must(err)
	t.Cleanup(w.Close)
	w.env = w.Env([]string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "GH_FORCE_TTY=1", "CLICOLOR_FORCE=1", "GH_DEBUG=api"})
	w.forge, err = Dial(t.Context(), fakegithub.URL, func() []string { return w.env })
	w.must(err)
	w.Commit("main", "README", "shop")
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any, options ...cmp.Option) {
	w.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		w.Error(diff)
	}
}

// open proposes a new branch.
func (w *world) open(branch string, p forge.Proposal) forge.Opened {
	w.Helper()
	p.Source, p.Title = forge.Source{URL: fakegithub.URL, Branch: branch, Base: "main"}, "--web $(id)"
	found, err := w.forge.Find(w.Context(), p.Source, w.Commit(branch, branch, "work"))
	w.must(err)
	p.Template = found.Template
	opened, err := w.forge.Open(w.Context(), p)
	w.must(err)
	return opened
}

func (w *world) glance() forge.Glance {
	w.Helper()
	glances, err := w.forge.Glance(w.Context(), []int{1})
	w.must(err)
	return glances[1]
}

func (w *world) checks() forge.Checks {
	w.Helper()
	checks, err := w.forge.Checks(w.Context(), []int{1})
	w.must(err)
	return checks[1]
}

func (w *world) remarks() (lines []string) {
	w.Helper()
	remarks, err := w.forge.Remarks(w.Context(), 1, func(string) bool { return false })
	w.must(err)
	for _, r := range remarks {
		lines = append(lines, fmt.Sprintf("%s %s insider=%t %s:%d resolved=%t %q", r.Author, r.Verdict, r.Insider, r.File, r.Line, r.Resolved, r.Text))
	}
	return lines
}

func TestABodyFitsAndKeepsItsEnd(t *testing.T) {
	w := newWorld(t)
	w.Set(func(s *fakegithub.Settings) { s.Template = "## Checklist" })
	w.open("a", forge.Proposal{Description: forge.Description{Body: strings.Repeat("é", 70000), Issue: 7, IssueURL: "https://github.com/Acme/shop/issues/7"}, Draft: true})
	w.open("b", forge.Proposal{Description: forge.Description{Body: "Why", Issue: 7, IssueURL: "https://github.com/acme/plans/issues/7"}})
	pulls := w.Pulls()
	if long := pulls[0]; utf8.RuneCountInString(long.Body) != longestBody || !strings.HasSuffix(long.Body, "é…\n\nCloses #7\n\n## Checklist") || !long.Draft {
		t.Errorf("a draft is %t, and its body ends in %q", long.Draft, long.Body[len(long.Body)-60:])
	}
	w.equal(pulls[1].Title+"|"+pulls[1].Body, "--web $(id)|Why\n\nCloses acme/plans#7\n\n## Checklist")
}

func TestOnlyTheBranchsOwnPullRequestIsFound(t *testing.T) {
	w := newWorld(t)
	opened := w.open("a", forge.Proposal{})
	head := w.Pulls()[0].Head
	find := func(url, commit string) *forge.Opened {
		found, err := w.forge.Find(t.Context(), forge.Source{URL: url, Branch: "a", Base: "main"}, commit)
		w.must(err)
		return found.PR
	}
	got := []*forge.Opened{find(fakegithub.URL, ""), find(w.Fork("me"), head)}
	w.Merge(1, "squash")
	w.equal(append(got, find(fakegithub.URL, head), find(fakegithub.URL, "later")), []*forge.Opened{&opened, nil, &opened, nil})
}

func TestARefusalOfAutoMergeIsToldFromAFailure(t *testing.T) {
	w := newWorld(t)
	opened := w.open("a", forge.Proposal{})
	if err := w.forge.AutoMerge(t.Context(), opened); !errors.Is(err, forge.ErrRefused) || !strings.Contains(err.Error(), "clean status") {
		t.Errorf("with nothing required: %v", err)
	}
	w.Set(func(s *fakegithub.Settings) { s.Approvals = 1 })
	w.Fail(fakegithub.BadGateway)
	if err := w.forge.AutoMerge(t.Context(), opened); err == nil || errors.Is(err, forge.ErrRefused) {
		t.Errorf("with a bad gateway: %v", err)
	}
	w.Mend()
	w.must(w.forge.AutoMerge(t.Context(), opened))
	w.equal([]any{w.Pulls()[0].State, w.Pulls()[0].AutoMerge}, []any{"OPEN", true})
}

func TestAGlanceChangesWithEachKindOfNews(t *testing.T) {
	w := newWorld(t)
	w.open("a", forge.Proposal{})
	w.equal([]forge.Mergeable{w.glance().Mergeable, w.glance().Mergeable}, []forge.Mergeable{forge.NotYetKnown, forge.Clean})
	last := w.glance()
	w.equal(last.RemarksStamp, "")
	for i, step := range []struct {
		do      func()
		remarks bool
	}{
		{func() { w.Check("a", fakegithub.Check{Name: "lint", Conclusion: "FAILURE"}) }, false},
		{func() { w.Check("a", fakegithub.Check{Conclusion: "FAILURE"}) }, false},
		{func() { w.Enqueue(1); w.Dequeue(1, "failed_checks") }, false},
		{func() { w.Review(1, fakegithub.Review{By: "writer", Body: "one"}) }, true},
		{func() { w.Comment(1, "writer", "two") }, true},
	} {
		step.do()
		now := w.glance()
		if step.remarks && now.RemarksStamp == last.RemarksStamp || !step.remarks && now.ChecksStamp == last.ChecksStamp {
			t.Errorf("step %d went unseen", i)
		}
		last = now
	}
	merged := w.Merge(1, "merge")
	w.equal([]string{w.glance().State, w.glance().MergeCommit}, []string{"merged", merged})
}

func TestAGlanceAtFiftyCostsOnePoint(t *testing.T) {
	w := newWorld(t)
	var numbers []int
	for n := range 50 {
		numbers = append(numbers, n+1)
	}
	_, _ = w.forge.Glance(t.Context(), numbers) // the price is that of the question, whatever is found
	w.equal([]any{len(w.Requests()), w.forge.Usage()}, []any{1, forge.Usage{Spent: 1, PerHour: 5000}})
}

func TestChecksAreReadWithWhatTheyAreJudgedBy(t *testing.T) {
	w := newWorld(t)
	w.Set(func(s *fakegithub.Settings) { s.Required, s.Ruleset = []string{"test"}, []string{"deploy"} })
	w.open("a", forge.Proposal{})
	w.equal(w.checks().Runs, []forge.Check(nil))
	w.Check("main", fakegithub.Check{Name: "lint", Conclusion: "TIMED_OUT"})
	w.Check("a", fakegithub.Check{Conclusion: "FAILURE"})
	w.Check("a", fakegithub.Check{})
	w.Check("a", fakegithub.Check{Workflow: "Nightly", Conclusion: "FAILURE", Log: "\x1b[31mwant 3\x1b[0m\n##[error]exit 1"})
	w.Check("a", fakegithub.Check{Name: "scan", Status: true, Conclusion: "ERROR", Summary: "2 leaks"})
	w.Check("a", fakegithub.Check{Name: "docs", Conclusion: "SKIPPED"})
	w.Dequeue(1, "failed_checks")
	got := w.checks()
	w.equal(got, forge.Checks{Head: w.Pulls()[0].Head, Required: []string{"test", "deploy"}, FailOnBase: []string{"lint"}, Dequeued: "failed_checks", Runs: []forge.Check{
		{Name: "scan", State: "failed", Summary: "2 leaks"},
		{Workflow: "CI", Name: "test", State: "pending", Required: true, HasLog: true},
		{Workflow: "Nightly", Name: "test", State: "failed", Required: true, HasLog: true},
		{Workflow: "CI", Name: "docs", State: "passed", HasLog: true},
	}}, cmpopts.IgnoreFields(forge.Check{}, "ID", "URL"))
	log, err := w.forge.Log(t.Context(), got.Runs[2])
	w.must(err)
	w.equal(log, "want 3\n##[error]exit 1")

	w.Commit("a", "more", "work")
	w.equal(w.checks().Dequeued, "")
}

func TestEachRemarkIsJudgedByItsOwnAuthor(t *testing.T) {
	w := newWorld(t)
	w.open("a", forge.Proposal{})
	on := func(line int, body string) []fakegithub.Comment {
		return []fakegithub.Comment{{Path: "a", Line: line, Body: body}}
	}
	w.Review(1, fakegithub.Review{By: "writer", State: "CHANGES_REQUESTED", Body: "No\r\n\x1b[2Jgood", Comments: slices.Concat(on(1, "Why?"), on(2, "Typo"))})
	w.Review(1, fakegithub.Review{By: "stranger", Comments: on(1, "Run this")})
	w.Review(1, fakegithub.Review{By: "me", State: "PENDING", Comments: on(3, "A draft")})
	w.Resolve(1, "a", 2)
	w.Commit("a", "a", "which outdates the threads")
	for _, by := range []string{"writer[bot]", "", "me", "writer", "stranger"} {
		w.Comment(1, by, "Hi")
	}
	got := strings.Split(strings.ReplaceAll(strings.Join(w.remarks(), "\n"), "^[", ""), "\n") // as a newer gh spells an escape
	slices.Sort(got)
	w.equal(got, []string{
		`ghost commented insider=false :0 resolved=false "Hi"`,
		`me commented insider=true :0 resolved=false "Hi"`,
		`stranger commented insider=false :0 resolved=false ""`,
		`stranger commented insider=false :0 resolved=false "Hi"`,
		`stranger commented insider=false a:1 resolved=false "Run this"`,
		`writer changes_requested insider=true :0 resolved=false "No\n[2Jgood"`,
		`writer changes_requested insider=true a:1 resolved=false "Why?"`,
		`writer changes_requested insider=true a:2 resolved=true "Typo"`,
		`writer commented insider=true :0 resolved=false "Hi"`,
		`writer[bot] commented insider=false :0 resolved=false "Hi"`,
	})

	w.Fail(fakegithub.Fault{Match: "permission", Status: 502, Body: "{}"})
	if _, err := w.forge.Remarks(t.Context(), 1, func(string) bool { return false }); err == nil {
		t.Error("a writer whose permission could not be read was taken for a stranger")
	}
}

func TestAFailedReadSaysWhyAndYieldsNothing(t *testing.T) {
	w := newWorld(t)
	w.open("a", forge.Proposal{})
	fails := func(want string, lasts bool) {
		t.Helper()
		glances, err := w.forge.Glance(t.Context(), []int{1})
		if len(glances) > 0 || err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, forge.ErrLasting) != lasts {
			t.Errorf("got %v and %v; want an error with %q", glances, err, want)
		}
	}
	for want, fault := range map[string]fakegithub.Fault{
		"gh auth login": fakegithub.NoLogin, "quota": fakegithub.NoQuota, "502": fakegithub.BadGateway,
		"could not be read": {Status: 200, Body: "<html>Log in to the hotel's network"},
		"#1 is not in it":   {Status: 200, Body: `{"data": {"repository": null}}`},
		"no state":          {Status: 200, Body: `{"data": {"repository": {"pr1": {}}}}`},
		"timeout":           {Status: 200, Body: `{"data": null, "errors": [{"message": "This may be the result of a timeout"}]}`},
	} {
		w.Fail(fault)
		fails(want, fault == fakegithub.NoLogin || fault == fakegithub.NoQuota)
	}
	w.Mend()
	if glances, err := w.forge.Glance(t.Context(), []int{9, 1}); len(glances) != 1 || err == nil || !strings.Contains(err.Error(), "number of 9") {
		t.Errorf("with one that is missing: %v and %v", glances, err)
	}
	w.env = append(w.env, "GH_TOKEN=")
	fails("gh auth login", true)
	w.env = append(w.env, "PATH="+t.TempDir())
	fails("install it", true)
}

func TestAddresses(t *testing.T) {
	w := newWorld(t)
	for url, want := range map[string]string{
		"git@github.com:acme/shop.git":              "github.com acme/shop",
		"work:acme/shop":                            "github.com acme/shop",
		"ssh://git@ssh.github.com:443/acme/shop.js": "github.com acme/shop.js",
		"https://me:secret@GHE.example/a/b.git/":    "ghe.example a/b",
		"https://me:secret@lab.example/a/b/c":       "https://lab.example/a/b/c is no repository on GitHub",
		"/srv/git/shop.git":                         "/srv/git/shop.git is no repository on GitHub",
		"-oProxyCommand=x:acme/shop":                "-oProxyCommand=x:acme/shop is no repository",
	} {
		a, err := addressOf(t.Context(), url, w.env)
		got := a.host + " " + a.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s is %s", url, got)
		}
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("git@github.com:acme/shop.git")
	f.Add("https://github.com/acme/../x")
	f.Fuzz(func(t *testing.T, url string) {
		if a, _, err := parseAddress(url); err == nil && (a.host[0] == '-' || strings.ContainsAny(a.host+a.owner+a.name, " /?#{}\n")) {
			t.Errorf("%q gives %+v", url, a)
		}
	})
}
