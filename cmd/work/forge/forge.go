// Package forge proposes a task's work as a pull request, and follows that to its end.
//
// The queue checks the work alone on the remote's tip, and hands it over. A Service pushes it and opens the pull
// request. It then asks the Forge how that stands, has the pure Memory.See work out what is new, and gives that to
// builtin:landing-pr, which acts on it and stores the Memory in one transaction. So each event is told once.
package forge

import (
	"context"
	"errors"
)

// Forge is one repository on a host that has pull requests. Its methods are safe for concurrent use.
type Forge interface {
	// Find looks for the pull request of a branch: one that is open, or that was merged at that commit.
	Find(ctx context.Context, from Source, commit string) (Found, error)
	// Open opens a pull request for a Source that Find has been asked about.
	Open(ctx context.Context, p Proposal) (Opened, error)
	// AutoMerge has the forge merge a pull request once its rules are met. It never merges at once.
	AutoMerge(ctx context.Context, pr Opened) error

	// Glance reads, in few requests, enough of many pull requests to tell which have changed.
	// Like Checks, it returns those that it could read, with an error about the others.
	Glance(ctx context.Context, numbers []int) (map[int]Glance, error)
	// Checks reads the checks on the heads of pull requests, and on their bases.
	Checks(ctx context.Context, numbers []int) (map[int]Checks, error)
	// Remarks returns what has been said on a pull request, oldest first, but for what is known.
	Remarks(ctx context.Context, number int, known func(id string) bool) ([]Remark, error)
	// Log returns the part of a check's log that shows its failure, or "" if it has no log.
	Log(ctx context.Context, c Check) (string, error)

	// Usage says what has been asked of the forge since the last call.
	Usage() Usage
}

// Dial returns the Forge at a git URL. env gives the variables for the programs that it runs.
type Dial func(ctx context.Context, url string, env func() []string) (Forge, error)

var (
	// ErrRefused is wrapped by the error of a request that the forge has understood, and will not grant.
	ErrRefused = errors.New("GitHub refused")
	// ErrLasting is matched by an error that is not likely to be gone at the next try, such as a missing login.
	ErrLasting = errors.New("it will not pass by itself")
)

// Usage is counted in the forge's own points.
type Usage struct {
	Spent   int
	PerHour int // the user's quota
}

// Source is a branch to be merged into Base. It may be in a fork.
type Source struct {
	URL          string // of the repository that has Branch
	Branch, Base string
}

// Found is what is to be known before a pull request is opened.
type Found struct {
	PR       *Opened
	Template string // the repository's, for a body
}

// Proposal is a pull request to be opened.
type Proposal struct {
	Source
	Description
	Template string // goes last. If all is too long, Body gives way first
	Draft    bool
}

// Description is the rule's wording of a pull request.
type Description struct {
	Title    string `json:"title"`
	Body     string `json:"body"`
	Issue    int    `json:"issue"`     // that it closes, if any
	IssueURL string `json:"issue_url"` // says in which repository, if that is known
}

// Opened is a pull request.
type Opened struct {
	ID     string
	Number int
	URL    string
}

// Mergeable is whether a pull request merges with its base.
type Mergeable int

// A forge takes a while to work that out.
const (
	NotYetKnown Mergeable = iota
	Clean
	Conflicting
)

// Glance is what is cheap to know of a pull request.
type Glance struct {
	URL            string
	State, Review  string // as in task.PR
	Head           string
	Base           string // the branch that it goes to
	MergeCommit    string // on the base, once it is merged
	Mergeable      Mergeable
	Draft, InQueue bool
	// Each stamp changes when there may be something new for Checks, or for Remarks. RemarksStamp is "" if nothing has been said.
	ChecksStamp, RemarksStamp string
}

// Checks is how the checks on a commit stand.
type Checks struct {
	Head       string
	Runs       []Check  // the newest of each
	Required   []string // names, whether or not they have started
	FailOnBase []string // names
	Dequeued   string   // why a merge queue has put it out, if nothing has happened since
}

// Check is one run of a job, or a status.
type Check struct {
	ID       string `json:"-"` // a new run has a new one
	Workflow string `json:"workflow,omitempty"`
	Name     string `json:"name"`
	State    string `json:"-"` // as task.PR's Checks
	Required bool   `json:"-"`
	HasLog   bool   `json:"-"`
	Summary  string `json:"summary,omitempty"`
	URL      string `json:"url,omitempty"`
	Log      string `json:"log,omitempty"`
}

// Verdict is that of the review that a remark is part of.
type Verdict string

// A comment outside any review is Commented too.
const (
	Commented        Verdict = "commented"
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes_requested"
)

// Remark is a review's own text, a comment on a line, or a plain comment.
type Remark struct {
	ID       string  `json:"id"`
	Review   string  `json:"review,omitempty"` // the ID of the review that it is, or is part of
	Verdict  Verdict `json:"verdict"`
	Author   string  `json:"author"` // a bot's ends in [bot]
	Insider  bool    `json:"-"`      // the user, or a person who can write to the repository
	Resolved bool    `json:"-"`
	File     string  `json:"file,omitempty"`
	Line     int     `json:"line,omitempty"`
	Removed  bool    `json:"removed,omitempty"`  // Line counts in the base
	Outdated bool    `json:"outdated,omitempty"` // Line counts in an earlier head
	Text     string  `json:"text"`
	URL      string  `json:"url"`
}
