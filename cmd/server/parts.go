package server

import (
	"ragtime/cmd/needsyou"
	"ragtime/cmd/post"
	"ragtime/cmd/review"
	"ragtime/cmd/sessionfs"
	"ragtime/cmd/team"
)

// parts start in this order and stop in the reverse.
func parts() []part {
	return []part{
		startScore, startPanes, startAgents, sessionfs.Start, startJobs, startLanding, prepareRules(),
		startMount, startAnnouncing, restorePanes, post.Start, needsyou.Start, startEffects, review.Start, team.StartExpiry,
	}
}
