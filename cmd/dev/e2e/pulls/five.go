package pulls

import (
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/dev/e2e/fakegithub"
)

// work is ~/work. Each later round does its part only if it finds what it was meant to start from.
const work = `set -e; id=$1 returned=${3-}
case $id:$returned in
api:) cp schema.txt api.txt ;;
cart:) echo cart >cart.txt; touch cart.bug ;;
*:) echo "$id" >"$id.txt" ;;
cart:ci) rm cart.bug ;;
docs:review) echo reworded >>docs.txt; cat index.txt >>docs.txt ;;
prices:conflict) grep -q '^<<<<<<<' prices.txt; echo both >prices.txt ;;
esac
echo "worked on $id"
`

// What the colleagues say, which the authors must hear.
const (
	CILog       = "cart_test.go:12: the total is off by one"
	LineComment = "docs.txt:1\nSay what it is for (from @writer)"
)

// LandFive is the run that a team on a protected main must get right, with no step in Ragtime after `rt up`. One task needs
// another, one fails CI, one gets a colleague's commit and then a review, and main moves to conflict with one.
//
// agents is the team file's list. For each task, a worker runs `sh ~/work ID ATTEMPTS [RETURNED-REASON]` and moves it to done/.
func (s Shop) LandFive(agents string) {
	s.Write("../work", work)
	s.Write(".ragtime/team.yaml", "land: {branch: main, via: pr, check: test -e README}\nagents: "+agents+"\n")
	s.GitHub.Set(func(set *fakegithub.Settings) { set.Required, set.Approvals = []string{"test"}, 1 })
	s.Run("trust")
	ids := []string{"schema", "api", "cart", "docs", "prices"}
	for _, id := range ids {
		s.Run("task", "add", "Do "+id, "--id", id, "--state", "pending", "--needs", map[string]string{"api": "schema"}[id])
	}
	s.Run("up")

	merged, dealtWith := map[string]string{}, map[string]bool{}
	for len(merged) < len(ids) {
		var pull fakegithub.Pull
		s.Until("a new head", func() bool {
			pulls := s.GitHub.Pulls()
			at := slices.IndexFunc(pulls, func(p fakegithub.Pull) bool { return p.State == "OPEN" && !dealtWith[p.Head] })
			if at >= 0 {
				pull = pulls[at]
			}
			return at >= 0
		})
		id := strings.TrimPrefix(pull.Branch, "rt/task/")
		first := !dealtWith[id]
		dealtWith[id], dealtWith[pull.Head] = true, true
		switch {
		case strings.Contains(s.GitHub.Git("ls-tree", pull.Head), "cart.bug"):
			s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "FAILURE", Log: "\x1b[31m" + CILog + "\x1b[0m\n##[error]exit 1"})
		case id == "docs" && first:
			dealtWith[s.GitHub.Commit(pull.Branch, "index.txt", "index\n")] = true
			s.GitHub.Review(pull.Number, fakegithub.Review{By: "writer", State: "CHANGES_REQUESTED", Body: "Nearly", Comments: []fakegithub.Comment{{Path: "docs.txt", Line: 1, Body: "Say what it is for"}}})
		case id == "prices" && first:
			s.GitHub.Commit("main", "prices.txt", "a colleague's\n")
		default:
			s.GitHub.Check(pull.Head, fakegithub.Check{Conclusion: "SUCCESS"})
			s.GitHub.Review(pull.Number, fakegithub.Review{By: "writer", State: "APPROVED"})
			merged[id] = s.GitHub.Merge(pull.Number, []string{"squash", "merge"}[len(merged)%2])
		}
	}

	for _, id := range ids {
		s.Until(id+" is done", func() bool { return s.Task(id).State == "done" })
		t := s.Task(id)
		Equal(s, "the end of "+id, fmt.Sprint(t.Landed, t.PR.State, t.Attempts), fmt.Sprint(merged[id], "merged", map[string]int{"cart": 1}[id]))
	}
	Equal(s, "pull requests", len(s.GitHub.Pulls()), len(ids))
	Equal(s, "main", s.GitHub.Git("grep", "-h", ".", "main"), "A shop\nschema\ncart\ndocs\nreworded\nindex\nindex\nboth\nschema")
	Equal(s, "branches on GitHub", s.GitHub.Git("for-each-ref", "--format=%(refname)", "refs/heads"), "refs/heads/main")
	Equal(s, "the tasks' branches here", s.Sh("git for-each-ref refs/heads/rt/task refs/remotes/origin/rt"), "")
	Equal(s, "the user's main", s.Sh("git rev-parse main"), s.GitHub.Git("rev-parse", "main"))
}
