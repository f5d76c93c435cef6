package server

import (
	"ragtime/cmd/server/needsyou"
	"ragtime/cmd/server/post"
	"ragtime/cmd/server/sessionfs"
	"ragtime/cmd/work/review"
)

// parts start in this order and stop in the reverse.
func parts() []part {
	return []part{
		startScore, startPanes, startAgents, sessionfs.Start, startJobs, prepareWork, prepareRules(), startWork,
		startMount, startAnnouncing, post.Start, restorePanes, reportCrash, needsyou.Start, startEffects, review.Start,
	}
}
