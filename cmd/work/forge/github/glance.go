package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	"ragtime/cmd/work/forge"
	"ragtime/cmd/work/task"
)

// A point buys a hundred connections, and this has two. So one request for glanceBatch pull requests costs one point.
const (
	glanceBatch    = 50
	glanceFragment = `fragment glance on PullRequest {
  url state isDraft isInMergeQueue headRefOid baseRefName mergeable reviewDecision mergeCommit { oid } updatedAt totalCommentsCount
  timelineItems(last: 1, itemTypes: [PULL_REQUEST_REVIEW, ISSUE_COMMENT, REMOVED_FROM_MERGE_QUEUE_EVENT]) { totalCount nodes { ... on Node { id } } }
  statusCheckRollup {
    commit { oid }
    contexts(first: 1) { checkRunCountsByState { state count } statusContextCountsByState { state count } }
  }
}`
)

type commit struct{ OID string }

type glanced struct {
	URL, State, HeadRefOid, BaseRefName, Mergeable, ReviewDecision, UpdatedAt string
	IsDraft, IsInMergeQueue                                                   bool
	MergeCommit                                                               commit
	TotalCommentsCount                                                        int
	TimelineItems                                                             struct {
		TotalCount int
		Nodes      []struct{ ID string }
	}
	StatusCheckRollup json.RawMessage
}

var (
	reviews   = map[string]string{"APPROVED": task.ReviewApproved, "CHANGES_REQUESTED": task.ReviewChangesRequested, "REVIEW_REQUIRED": task.ReviewRequired}
	mergeable = map[string]forge.Mergeable{"MERGEABLE": forge.Clean, "CONFLICTING": forge.Conflicting}
)

// Glance is part of forge.Forge.
func (g *GitHub) Glance(ctx context.Context, numbers []int) (map[int]forge.Glance, error) {
	read, err := askEach[glanced](ctx, g, "Glance", numbers, glanceBatch, func(int) string { return "...glance" }, glanceFragment)
	glances := map[int]forge.Glance{}
	for number, pr := range read {
		state := strings.ToLower(pr.State)
		if pr.HeadRefOid == "" || state != task.PROpen && state != task.PRMerged && state != task.PRClosed {
			err = cmp.Or(err, odd(fmt.Errorf("it has no state or no head for #%d", number)))
			continue
		}
		if state == task.PRMerged && pr.MergeCommit.OID == "" { // it will have one in a moment
			continue
		}
		glance := forge.Glance{
			URL: pr.URL, State: state, Review: cmp.Or(reviews[pr.ReviewDecision], task.ReviewNone), Head: pr.HeadRefOid, MergeCommit: pr.MergeCommit.OID,
			Base: pr.BaseRefName, Mergeable: mergeable[pr.Mergeable], Draft: pr.IsDraft, InQueue: pr.IsInMergeQueue,
			ChecksStamp: stamp(fmt.Sprint(string(pr.StatusCheckRollup), pr.IsInMergeQueue, pr.TimelineItems)),
		}
		if len(pr.TimelineItems.Nodes) > 0 || pr.TotalCommentsCount > 0 { // the time alone would miss two changes in one second
			glance.RemarksStamp = stamp(fmt.Sprint(pr.UpdatedAt, pr.TotalCommentsCount, pr.TimelineItems))
		}
		glances[number] = glance
	}
	return glances, err
}

func stamp(text string) string {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return fmt.Sprintf("%x", hash.Sum64())
}
