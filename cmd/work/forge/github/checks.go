package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/work/forge"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

// checksBatch keeps a request well within GitHub's ten seconds.
const checksBatch = 20

const checkFragment = `fragment check on StatusCheckRollupContext {
  ... on CheckRun { databaseId name conclusion title summary detailsUrl checkSuite { app { slug } workflowRun { event workflow { name } } } }
  ... on StatusContext { id context state description targetUrl }
}`

// headChecks asks for a page of the checks on a pull request's head. after is "null" or a quoted cursor.
func headChecks(number int, after string) string {
	return fmt.Sprintf(`headRefOid statusCheckRollup { commit { oid } contexts(first: 100, after: %s) {
  pageInfo { hasNextPage endCursor }
  nodes { ...check ... on RequirableByPullRequest { isRequired(pullRequestNumber: %d) } }
} }`, after, number)
}

// aroundChecks asks what the checks are to be judged by. Protection and rulesets can each require some.
const aroundChecks = `
timelineItems(last: 1, itemTypes: [PULL_REQUEST_COMMIT, REMOVED_FROM_MERGE_QUEUE_EVENT]) { nodes { ... on RemovedFromMergeQueueEvent { id reason } } }
baseRef {
  refUpdateRule { requiredStatusCheckContexts }
  rules(first: 100) { nodes { parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } }
  target { ... on Commit { statusCheckRollup { contexts(first: 100) { nodes { ...check } } } } }
}`

// checkNode is a CheckRun or a StatusContext.
type checkNode struct {
	IsRequired bool

	DatabaseID                                   int64
	Name, Conclusion, Title, Summary, DetailsURL string
	CheckSuite                                   struct {
		App         struct{ Slug string }
		WorkflowRun struct {
			Event    string
			Workflow struct{ Name string }
		}
	}

	ID, Context, State, Description, TargetURL string
}

type rollup struct {
	Commit   commit
	Contexts page[checkNode]
}

type checked struct {
	HeadRefOid        string
	StatusCheckRollup rollup
	TimelineItems     page[struct{ ID, Reason string }]
	BaseRef           struct {
		RefUpdateRule struct{ RequiredStatusCheckContexts []string }
		Rules         page[struct {
			Parameters struct{ RequiredStatusChecks []struct{ Context string } }
		}]
		Target struct{ StatusCheckRollup rollup }
	}
}

// Checks is part of forge.Forge.
func (g *GitHub) Checks(ctx context.Context, numbers []int) (map[int]forge.Checks, error) {
	read, unread := askEach[checked](ctx, g, "Checks", numbers, checksBatch, func(n int) string { return headChecks(n, "null") + aroundChecks }, checkFragment)
	all := map[int]forge.Checks{}
	for number, pr := range read {
		nodes, err := g.restOfChecks(ctx, number, pr.StatusCheckRollup)
		if err != nil {
			unread = cmp.Or(unread, err)
			continue
		}
		base := pr.BaseRef
		c := forge.Checks{Head: cmp.Or(pr.StatusCheckRollup.Commit.OID, pr.HeadRefOid), Runs: newest(nodes), Required: base.RefUpdateRule.RequiredStatusCheckContexts}
		for _, rule := range base.Rules.Nodes {
			for _, required := range rule.Parameters.RequiredStatusChecks {
				c.Required = append(c.Required, required.Context)
			}
		}
		for _, run := range newest(base.Target.StatusCheckRollup.Contexts.Nodes) {
			if run.State == task.ChecksFailed {
				c.FailOnBase = append(c.FailOnBase, run.Name)
			}
		}
		for _, removal := range pr.TimelineItems.Nodes {
			if removal.ID != "" && !strings.EqualFold(removal.Reason, "merged") { // a merge takes it out of the queue too
				c.Dequeued = cmp.Or(term.Summary(removal.Reason), "no reason was given")
			}
		}
		all[number] = c
	}
	return all, unread
}

// restOfChecks adds the later pages to the first.
func (g *GitHub) restOfChecks(ctx context.Context, number int, first rollup) ([]checkNode, error) {
	nodes := first.Contexts.Nodes
	for at := first.Contexts.PageInfo; at.HasNextPage; {
		read, err := askEach[checked](ctx, g, "MoreChecks", []int{number}, 1, func(int) string { return headChecks(number, strconv.Quote(at.EndCursor)) }, checkFragment)
		if err != nil {
			return nil, err
		}
		next := read[number].StatusCheckRollup
		if next.Commit != first.Commit || next.Contexts.PageInfo == at {
			return nil, fmt.Errorf("the checks of #%d changed while they were read", number)
		}
		nodes, at = append(nodes, next.Contexts.Nodes...), next.Contexts.PageInfo
	}
	return nodes, nil
}

// checkStates has each conclusion and state that is an end. What is cancelled needs a person, and no change to the work.
var checkStates = map[string]string{
	"SUCCESS": task.ChecksPassed, "NEUTRAL": task.ChecksPassed, "SKIPPED": task.ChecksPassed,
	"FAILURE": task.ChecksFailed, "ERROR": task.ChecksFailed, "TIMED_OUT": task.ChecksFailed, "STARTUP_FAILURE": task.ChecksFailed,
	"CANCELLED": task.ChecksCancelled, "STALE": task.ChecksCancelled, "ACTION_REQUIRED": task.ChecksCancelled,
}

// newest leaves out the runs that a later one has replaced. Jobs of two workflows can have one name.
func newest(nodes []checkNode) (runs []forge.Check) {
	slices.SortStableFunc(nodes, func(a, b checkNode) int { return cmp.Compare(a.DatabaseID, b.DatabaseID) })
	place := map[[4]string]int{}
	for _, n := range nodes {
		workflow := n.CheckSuite.WorkflowRun
		run := forge.Check{
			ID: cmp.Or(n.ID, fmt.Sprint(n.DatabaseID)), Workflow: term.SafeLine(workflow.Workflow.Name), Name: term.SafeLine(cmp.Or(n.Name, n.Context)),
			State: cmp.Or(checkStates[cmp.Or(n.Conclusion, n.State)], task.ChecksPending), Required: n.IsRequired, HasLog: n.CheckSuite.App.Slug == "github-actions",
			Summary: tidy(n.Title+"\n"+n.Summary+n.Description, longestSummary), URL: term.SafeLine(cmp.Or(n.DetailsURL, n.TargetURL)),
		}
		same := [4]string{n.CheckSuite.App.Slug, run.Workflow, workflow.Event, run.Name}
		if i, seen := place[same]; seen {
			runs[i] = run
		} else {
			place[same], runs = len(runs), append(runs, run)
		}
	}
	return runs
}

const longestSummary = 2000

// tidy makes GitHub's text fit to be stored and shown.
func tidy(text string, limit int) string {
	return term.SafeText(cut(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), limit))
}
