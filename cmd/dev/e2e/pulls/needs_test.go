package pulls

import "testing"

// Under via: local, only the remote has the work of a task that went by `rt land --pr`.
func TestATaskNeverStartsWithoutANeedThatWasMergedUpstream(t *testing.T) {
	for name, land := range map[string]string{"the default target follows": "", "main has gone its own way": "branch: main"} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.Write("../work", `echo x >"$1.txt"; ls >~/"$1.saw"`)
			s.Write(".ragtime/team.yaml", "land: {review: true, "+land+"}\nagents: [{name: w, run: sh ~/worker, worktree: true}]")
			s.Sh("rt trust; rt up; rt task add 'Do b' --id b --needs a --state pending")
			s.add("a")
			s.Sh("rt fs wait landing/review/a.json; rt land a --pr; touch private; git add private; git commit -qm 'Not pushed'")
			s.GitHub.Merge(1, "squash")
			if land != "" {
				s.needsYou(`task "Do b" is blocked: it needs a, whose #1 was merged into origin/main, and main lacks that`)
				Equal(s, "tries lost", s.Task("b").Attempts, 0)
				s.Sh("git pull -q --rebase; rt task move b pending")
			}
			s.Run("fs", "wait", "landing/review/b.json", "--timeout", "30s")
			Equal(s, "its delay", s.Task("b").Delay, "")
			s.Has(s.Sh("cat ~/b.saw"), "a.txt")
		})
	}
}

func TestATaskIsNotProposedWithoutANeedThatHasLandedOnlyHere(t *testing.T) {
	for _, how := range []string{"--pr", "via: pr"} {
		t.Run(how, func(t *testing.T) {
			const why, team = "task b needs a, which has landed on main and is not on origin/main", "agents: [{name: w, run: sh ~/worker, worktree: true}]\n"
			s := newShop(t)
			s.Write("../work", `echo x >"$1.txt"`)
			s.Write(".ragtime/team.yaml", team+"land: {review: true, branch: main}")
			s.Sh("rt trust; rt up; rt task add 'Do b' --id b --needs a --state pending")
			s.add("a")
			s.Sh("rt fs wait landing/review/a.json; rt land a; rt fs wait landing/review/b.json")
			if how == "--pr" {
				s.Has(s.Sh("! rt land b --pr 2>&1"), why)
				s.GitHub.Commit("main", "a.txt", "x\n")
				s.Sh("rt land b --pr")
			} else {
				s.Write(".ragtime/team.yaml", team+"land: {review: true, branch: main, via: pr}")
				s.Sh("rt trust; rt task move b done")
				s.needsYou(why)
				s.GitHub.Commit("main", "a.txt", "x\n")
			}
			s.Run("fs", "wait", "landing/proposed/b.json", "--timeout", "30s")
		})
	}
}
