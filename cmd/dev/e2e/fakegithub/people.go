package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pull is a pull request.
type Pull struct {
	Number                    int
	Title, Body               string
	Owner, Branch, Base, Head string
	State                     string // OPEN, MERGED or CLOSED
	MergeCommit               string
	Draft, AutoMerge, InQueue bool
}

type pull struct {
	Pull
	baseTip  string
	reviews  []*Review
	comments []*Review // with only an author and a body
	threads  []*thread
	timeline []object
}

// Check is a job of Actions or, with Status, another service's report.
type Check struct {
	Name, Workflow string
	Conclusion     string // as GraphQL spells it, or "" while it runs
	Log, Summary   string
	Status         bool

	id     int64
	commit string
}

// Review is by a login, which ends in [bot] for a bot, and is "" for an account that is gone.
type Review struct {
	By, State, Body string
	Comments        []Comment

	id int64
}

// Comment is on a line. If there is a thread on that line, it is a reply.
type Comment struct {
	Path string
	Line int
	Body string

	id     int64
	review *Review
}

type thread struct {
	comments []Comment
	head     string
	resolved bool
}

// Pulls returns the pull requests, oldest first.
func (s *Server) Pulls() (pulls []Pull) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice()
	for _, p := range s.pulls {
		pulls = append(pulls, p.Pull)
	}
	return pulls
}

// notice sees what has been pushed.
func (s *Server) notice() {
	tips := map[string]map[string]string{}
	tip := func(of, branch string) string {
		if tips[of] == nil {
			tips[of] = map[string]string{}
			for line := range strings.Lines(must(s.try(of, "", "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"))) {
				tips[of][strings.Fields(line)[0]] = strings.Fields(line)[1]
			}
		}
		return tips[of][branch]
	}
	for _, p := range s.pulls {
		if p.State != "OPEN" {
			continue
		}
		p.baseTip = tip(owner, p.Base)
		if head := tip(p.Owner, p.Branch); head == "" {
			p.State = "CLOSED"
		} else if head != p.Head {
			if p.Owner != owner {
				s.Git("fetch", "-q", s.Dir(p.Owner), fmt.Sprintf("+refs/heads/%s:refs/pull/%d/head", p.Branch, p.Number))
			}
			p.Head = head
			s.happened(p, "PullRequestCommit", object{})
		}
	}
}

func (s *Server) nextID() int64 {
	s.serial++
	return s.serial
}

func (s *Server) happened(p *pull, kind string, event object) {
	event["__typename"], event["id"] = kind, fmt.Sprint("event", s.nextID())
	p.timeline = append(p.timeline, event)
}

func (s *Server) change(number int, change func(*pull)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice()
	change(s.pulls[number-1])
}

// Check reports a run on a commit or a branch of acme/shop. It ends one of that name that is running, and else is a new run.
func (s *Server) Check(on string, c Check) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.commit, c.Name, c.Workflow = s.Git("rev-parse", on), cmp.Or(c.Name, "test"), cmp.Or(c.Workflow, "CI")
	for _, old := range s.checks {
		if old.commit == c.commit && old.Name == c.Name && old.Workflow == c.Workflow && (old.Conclusion == "" || c.Status) {
			c.id = old.id
			*old = c
			return
		}
	}
	c.id = s.nextID()
	s.checks = append(s.checks, &c)
}

// Review submits a review.
func (s *Server) Review(number int, r Review) {
	s.change(number, func(p *pull) {
		r.id, r.State = s.nextID(), cmp.Or(r.State, "COMMENTED")
		p.reviews = append(p.reviews, &r)
		s.happened(p, "PullRequestReview", object{})
		for _, c := range r.Comments {
			c.id, c.review = s.nextID(), &r
			if p.thread(c.Path, c.Line) == nil {
				p.threads = append(p.threads, &thread{comments: []Comment{c}, head: p.Head})
			} else {
				t := p.thread(c.Path, c.Line)
				t.comments = append(t.comments, c)
			}
		}
	})
}

func (p *pull) thread(path string, line int) *thread {
	for _, t := range p.threads {
		if t.comments[0].Path == path && t.comments[0].Line == line {
			return t
		}
	}
	return nil
}

// Resolve resolves the thread on a line.
func (s *Server) Resolve(number int, path string, line int) {
	s.change(number, func(p *pull) { p.thread(path, line).resolved = true })
}

// Comment adds plain comments.
func (s *Server) Comment(number int, by string, bodies ...string) {
	s.change(number, func(p *pull) {
		for _, body := range bodies {
			p.comments = append(p.comments, &Review{By: by, Body: body, id: s.nextID()})
			s.happened(p, "IssueComment", object{})
		}
	})
}

// Enqueue puts a pull request in the merge queue.
func (s *Server) Enqueue(number int) { s.change(number, func(p *pull) { p.InQueue = true }) }

// Dequeue puts it out.
func (s *Server) Dequeue(number int, reason string) {
	s.change(number, func(p *pull) {
		p.InQueue = false
		s.happened(p, "RemovedFromMergeQueueEvent", object{"reason": reason})
	})
}

// ClosePull closes a pull request without merging it.
func (s *Server) ClosePull(number int) { s.change(number, func(p *pull) { p.State = "CLOSED" }) }

// Reopen opens a closed pull request again.
func (s *Server) Reopen(number int) { s.change(number, func(p *pull) { p.State = "OPEN" }) }

// Retarget changes a pull request's base.
func (s *Server) Retarget(number int, base string) { s.change(number, func(p *pull) { p.Base = base }) }

// Merge merges a pull request by "squash" or "merge", and returns the commit, or "" if it conflicts.
func (s *Server) Merge(number int, method string) (commit string) {
	s.change(number, func(p *pull) {
		tree := s.merged(p)
		if tree == "" {
			return
		}
		args := []string{"commit-tree", tree, "-m", fmt.Sprintf("%s (#%d)", p.Title, number), "-p", p.baseTip}
		if method == "merge" {
			args = append(args, "-p", p.Head)
		}
		commit = s.Git(args...)
		s.Git("update-ref", "refs/heads/"+p.Base, commit, p.baseTip)
		p.State, p.MergeCommit, p.InQueue = "MERGED", commit, false
	})
	return commit
}

func (s *Server) merged(p *pull) string {
	both := [2]string{p.baseTip, p.Head}
	if _, known := s.merges[both]; !known {
		tree, err := s.try(owner, "", "merge-tree", "--write-tree", p.baseTip, p.Head)
		if s.merges[both] = tree; err != nil {
			s.merges[both] = ""
		}
	}
	return s.merges[both]
}

// Commit has a colleague write a file at the top of a branch of acme/shop, which starts from main if it is new.
func (s *Server) Commit(branch, file, text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var parents, entries []string
	for _, from := range []string{branch, "main"} {
		if tip, err := s.try(owner, "", "rev-parse", "--verify", "refs/heads/"+from); err == nil && parents == nil {
			parents, entries = []string{"-p", tip}, strings.Split(s.Git("ls-tree", tip), "\n")
		}
	}
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" || strings.HasSuffix(entry, "\t"+file) })
	entries = append(entries, "100644 blob "+must(s.try(owner, text, "hash-object", "-w", "--stdin"))+"\t"+file)
	tree := must(s.try(owner, strings.Join(entries, "\n")+"\n", "mktree"))
	commit := s.Git(append([]string{"commit-tree", tree, "-m", "Write " + file}, parents...)...)
	s.Git("update-ref", "refs/heads/"+branch, commit)
	return commit
}
