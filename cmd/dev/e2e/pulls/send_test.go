package pulls

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/rig"
)

// solo starts an agent outside any task, and returns the start of a script that works in its worktree.
func (s Shop) solo(prompt string) (in string) {
	s.Run("new", "--run", "cat", "--name", "logo", "--", prompt)
	return "cd ../shop.worktrees/logo; "
}

func (s Shop) files(commit string) string {
	return strings.Join(strings.Fields(s.GitHub.Git("ls-tree", "--name-only", commit)), " ")
}

func TestTheDescriptionComesFromTheTaskItsCommitsAndTheTemplate(t *testing.T) {
	s := newShop(t)
	s.GitHub.Set(func(set *fakegithub.Settings) { set.Template = "## Checklist" })
	s.Write("../work", `echo x >"$1"; git add .; git commit -qm 'Round down' -m 'Cents were lost.'`)
	s.up("draft: true, auto_merge: true")
	s.Sh(`echo '{"title": "--web $(id)", "issue": 7, "notes": "Mind the tax"}' | rt fs write tasks/pending/a.json`)
	s.await("a", "proposed #1 draft")
	pull := s.GitHub.Pulls()[0]
	Equal(s, "the title", pull.Title, "--web $(id)")
	s.Has(pull.Body, "Mind the tax", "Round down", "Cents were lost.", "Closes #7\n\n## Checklist")
	s.propose("b")
	s.needsYou("auto-merge could not be turned on")

	s.GitHub.Set(func(set *fakegithub.Settings) { set.Approvals = 1 })
	Equal(s, "auto-merge", s.up("auto_merge: true").propose("c").AutoMerge, true)
}

// A peer published the user's unpushed commits. With another, workers went round the queue once main was protected.
func TestOnlyCheckedWorkIsPushedAndOnlyToItsOwnBranch(t *testing.T) {
	s := newShop(t)
	theirs, main := s.GitHub.Commit("rt/logo", "theirs", "x"), s.GitHub.Commit("main", "moved", "x")
	s.Write(".ragtime/team.yaml", "land: {check: test ! -e bug}")
	s.Write(".git/hooks/pre-push", "#!/bin/sh\necho ran >>~/hook")
	s.Sh("rt trust; touch private; git add private; git commit -qm 'Not for others'")
	mine := s.Sh("git rev-parse main")
	in := s.solo("Draw a logo")
	s.Fails(1, "logo has no work", "land", "logo", "--pr")
	s.Sh(in + "touch logo bug")
	s.Fails(1, "because the check failed", "land", "logo", "--pr")
	Equal(s, "pull requests of red work", len(s.GitHub.Pulls()), 0)

	s.Sh(in + "rm bug")
	s.Has(s.Run("land", "logo", "--pr"), "#1", "https://github.com/acme/shop/pull/1")
	pull := s.GitHub.Pulls()[0]
	Equal(s, "what was pushed", pull.Branch+": "+s.files(pull.Head), "rt/logo-2: README logo moved")
	Equal(s, "its parent, and the other branches", s.GitHub.Git("rev-parse", pull.Head+"^", "main", "rt/logo"), main+"\n"+main+"\n"+theirs)
	Equal(s, "the user's hook", s.Sh("cat ~/hook"), "ran")

	// With a pull request open it never lands here as well, and a colleague's commit stays through each later round.
	s.Has(s.Run("land", "logo"), "#1 no CI yet")
	colleagues := s.GitHub.Commit(pull.Branch, "tweak", "x")
	for _, file := range []string{"one", "two"} {
		s.Sh(in + "touch " + file)
		s.Has(s.Run("land", "logo"), "#1")
	}
	head := s.GitHub.Pulls()[0].Head
	s.GitHub.Git("merge-base", "--is-ancestor", colleagues, head)
	Equal(s, "what was pushed later", s.files(head), "README logo moved one tweak two")
	s.GitHub.Merge(1, "squash")
	s.Until("it is done", func() bool {
		return strings.Contains(s.Run("task", "list"), "#1 merged") && strings.Contains(s.Run("task", "list"), " done ")
	})
	Equal(s, "the user's main", s.Sh("git rev-parse main"), mine)
	Equal(s, "pull requests", len(s.GitHub.Pulls()), 1)
	s.Fails(1, "logo has no work", "land", "logo", "--pr")
}

func TestTheBranchGoesToTheFork(t *testing.T) {
	for name, remotes := range map[string]string{
		"origin":      "git remote rename origin upstream; git remote add origin $FORK",
		"pushurl":     "git remote set-url --push origin $FORK",
		"pushDefault": "git remote rename origin team; git remote add mine $FORK; git config remote.pushDefault mine",
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.Sh("FORK=" + s.GitHub.Fork("me") + "; " + remotes)
			in := s.solo("Draw a logo")
			for _, file := range []string{"one", "two"} {
				s.Sh(in + "touch " + file)
				s.Has(s.Run("land", "logo", "--pr"), "pull/1")
			}
			pull := s.GitHub.Pulls()[0]
			Equal(s, "the pull request", pull.Owner+" "+pull.Branch+" "+s.files(pull.Head), "me rt/logo README one two")
			Equal(s, "the team's branches", s.GitHub.Git("branch"), "* main")
		})
	}
}

func TestWhatIsPushedDuringARoundIsKept(t *testing.T) {
	s := newShop(t).up("check: test -e README")
	pull := s.propose("a")
	s.Write("../work", `[ $3 != conflict ] || { grep -q '^<<<<<<<' a.txt && echo both >a.txt; exit; }
		echo waiting >>~/heard; until rm ~/proceed; do sleep 0.05; done 2>/dev/null; `+addLine)
	for i, file := range []string{"tweak", "a.txt"} {
		var colleagues string
		pull = s.round(1, func(string) {
			s.GitHub.Comment(1, "writer", "More")
			s.Until("the author is at work", func() bool { return strings.Count(s.heard(), "waiting") > i })
			colleagues = s.GitHub.Commit(pull.Branch, file, "a colleague's\n")
			s.GitHub.Commit("main", "moved", file)
			s.Write("../proceed", "")
		})
		s.GitHub.Git("merge-base", "--is-ancestor", colleagues, pull.Head)
	}
	Equal(s, "the files", s.files(pull.Head)+" "+s.GitHub.Git("show", pull.Head+":a.txt"), "README a.txt moved tweak both")
	Equal(s, "tries lost", s.Task("a").Attempts, 0)
}

func TestWithNoLoginTasksWaitAndTheHumanIsToldOnce(t *testing.T) {
	s := newShop(t)
	s.GitHub.Fail(fakegithub.NoLogin)
	s.Sh(s.solo("Draw a logo") + "touch logo")
	s.Fails(1, "gh auth login", "land", "logo", "--pr")
	s.up("")
	s.Has(s.Run("up"), "finished work will wait: gh is not logged in")
	for _, id := range []string{"a", "b"} {
		s.add(id)
		s.Until(id+" says why it waits", func() bool { return strings.Contains(s.Task(id).Delay, "gh auth login") })
	}
	s.needsYou("gh auth login")
	Equal(s, "branches on GitHub", s.GitHub.Git("branch"), "* main")

	lost := fakegithub.BadGateway
	lost.Match, lost.Times, lost.After = "Open", 1, true
	s.GitHub.Fail(lost)
	s.Until("both are proposed", func() bool {
		s.Run("up")
		return s.Task("a").State == "proposed" && s.Task("b").State == "proposed"
	})
	Equal(s, "pull requests, and tries lost", fmt.Sprint(len(s.GitHub.Pulls()), s.Task("a").Attempts, s.Task("b").Attempts), "2 0 0")
	s.needsNothing()
}

func TestCrashesOpenEachPullRequestOnceAndTellEachCommentOnce(t *testing.T) {
	s := newShop(t).up("")
	random := rand.New(rand.NewPCG(412, 1))
	crash := func() { // with the worker, whose script would not outlive a command that is cut off
		s.PowerCut()
		s.Until("a new server", func() bool { return s.Try("up").Code == 0 })
	}
	crashSoon := func() {
		after := len(s.GitHub.Requests()) + 1 + random.IntN(3)
		s.Until("some requests", func() bool { return len(s.GitHub.Requests()) >= after })
		crash()
	}
	ids := []string{"a", "b", "c"}
	for i, id := range ids {
		s.add(id)
		crashSoon()
		s.Until(id+" is proposed", func() bool { return s.Task(id).State == "proposed" })
		s.GitHub.Comment(i+1, "writer", "About "+id)
		crashSoon()
		crashSoon()
	}
	for i, id := range ids {
		s.Until(id+" has had its round", func() bool {
			return strings.Contains(s.GitHub.Git("show", "rt/task/"+id+":"+id+".txt"), "review") && s.Task(id).State == "proposed"
		})
		s.GitHub.Merge(i+1, "squash")
	}
	crash()
	returns := 0
	for _, id := range ids {
		s.Until(id+" is done", func() bool { return s.Task(id).State == "done" })
	}
	for _, change := range rig.JSON[[]struct{ Before, After struct{ State string } }](s.Rig, "log", "tasks", "--json", "--limit", "0") {
		if change.Before.State == "proposed" && !slices.Contains([]string{"proposed", "done"}, change.After.State) {
			returns++
		}
	}
	Equal(s, "pull requests, and returns", fmt.Sprint(len(s.GitHub.Pulls()), returns), "3 3")
	Equal(s, "branches on GitHub", s.GitHub.Git("branch"), "* main")
}

func TestAPullRequestOfTheAuthorsOwnCommitsIsTakenUp(t *testing.T) {
	s := newShop(t)
	in := s.solo("Draw a logo")
	s.Sh(in + `touch one; git add .; git commit -qm One; git push -q origin rt/logo; touch two; git add .; git commit -qm Two
		gh api graphql -f query='mutation Open { createPullRequest(input: {repositoryId: "acme", headRepositoryId: "acme",
			headRefName: "rt/logo", baseRefName: "main", title: "Logo", body: ""}) { pullRequest { id } } }'`)
	s.Has(s.Run("land", "logo", "--pr"), "pull/1")
	Equal(s, "its commits", s.GitHub.Git("log", "--format=%s", "main..rt/logo"), "Two\nOne")

	// The human's own commit on the task's branch is new work too.
	s.Sh("git switch -q rt/task/land-logo; touch three; git add three; git commit -qm Three; git switch -q main; rt land land-logo")
	Equal(s, "its files", s.files("rt/logo"), "README one three two")

	s.GitHub.Comment(1, "writer", "Bigger")
	s.needsYou("has come back (review), and no agent is running to take it")
	s.Has(s.Run("land", "land-logo"), "is pending: #1")
}
