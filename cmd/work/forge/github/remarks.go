package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"ragtime/cmd/work/forge"
	"ragtime/term"
)

const longestRemark = 8000

// The three lists are paged together: past its end, one is empty.
const remarksQuery = `query Remarks($owner: String!, $name: String!, $number: Int!, $reviews: String, $threads: String, $comments: String) {
  rateLimit { cost limit }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100, after: $reviews) { pageInfo { hasNextPage endCursor } nodes { ...said ...review url isMinimized } }
    comments(first: 100, after: $comments) { pageInfo { hasNextPage endCursor } nodes { ...said url isMinimized } }
    reviewThreads(first: 100, after: $threads) { pageInfo { hasNextPage endCursor } nodes {
      isResolved path line originalLine diffSide
      comments(last: 100) { nodes { ...said url isMinimized pullRequestReview { ...review } } }
    } }
  } }
}
fragment said on Comment { id body createdAt viewerDidAuthor author { __typename login } }
fragment review on PullRequestReview { id state submittedAt authorCanPushToRepository }`

type said struct {
	ID, Body, URL, CreatedAt     string
	ViewerDidAuthor, IsMinimized bool
	Author                       struct { // null for an account that is gone
		Type  string `json:"__typename"`
		Login string
	}
}

type review struct {
	State, SubmittedAt        string
	AuthorCanPushToRepository bool
}

type conversation struct {
	Reviews page[struct {
		said
		review
	}]
	Comments      page[said]
	ReviewThreads page[struct {
		IsResolved         bool
		Path, DiffSide     string
		Line, OriginalLine int
		Comments           page[struct {
			said
			PullRequestReview struct {
				ID string
				review
			}
		}]
	}]
}

// verdicts lacks PENDING, which is the user's own draft, and DISMISSED.
var verdicts = map[string]forge.Verdict{"COMMENTED": forge.Commented, "APPROVED": forge.Approved, "CHANGES_REQUESTED": forge.ChangesRequested}

// Remarks is part of forge.Forge.
func (g *GitHub) Remarks(ctx context.Context, number int, known func(string) bool) ([]forge.Remark, error) {
	c, err := g.conversation(ctx, number)
	if err != nil {
		return nil, err
	}
	var remarks []forge.Remark
	times := map[string]string{}
	add := func(s said, of review, r forge.Remark) {
		if r.Verdict = verdicts[of.State]; r.Verdict == "" || s.IsMinimized || known(s.ID) {
			return
		}
		r.ID, r.Author, r.Text, r.URL = s.ID, term.SafeLine(cmp.Or(s.Author.Login, "ghost")), tidy(s.Body, longestRemark), term.SafeLine(s.URL)
		r.Insider = s.ViewerDidAuthor || s.Author.Type == "User" && of.AuthorCanPushToRepository
		if s.Author.Type == "Bot" { // a person may have the same login
			r.Author += "[bot]"
		}
		remarks, times[s.ID] = append(remarks, r), cmp.Or(of.SubmittedAt, s.CreatedAt)
	}
	order := map[string]int{}
	for i, r := range c.Reviews.Nodes {
		order[r.ID] = i
		add(r.said, r.review, forge.Remark{Review: r.ID})
	}
	for _, t := range c.ReviewThreads.Nodes {
		for _, s := range t.Comments.Nodes {
			add(s.said, s.PullRequestReview.review, forge.Remark{
				Review: s.PullRequestReview.ID, Resolved: t.IsResolved, File: term.SafeLine(t.Path), Line: cmp.Or(t.Line, t.OriginalLine),
				Removed: t.DiffSide == "LEFT", Outdated: t.Line == 0 && t.OriginalLine != 0,
			})
		}
	}
	writers := map[string]bool{}
	for _, s := range c.Comments.Nodes {
		writes, asked := writers[s.Author.Login]
		if !asked && s.Author.Type == "User" && !s.ViewerDidAuthor && !s.IsMinimized && !known(s.ID) {
			if writes, err = g.mayWrite(ctx, s.Author.Login); err != nil {
				return nil, err
			}
			writers[s.Author.Login] = writes
		}
		add(s, review{State: "COMMENTED", AuthorCanPushToRepository: writes}, forge.Remark{})
	}
	slices.SortStableFunc(remarks, func(a, b forge.Remark) int {
		return cmp.Or(cmp.Compare(times[a.ID], times[b.ID]), order[a.Review]-order[b.Review])
	})
	return remarks, nil
}

// conversation reads every page, so that a flood of comments can hide none.
func (g *GitHub) conversation(ctx context.Context, number int) (all conversation, err error) {
	with := g.repo.variables()
	with["number"] = number
	for more := true; more; {
		var data struct {
			Repository struct{ PullRequest *conversation }
		}
		if err := g.askWhole(ctx, remarksQuery, with, &data); err != nil {
			return all, err
		}
		c := data.Repository.PullRequest
		if c == nil {
			return all, odd(fmt.Errorf("#%d is not in it", number))
		}
		more = slices.Contains([]bool{
			turn(&all.Reviews, c.Reviews, with, "reviews"), turn(&all.Comments, c.Comments, with, "comments"), turn(&all.ReviewThreads, c.ReviewThreads, with, "threads"),
		}, true)
	}
	return all, nil
}

// turn adds a page to a list, moves its cursor on, and reports whether there is more.
func turn[T any](all *page[T], next page[T], with variables, cursor string) bool {
	if next.PageInfo.EndCursor == "" || with[cursor] == next.PageInfo.EndCursor {
		return false
	}
	all.Nodes, with[cursor] = append(all.Nodes, next.Nodes...), next.PageInfo.EndCursor
	return next.PageInfo.HasNextPage
}

// mayWrite is false too if the user may not know: only those who can push are told who else can.
func (g *GitHub) mayWrite(ctx context.Context, login string) (bool, error) {
	var out bytes.Buffer
	err := g.api(ctx, nil, &out, fmt.Sprintf("repos/%s/collaborators/%s/permission", g.repo, url.PathEscape(login)))
	if isStatus(err, 403, 404) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var answer struct{ Permission string } // maintain counts as write
	if err := json.Unmarshal(out.Bytes(), &answer); err != nil {
		return false, odd(err)
	}
	return answer.Permission == "admin" || answer.Permission == "write", nil
}
