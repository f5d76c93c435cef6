package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

// moment is when everything happens, as if all in one second.
const moment = "2026-01-02T03:04:05Z"

func (s *Server) top(points int) object {
	return object{
		"rateLimit": object{"cost": points, "limit": s.settings.Quota},
		"repository": resolver(func(args map[string]any) any {
			of := fmt.Sprint(args["owner"])
			if _, err := os.Stat(s.Dir(of)); err != nil || args["name"] != "shop" {
				return refusal{Type: "NOT_FOUND", Message: fmt.Sprintf("Could not resolve to a Repository with the name '%s/%s'.", of, args["name"])}
			}
			return s.repository(of)
		}),
		"createPullRequest":          resolver(func(args map[string]any) any { return s.create(args["input"].(map[string]any)) }),
		"enablePullRequestAutoMerge": resolver(func(args map[string]any) any { return s.autoMerge(args["input"].(map[string]any)) }),
	}
}

func (s *Server) repository(of string) object {
	templates := []object{}
	if s.settings.Template != "" {
		templates = append(templates, object{"filename": "pull_request_template.md", "body": s.settings.Template})
	}
	return object{
		"id": of, "isInOrganization": of != me, "viewerDefaultMergeMethod": "SQUASH", "pullRequestTemplates": templates,
		"pullRequest": resolver(func(args map[string]any) any {
			if n := whole(args["number"]); of == owner && n >= 1 && n <= len(s.pulls) {
				return s.pull(s.pulls[n-1])
			}
			return refusal{Type: "NOT_FOUND", Message: fmt.Sprintf("Could not resolve to a PullRequest with the number of %v.", args["number"])}
		}),
		"pullRequests": resolver(func(args map[string]any) any {
			var list connection
			for _, p := range slices.Backward(s.pulls) {
				if p.Branch == args["headRefName"] && p.Base == args["baseRefName"] && slices.Contains(args["states"].([]any), any(p.State)) {
					list.nodes = append(list.nodes, s.pull(p))
				}
			}
			return list
		}),
	}
}

func unprocessable(message string) refusal { return refusal{Type: "UNPROCESSABLE", Message: message} }

func (s *Server) create(input map[string]any) any {
	text := func(field string) string { return input[field].(string) }
	p := &pull{Pull: Pull{
		Number: len(s.pulls) + 1, Title: text("title"), Body: text("body"), State: "OPEN", Draft: input["draft"] == true,
		Owner: text("headRepositoryId"), Branch: text("headRefName"), Base: text("baseRefName"),
	}}
	_, missing := s.try(p.Owner, "", "rev-parse", "--verify", "refs/heads/"+p.Branch)
	switch {
	case text("repositoryId") != owner || missing != nil:
		return unprocessable("Head ref must be a branch")
	case p.Title == "" || utf8.RuneCountInString(p.Title) > 256 || utf8.RuneCountInString(p.Body) > 65536:
		return unprocessable("Title is blank, or title or body is too long")
	case slices.ContainsFunc(s.pulls, func(o *pull) bool { return o.State == "OPEN" && o.Owner == p.Owner && o.Branch == p.Branch }):
		return unprocessable("A pull request already exists for " + p.Owner + ":" + p.Branch + ".")
	}
	s.pulls = append(s.pulls, p)
	s.notice()
	return object{"pullRequest": s.pull(p)}
}

func (s *Server) autoMerge(input map[string]any) any {
	switch p := s.pulls[whole(input["pullRequestId"])-1]; {
	case s.settings.NoAutoMerge:
		return unprocessable("Pull request Auto merge is not allowed for this repository")
	case p.Draft:
		return unprocessable("Pull request Pull request is a draft")
	case len(s.settings.Required)+len(s.settings.Ruleset)+s.settings.Approvals == 0:
		return unprocessable("Pull request Pull request is in clean status")
	default:
		p.AutoMerge = true
		return object{"clientMutationId": nil}
	}
}

func (s *Server) pull(p *pull) object {
	url := fmt.Sprint("https://github.com/acme/shop/pull/", p.Number)
	var reviews, comments, threads connection
	inline := 0
	for _, r := range p.reviews {
		reviews.nodes = append(reviews.nodes, s.review(r, url))
	}
	for _, c := range p.comments {
		comments.nodes = append(comments.nodes, said("IssueComment", c.id, c.By, c.Body, url))
	}
	for _, t := range p.threads {
		threads.nodes, inline = append(threads.nodes, s.thread(p, t, url)), inline+len(t.comments)
	}
	var ruleset connection
	for _, name := range s.settings.Ruleset {
		ruleset.nodes = append(ruleset.nodes, object{"parameters": object{"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": []object{{"context": name}}}})
	}
	o := object{
		"__typename": "PullRequest", "id": fmt.Sprint(p.Number), "number": p.Number, "url": url, "state": p.State, "isDraft": p.Draft, "isInMergeQueue": p.InQueue,
		"headRefOid": p.Head, "baseRefName": p.Base, "headRepository": object{"id": p.Owner}, "mergeCommit": nil, "updatedAt": moment, "reviewDecision": s.decision(p),
		"reviews": reviews, "comments": comments, "reviewThreads": threads, "totalCommentsCount": len(p.comments) + inline, "statusCheckRollup": s.rollup(p.Head),
		"baseRef": object{
			"refUpdateRule": object{"requiredStatusCheckContexts": s.settings.Required}, "rules": ruleset,
			"target": object{"__typename": "Commit", "statusCheckRollup": s.rollup(p.baseTip)},
		},
		"mergeable": resolver(func(map[string]any) any { // the first to ask only sets it going
			_, known := s.merges[[2]string{p.baseTip, p.Head}]
			switch clean := p.State == "OPEN" && s.merged(p) != ""; {
			case !known || p.State != "OPEN":
				return "UNKNOWN"
			case clean:
				return "MERGEABLE"
			}
			return "CONFLICTING"
		}),
		"timelineItems": resolver(func(args map[string]any) any {
			return connection{nodes: slices.DeleteFunc(slices.Clone(p.timeline), func(event object) bool {
				return !slices.ContainsFunc(args["itemTypes"].([]any), func(kind any) bool {
					return strings.EqualFold(strings.ReplaceAll(kind.(string), "_", ""), event["__typename"].(string))
				})
			})}
		}),
	}
	if p.MergeCommit != "" {
		o["mergeCommit"] = object{"oid": p.MergeCommit}
	}
	return o
}

func (s *Server) decision(p *pull) any {
	last := map[string]string{}
	for _, r := range p.reviews {
		if s.writes(r.By) && (r.State == "APPROVED" || r.State == "CHANGES_REQUESTED") {
			last[r.By] = r.State
		}
	}
	switch {
	case slices.Contains(slices.Collect(maps.Values(last)), "CHANGES_REQUESTED"):
		return "CHANGES_REQUESTED"
	case s.settings.Approvals == 0:
		return nil
	case len(last) >= s.settings.Approvals:
		return "APPROVED"
	}
	return "REVIEW_REQUIRED"
}

func said(kind string, id int64, by, body, url string) object {
	o := object{
		"__typename": kind, "id": fmt.Sprint(kind, id), "body": body, "url": fmt.Sprint(url, "#", id), "createdAt": moment,
		"viewerDidAuthor": by == me, "isMinimized": false, "author": nil,
	}
	if login, isBot := strings.CutSuffix(by, "[bot]"); isBot {
		o["author"] = object{"__typename": "Bot", "login": login}
	} else if by != "" {
		o["author"] = object{"__typename": "User", "login": by}
	}
	return o
}

func (s *Server) review(r *Review, url string) object {
	o := said("PullRequestReview", r.id, r.By, r.Body, url)
	o["state"], o["submittedAt"], o["authorCanPushToRepository"] = r.State, moment, s.writes(r.By)
	return o
}

// thread takes every later push to outdate it.
func (s *Server) thread(p *pull, t *thread, url string) object {
	var comments connection
	for _, c := range t.comments {
		o := said("PullRequestReviewComment", c.id, c.review.By, c.Body, url)
		o["pullRequestReview"] = s.review(c.review, url)
		comments.nodes = append(comments.nodes, o)
	}
	first := t.comments[0]
	o := object{"isResolved": t.resolved, "path": first.Path, "line": first.Line, "originalLine": first.Line, "diffSide": "RIGHT", "comments": comments}
	if t.head != p.Head {
		o["line"] = nil
	}
	return o
}

// rollup lists the runs that have been replaced too, newest first.
func (s *Server) rollup(commit string) any {
	var contexts connection
	counts := map[bool]map[string]int{false: {}, true: {}}
	for _, c := range slices.Backward(s.checks) {
		if c.commit == commit {
			contexts.nodes = append(contexts.nodes, s.check(c))
			counts[c.Status][cmp.Or(c.Conclusion, "PENDING")]++
		}
	}
	if contexts.nodes == nil {
		return nil
	}
	byState := func(counts map[string]int) (list []object) {
		for _, state := range slices.Sorted(maps.Keys(counts)) {
			list = append(list, object{"state": state, "count": counts[state]})
		}
		return list
	}
	contexts.more = object{"checkRunCountsByState": byState(counts[false]), "statusContextCountsByState": byState(counts[true])}
	return object{"commit": object{"oid": commit}, "contexts": contexts}
}

func (s *Server) check(c *Check) object {
	required, url := slices.Contains(slices.Concat(s.settings.Required, s.settings.Ruleset), c.Name), fmt.Sprint("https://ci.example.invalid/", c.id)
	if c.Status {
		return object{
			"__typename": "StatusContext", "id": fmt.Sprint("status", c.id), "context": c.Name, "state": cmp.Or(c.Conclusion, "PENDING"),
			"description": c.Summary, "targetUrl": url, "isRequired": required,
		}
	}
	o := object{
		"__typename": "CheckRun", "databaseId": c.id, "name": c.Name, "conclusion": nil, "title": nil, "summary": c.Summary, "detailsUrl": url, "isRequired": required,
		"checkSuite": object{"app": object{"slug": "github-actions"}, "workflowRun": object{"event": "pull_request", "workflow": object{"name": c.Workflow}}},
	}
	if c.Conclusion != "" {
		o["conclusion"] = c.Conclusion
	}
	return o
}
