package pulls

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/fakegithub"
)

// push has a reviewer run a script on a branch, in a clone of their own, and force the outcome onto that branch.
func (s Shop) push(branch, script string) {
	s.T.Helper()
	s.Sh("set -e; [ -d ~/reviewer ] || git clone -q " + fakegithub.URL + " ~/reviewer; cd ~/reviewer; git fetch -q; git checkout -q --detach origin/" + branch +
		"; " + script + "; git push -qf origin HEAD:refs/heads/" + branch)
}

// holdRound returns the first pull request to its author, who goes on once ~/proceed is there.
func (s Shop) holdRound() {
	s.T.Helper()
	s.Write("../work", `echo waiting >>~/heard; until [ -e ~/proceed ]; do sleep 0.05; done; `+addLine)
	s.GitHub.Comment(1, "writer", "More")
	s.Until("the author is at work", func() bool { return strings.Contains(s.heard(), "waiting") })
}

func TestWhatAReviewerBringsInFromTheBaseIsNotTheirChange(t *testing.T) {
	for _, update := range []string{"merge --no-edit", "rebase"} {
		t.Run(update, func(t *testing.T) {
			s := newShop(t).up("")
			first := s.propose("a")
			pull := s.round(1, func(string) {
				s.holdRound()
				s.GitHub.Commit("main", "README", "A bad shop\n")
				s.push(first.Branch, "git "+update+" origin/main; touch tweak; git add tweak; git commit -qm Tweak")
				s.GitHub.Commit("main", "README", "A shop\n")
				s.Write("../proceed", "")
			})
			Equal(s, "what it changes", s.GitHub.Git("diff", "--name-only", "main..."+pull.Head), "a.txt\ntweak")
			Equal(s, "the author's file", s.GitHub.Git("show", pull.Head+":a.txt"), "new\nreview")
		})
	}
}

func TestNothingIsPushedToAPullRequestWhoseBaseWasChanged(t *testing.T) {
	s := newShop(t).up("")
	s.GitHub.Git("branch", "release", "main")
	first := s.propose("a")
	s.GitHub.Retarget(1, "release")
	s.needsYou("its base was changed to release")
	s.GitHub.Retarget(1, "main")
	s.needsNothing()

	s.holdRound()
	s.GitHub.Retarget(1, "release")
	s.GitHub.Commit("main", "unreleased", "x")
	s.Write("../proceed", "")
	s.needsYou("now goes to release, so nothing is pushed")
	Equal(s, "its head", s.GitHub.Pulls()[0].Head, first.Head)
	s.GitHub.Retarget(1, "main")
	s.Until("the round is sent", func() bool { s.Run("up"); return s.Task("a").State == "proposed" })
	s.needsNothing()
}

func TestAnAuthorCannotProposeAgainWhatWasClosedDuringItsRound(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	s.holdRound()
	s.GitHub.ClosePull(1)
	s.await("a", "failed #1 closed")
	s.Write("../proceed", "")
	s.propose("b") // so the author has tried to hand in the first
	Equal(s, "the task", s.Task("a").State, "failed")
	s.needsYou("was closed without being merged")
	s.Has(s.Run("land", "a"), "pull/3")
}

func TestAMergeAfterAForcePushKeepsTheWorkThatItLacks(t *testing.T) {
	const stale, rebase = "git reset -q --hard HEAD^; ", "git rebase -q origin/main"
	for name, c := range map[string]struct {
		script     string
		seen, lost bool
	}{
		"stale":        {script: stale + rebase, lost: true},
		"stale, seen":  {script: stale + rebase, lost: true, seen: true},
		"whole, seen":  {script: rebase, seen: true},
		"a suggestion": {script: "echo better >a.txt; git commit -qam Better"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t).up("")
			s.propose("a")
			pull := s.round(1, func(string) { s.GitHub.Comment(1, "writer", "More") })
			s.Run("stop")
			s.GitHub.Commit("main", "moved", "x")
			s.push(pull.Branch, c.script)
			if head := s.GitHub.Pulls()[0].Head; c.seen {
				s.Run("up")
				s.Until("the task has the push", func() bool { return strings.Contains(s.Run("task", "show", "a", "--json"), head) })
				s.Run("stop")
			}
			s.GitHub.Merge(1, "squash")
			s.GitHub.Git("update-ref", "-d", "refs/heads/"+pull.Branch)
			s.Run("up")
			s.await("a", "done #1 merged")
			if c.lost {
				s.needsYou("stays on the branch rt/task/a")
				Equal(s, "the work", s.Sh("git show rt/task/a:a.txt"), "new\nreview")
			} else {
				Equal(s, "what needs the human, and the task's branch", s.needs()+s.Sh("git branch --list rt/task/a"), "")
			}
		})
	}
}

func TestAPullRequestWithNoChangesLeftNeedsTheHuman(t *testing.T) {
	s := newShop(t).up("")
	s.propose("a")
	s.Write("../work", "rm a.txt")
	s.round(1, func(string) { s.GitHub.Comment(1, "writer", "Do not add that") })
	s.needsYou("it has no changes left")
	s.Write("../work", addLine)
	s.round(1, func(string) { s.Run("task", "return", "a", "Add it after all") })
	s.needsNothing()
}

func TestLandingFindsThatAClosedPullRequestWasReopenedOrMerged(t *testing.T) {
	s := newShop(t).up("")
	pull := s.propose("a")
	reopen := func() {
		s.GitHub.ClosePull(1)
		s.await("a", "failed #1 closed")
		s.GitHub.Reopen(1)
	}
	reopen()
	s.Has(s.Run("land", "a"), "pull/1")
	s.needsNothing()

	reopen()
	s.GitHub.Commit(pull.Branch, "a.txt", "better\n")
	merged := s.GitHub.Merge(1, "squash")
	s.Run("land", "a")
	Equal(s, "landed", s.await("a", "done #1 merged").Landed, merged)
	Equal(s, "the branches that are left", s.GitHub.Git("branch")+s.Sh("git branch --list rt/task/a"), "* main")
	s.needsNothing()
}

func TestWorkThatStartsOverAfterACloseProposesOnlyWhatIsShown(t *testing.T) {
	s := newShop(t)
	in := s.solo("Draw a logo")
	s.Sh(in + "touch logo; rt land logo --pr")
	s.push("rt/logo", "touch theirs; git add theirs; git commit -qm Theirs")
	s.Run("land", "logo")
	s.GitHub.ClosePull(1)
	s.await("land-logo", "failed #1 closed")
	s.Sh(in + "git reset -q --hard main; git clean -qf; touch other")
	s.Has(s.Run("land", "logo", "--pr"), "pull/2")
	Equal(s, "what is proposed", s.files(s.GitHub.Pulls()[1].Head), "README other")
	s.Sh("git cat-file -e rt/task/land-logo:theirs")
}
