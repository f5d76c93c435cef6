package github

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"ragtime/cmd/work/forge"
)

// longestBody is GitHub's limit, in characters.
const longestBody = 65536

const findQuery = `query Find($owner: String!, $name: String!, $headOwner: String!, $headName: String!, $branch: String!, $base: String!) {
  rateLimit { cost limit }
  head: repository(owner: $headOwner, name: $headName) { id isInOrganization }
  repository(owner: $owner, name: $name) {
    id viewerDefaultMergeMethod
    pullRequestTemplates { filename body }
    pullRequests(headRefName: $branch, baseRefName: $base, states: [OPEN, MERGED], first: 100, orderBy: {field: CREATED_AT, direction: DESC}) {
      nodes { id number url state headRefOid headRepository { id } }
    }
  }
}`

// headRepo is the repository that has a pull request's branch.
type headRepo struct {
	ID               string
	IsInOrganization bool
}

// Find is part of forge.Forge.
func (g *GitHub) Find(ctx context.Context, from forge.Source, commit string) (found forge.Found, err error) {
	head, err := addressOf(ctx, from.URL, g.env())
	if err != nil {
		return found, err
	}
	with := g.repo.variables()
	with["headOwner"], with["headName"], with["branch"], with["base"] = head.owner, head.name, from.Branch, from.Base
	var data struct {
		Head       headRepo
		Repository struct {
			ID, ViewerDefaultMergeMethod string
			PullRequestTemplates         []struct{ Filename, Body string }
			PullRequests                 page[struct {
				forge.Opened
				State, HeadRefOid string
				HeadRepository    struct{ ID string }
			}]
		}
	}
	if err := g.askWhole(ctx, findQuery, with, &data); err != nil {
		return found, err
	}
	repo := data.Repository
	if repo.ID == "" || data.Head.ID == "" {
		return found, odd(fmt.Errorf("%s is not in it", g.repo))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.id, g.heads[from.URL], g.mergeMethod = repo.ID, data.Head, repo.ViewerDefaultMergeMethod
	for _, pr := range slices.Backward(repo.PullRequests.Nodes) { // other forks may have a branch of that name
		if pr.HeadRepository.ID == data.Head.ID && (pr.State == "OPEN" || pr.HeadRefOid == commit) {
			found.PR = &pr.Opened
		}
	}
	for _, t := range repo.PullRequestTemplates { // of several, GitHub itself takes only the one with the usual name
		if len(repo.PullRequestTemplates) == 1 || strings.EqualFold(strings.TrimSuffix(t.Filename, path.Ext(t.Filename)), "pull_request_template") {
			found.Template = t.Body
		}
	}
	return found, nil
}

const openMutation = `mutation Open($input: CreatePullRequestInput!) { createPullRequest(input: $input) { pullRequest { id number url } } }`

// Open is part of forge.Forge.
func (g *GitHub) Open(ctx context.Context, p forge.Proposal) (forge.Opened, error) {
	g.mu.Lock()
	input := variables{
		"repositoryId": g.id, "headRepositoryId": g.heads[p.URL].ID, "headRefName": p.Branch, "baseRefName": p.Base,
		"title": p.Title, "body": g.body(p), "draft": p.Draft,
		"maintainerCanModify": !g.heads[p.URL].IsInOrganization, // only a person's fork can allow that
	}
	g.mu.Unlock()
	var data struct {
		CreatePullRequest struct{ PullRequest forge.Opened }
	}
	err := refusal(g.askWhole(ctx, openMutation, variables{"input": input}, &data))
	if err == nil && data.CreatePullRequest.PullRequest.Number == 0 {
		err = odd(errors.New("it names no pull request"))
	}
	return data.CreatePullRequest.PullRequest, err
}

var issueURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[^/]+/([\w.-]+/[\w.-]+)/issues/\d+$`) })

func (g *GitHub) body(p forge.Proposal) string {
	var end string
	if at := issueURL().FindStringSubmatch(p.IssueURL); p.Issue > 0 && at != nil && !strings.EqualFold(at[1], g.repo.String()) {
		end = fmt.Sprintf("\n\nCloses %s#%d", at[1], p.Issue)
	} else if p.Issue > 0 {
		end = fmt.Sprintf("\n\nCloses #%d", p.Issue)
	}
	end = cut(end+"\n\n"+p.Template, longestBody/2)
	return strings.TrimSpace(cut(p.Body, longestBody-utf8.RuneCountInString(end)) + end)
}

// cut shortens text to a number of characters.
func cut(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// `gh pr merge --auto` would merge at once if nothing that is required is missing.
const autoMergeMutation = `mutation AutoMerge($input: EnablePullRequestAutoMergeInput!) { enablePullRequestAutoMerge(input: $input) { clientMutationId } }`

// AutoMerge is part of forge.Forge.
func (g *GitHub) AutoMerge(ctx context.Context, pr forge.Opened) error {
	g.mu.Lock()
	input := variables{"pullRequestId": pr.ID, "mergeMethod": g.mergeMethod}
	g.mu.Unlock()
	return refusal(g.askWhole(ctx, autoMergeMutation, variables{"input": input}, new(struct{})))
}

// refusal tells GitHub's "no" to a mutation from a failure to carry it out.
func refusal(err error) error {
	if p, ok := errors.AsType[problem](err); ok && (p.Type == "UNPROCESSABLE" || p.Type == "FORBIDDEN") {
		return fmt.Errorf("%w: %s", forge.ErrRefused, strings.TrimPrefix(p.Error(), "GitHub said: "))
	}
	return err
}
