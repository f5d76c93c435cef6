package pulls

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/fakegithub"
)

func TestFiveTasksAreMergedWithNoStepByHand(t *testing.T) {
	s := newShop(t)
	s.LandFive("[{name: w, count: 2, run: sh ~/worker, worktree: true}]")
	s.Has(s.heard(), CILog, "Nearly (from @writer)\n\n"+LineComment, "conflicts with main in prices.txt")
	Equal(s, "times that a worker got a task", strings.Count(s.heard(), "== "), 8)
	Equal(s, "what needs the human", s.needs(), "")
}

// A peer sent sixteen stale messages, and let a status that flapped reset its count of tries.
func TestAFailureIsToldOnceThroughFlapsAndRestarts(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	s.Write("../work", `echo '{"notes": "The test is flaky"}' | rt fs write tasks/active/a.json`)
	pull := s.round(1, func(head string) { s.GitHub.Check(head, failure("want 3")) })
	s.needsYou("task a (#1): w changed nothing, and says: The test is flaky")
	s.Has(s.Run("task", "list"), "#1 CI failed")

	s.GitHub.Check(pull.Head, fakegithub.Check{})
	s.await("a", "proposed #1 needs you")
	s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "SUCCESS"})
	s.await("a", "proposed #1 awaits merge")
	s.Sh("rt stop; rt up")
	s.GitHub.Check(pull.Head, failure("want 3"))
	s.await("a", "proposed #1 CI failed")
	s.needsYou("its checks fail on a commit that its author has been told about already")
	s.looked()
	Equal(s, "returns, and tries lost", fmt.Sprint(strings.Count(s.heard(), "== a ci"), s.Task("a").Attempts), "1 1")
}

// A peer's message had no log, and another time neither the agent nor the person was told.
func TestAFailureComesWithItsLogOrItsLinkAndTheThirdNeedsTheHuman(t *testing.T) {
	s := newShop(t).up("")
	s.GitHub.Set(func(set *fakegithub.Settings) { set.Ruleset = []string{"test", "scan"} })
	first := s.propose("a")
	s.GitHub.Check(first.Head, fakegithub.Check{Name: "optional", Conclusion: "FAILURE"})
	s.await("a", "proposed #1 CI running")
	s.round(1, func(head string) {
		s.GitHub.Check(head, failure("##[group]Run make\nwant 3\n##[error]exit 1\nPost job cleanup.\ntidy"))
	})
	last := s.round(1, func(head string) {
		s.GitHub.Check(head, fakegithub.Check{Name: "scan", Status: true, Conclusion: "ERROR", Summary: "2 leaks"})
	})
	s.Has(s.heard(), "failed on pull request #1: test.", "Run make\nwant 3\n##[error]exit 1\n==", "scan: https://ci.example.invalid/", "2 leaks")
	Equal(s, "commits", s.GitHub.Git("log", "--format=%s", "main.."+last.Head), "Mend the failed checks\nMend the failed checks\nDo a")

	s.GitHub.Check(last.Head, failure(""))
	s.Has(s.await("a", "failed #1 CI failed").Returned.Text, "Its log could not be read")
	s.needsYou(`task "Do a" failed`)
	merged := s.GitHub.Merge(1, "squash")
	Equal(s, "landed", s.await("a", "done #1 merged").Landed, merged)
}

func TestWhatIsNotTheAuthorsFaultNeedsTheHumanAndCostsNoTry(t *testing.T) {
	s := newShop(t).up("")
	pull := s.propose("a")
	s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "CANCELLED"})
	s.needsYou("test was cancelled, or waits for approval. See to it at https://github.com/acme/shop/pull/1, or send it back")
	s.GitHub.Check("main", failure("broken"))
	s.GitHub.Check(pull.Head, failure("broken"))
	s.needsYou("test fails on the base branch too")
	s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "SUCCESS"})
	s.GitHub.Enqueue(1)
	s.await("a", "proposed #1 in merge queue")
	s.needsNothing()
	s.GitHub.Dequeue(1, "failed_checks")
	s.needsYou("removed from the merge queue (failed_checks)")

	s.GitHub.ClosePull(1)
	Equal(s, "tries lost", s.await("a", "failed #1 closed").Attempts, 0)
	s.needsYou("was closed without being merged")
	Equal(s, "what the author heard", s.heard(), "== a new\n")
	s.Has(s.Run("land", "a"), "pull/2")
	Equal(s, "the branch, which stayed", s.GitHub.Pulls()[1].Head, pull.Head)
}

// A peer let an outsider's comment, with a link to malware, reach a prompt.
func TestOnlyWritersAndThoseListenedToReachTheAuthor(t *testing.T) {
	s := newShop(t).up(`listen_to: ["rabbit[bot]"]`)
	s.propose("a")
	on := func(line int, body string) []fakegithub.Comment {
		return []fakegithub.Comment{{Path: "a.txt", Line: line, Body: body}}
	}
	s.Run("stop")
	s.GitHub.Review(1, fakegithub.Review{By: "writer", Comments: append(on(1, "Why?"), on(2, "Never mind")...)})
	s.GitHub.Resolve(1, "a.txt", 2)
	s.GitHub.Review(1, fakegithub.Review{By: "stranger", State: "CHANGES_REQUESTED", Comments: on(1, "malware")})
	s.GitHub.Comment(1, "rabbit", "malware too")
	s.GitHub.Comment(1, "rabbit[bot]", "Unused import")
	s.GitHub.Review(1, fakegithub.Review{By: "writer", State: "APPROVED", Body: "One nit"})
	s.round(1, func(string) { s.Run("up") })
	s.looked()
	Equal(s, "returns", strings.Count(s.heard(), "== a review"), 1)
	s.Has(s.heard(), "a.txt:1\nWhy? (from @writer)", "Unused import (from @rabbit[bot])")
	if reach := s.heard() + s.Run("log", "tasks", "--json", "--limit", "0"); strings.Contains(reach, "malware") || strings.Contains(reach, "Never mind") || strings.Contains(reach, "One nit") {
		t.Errorf("too much is within the author's reach:\n%s", reach)
	}
	s.Sh("rt stop; rt up")
	s.needsYou("@stranger on a.txt:1: malware")
	s.needsYou("@writer: One nit")
	s.round(1, func(string) { s.Run("task", "return", "a", "The stranger has a point") })
	s.Has(s.heard(), "The stranger has a point")
}

func TestAfterFiveRoundsItNeedsTheHuman(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	for range 5 {
		s.round(1, func(string) { s.GitHub.Comment(1, "writer", "Again") })
	}
	s.GitHub.Comment(1, "writer", "Once more")
	s.needsYou("it has had 5 rounds")
	s.Has(s.Run("task", "show", "a"), "#1 needs you", "https://github.com/acme/shop/pull/1", "Once more")
	Equal(s, "returns", strings.Count(s.heard(), "== a review"), 5)
	s.round(1, func(string) { s.Run("task", "move", "a", "pending") })
	s.round(1, func(string) { s.GitHub.Comment(1, "writer", "The last") })
	s.Has(s.heard(), "Once more", "The last")
}

// A peer showed a failed read as "no pull request".
func TestAFailedReadChangesNothingAndIsToldOnce(t *testing.T) {
	s := newShop(t).up("")
	pull := s.propose("a")
	s.propose("b")
	s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "SUCCESS"})
	s.await("a", "proposed #1 awaits merge")
	before := s.Run("task", "show", "a", "--json")
	for _, c := range []struct {
		fakegithub.Fault
		says string
	}{{fakegithub.NoQuota, "quota"}, {fakegithub.Fault{Status: 200, Body: `{"data": {"repository": null}}`}, "could not be read"}} {
		s.GitHub.Fail(c.Fault)
		s.looked()
		s.needsYou(c.says)
		s.Fails(1, c.says, "land", "a")
		Equal(s, "the task", s.Run("task", "show", "a", "--json"), before)
		s.GitHub.Mend()
		s.needsNothing()
	}
}

func TestAMergeDuringARoundEndsItAndKeepsTheUnsentWork(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	s.Write("../work", "echo late >late.txt; echo waiting >>~/heard; sleep 600")
	s.GitHub.Comment(1, "writer", "One more thing")
	s.Until("the author is at work", func() bool { return strings.Contains(s.heard(), "waiting") })
	merged := s.GitHub.Merge(1, "squash")
	Equal(s, "landed", s.await("a", "done #1 merged").Landed, merged)
	s.needsYou("stays on the branch rt/task/a")
	Equal(s, "the unsent work", s.Sh("git show rt/task/a:late.txt"), "late")
}

// A peer spent an hour's quota on 37 workspaces in 29 minutes.
func TestPullRequestsAreAskedAboutTogetherAndInDetailOnlyOnAChange(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	pull := s.propose("b")
	s.looked()
	before := len(s.GitHub.Requests())
	s.GitHub.Check(pull.Head, fakegithub.Check{})
	s.await("b", "proposed #2 CI running")
	s.looked()
	var details []string
	for _, r := range s.GitHub.Requests()[before:] {
		if asked := fmt.Sprint(r.Name, strings.Count(r.Query, "pullRequest(number"), r.Points); asked != "Glance2 1" {
			details = append(details, asked)
		}
	}
	Equal(s, "requests besides glances, with how many each was about and its points", fmt.Sprint(details), "[Checks1 1]")
}
