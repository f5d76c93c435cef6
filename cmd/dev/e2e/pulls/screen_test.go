package pulls

import "testing"

func TestAKeyInTheReviewProposesAndEveryListFollows(t *testing.T) {
	s := newShop(t)
	s.Sh(s.solo("Draw a logo") + "echo round >logo")
	user := s.Terminal(120, 35, "rt")
	user.Wait("AGENTS")
	user.Type("\x02:review logo\r")
	user.Wait(`(?s)1 file \+1.*\+ round`)
	user.Keys("P")
	user.Wait(`(?s)TASKS.*⇡ proposed 1.*#1 no CI yet`)
	for key, shows := range map[string]string{"b": `(?s)BOARD.*proposed 1.*#1 no CI yet`, "O": `(?s)OVERVIEW.*⇡ proposed .*#1 no CI yet`} {
		user.Keys("C-b", key)
		user.Wait(shows)
	}
	s.Has(s.Run("report"), "Waiting: 1", "#1 no CI yet")

	// The check's pass is for what was proposed, and not for what came after.
	user.Type("\x02:review logo\r")
	user.Wait(`(?s)1 file \+1.*Check +(passed|no check)`)
	s.Sh("echo square >../shop.worktrees/logo/logo")
	user.Keys("r")
	user.Wait(`(?s)Check +(has yet to run|none is set).*\+ square`)
}
