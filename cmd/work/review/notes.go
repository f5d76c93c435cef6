package review

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/diff"
	"ragtime/cmd/work"
	"ragtime/score"
	"ragtime/term/rescue"
)

// The namespace of builtin:review-notes.
const (
	NotesTable = "review_notes"
	notesRoot  = "review-notes/"
	open, sent = "open", "sent"

	longestQuote = 300
)

// Note is a record of review-notes/. File and Line count in Tree, and so never change.
type Note struct {
	ID      string `json:"id"`
	Version int64  `json:"updated_at,omitempty"`
	State   string `json:"state"`
	By      string `json:"by,omitempty"`
	For     string `json:"for"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Removed bool   `json:"removed,omitempty"` // it is on a line that the work removed
	Text    string `json:"text"`

	Work    string `json:"work,omitempty"` // the WorkID of its Look
	Tree    string `json:"tree,omitempty"`
	Quote   string `json:"quote,omitempty"`
	Problem string `json:"problem,omitempty"` // why it is on no line
}

// Sent reports whether the author has been given the note.
func (n Note) Sent() bool { return n.State == sent }

func (n Note) path() string { return notesRoot + n.State + "/" + n.ID + ".json" }

func (n Note) save(s *score.Score, as score.Actor) error {
	data, _ := json.Marshal(n) // plain fields cannot fail
	return s.WriteFile(as, n.path(), data)
}

func (n Note) moveTo(s *score.Score, state string) error {
	from := n.path()
	n.State = state
	return s.Rename(app.AtUI, from, n.path(), false)
}

func notesWhere(s *score.Score, where score.Filter) ([]Note, error) {
	records, err := s.Query(NotesTable, score.Query{Where: where})
	var notes []Note
	for _, r := range records {
		var n Note
		if json.Unmarshal(r.Pretty(), &n) == nil { // only a user's rule could have stored another kind
			notes = append(notes, n)
		}
	}
	return notes, err
}

// Notes returns the notes on the work, oldest first. It runs no git, and nor do Add, Reword and Delete.
func (l *Look) Notes() ([]Note, error) {
	return notesWhere(l.App.Score, score.Filter{"work": l.WorkID})
}

// Add saves the human's note on a line of the changes from a tree. With no line it is on the file, and with no file on all the work.
func (l *Look) Add(from string, file *diff.File, line *diff.Line, text string) error {
	n := Note{ID: strconv.FormatInt(time.Now().UnixMicro(), 36), State: open, For: strings.TrimPrefix(l.Name, work.OfAgent), Text: text, Work: l.WorkID, Tree: l.Tree}
	if file != nil {
		n.File = file.Path
	}
	if line != nil {
		n.Line, n.Quote = line.New, quote(line.Text)
		if line.Kind == diff.Removed {
			n.Removed, n.Tree, n.File, n.Line = true, from, file.OldPath, line.Old
		}
	}
	rescue.Go("keeping a note's version", func() { l.keep(context.Background(), n) })
	return n.save(l.App.Score, app.AtUI)
}

// Reword changes a note's text. One that was sent is open again.
func (l *Look) Reword(n Note, text string) error {
	if n.Sent() {
		if err := n.moveTo(l.App.Score, open); err != nil {
			return err
		}
		n.Version = 0
	}
	n.State, n.Text = open, text
	return n.save(l.App.Score, app.AtUI)
}

// Delete removes a note.
func (l *Look) Delete(n Note) error { return l.App.Score.Remove(app.AtUI, n.path()) }

func quote(line string) string {
	if line = strings.TrimSuffix(line, "\r"); len(line) > longestQuote {
		line = strings.ToValidUTF8(line[:longestQuote], "") + "…"
	}
	return diff.Spelled(line)
}

// Placed is a note, and where its line is now.
type Placed struct {
	Note
	At      diff.Place
	OldSide bool // At counts in the tree that the changes are from
	Changed bool // its line is no longer as it was quoted, and At is what replaced it
}

// Place follows each note to the changes from a tree, and sorts them by where they are.
func (l *Look) Place(ctx context.Context, from string, notes []Note) []Placed {
	placed := make([]Placed, len(notes))
	for i, n := range notes {
		p := Placed{Note: n}
		if n.Removed && n.Problem == "" {
			p.At, p.OldSide = l.follow(ctx, n, from)
		}
		if !p.OldSide && n.File != "" && n.Problem == "" {
			var intact bool
			p.At, intact = l.follow(ctx, n, l.Tree)
			p.Changed = !intact && !n.Removed
		}
		placed[i] = p
	}
	slices.SortStableFunc(placed, func(a, b Placed) int { return cmp.Or(cmp.Compare(a.At.Path, b.At.Path), a.At.Line-b.At.Line) })
	return placed
}

func (l *Look) follow(ctx context.Context, n Note, to string) (at diff.Place, intact bool) {
	at = diff.Place{Path: n.File, Line: n.Line}
	if n.Tree == to {
		return at, true
	}
	trees := [2]string{n.Tree, to}
	files, known := l.moves.Load(trees)
	if !known {
		read, err := diff.Read(ctx, l.Repo, diff.Options{From: n.Tree, To: to})
		if err != nil { // git has dropped the tree, and the quote must do
			return at, false
		}
		files, _ = l.moves.LoadOrStore(trees, read)
	}
	return diff.Follow(files.([]diff.File), at)
}

// Where says what a note is on, as in "cart.go:12". It is empty for one on all the work.
func (p Placed) Where() string {
	at := p.At
	if p.Problem != "" || p.Removed {
		at = diff.Place{Path: p.File, Line: p.Line}
	}
	where := diff.Spelled(at.Path)
	if at.Line > 0 {
		where += fmt.Sprint(":", at.Line)
	}
	switch {
	case p.Problem != "":
		where += " (not found)"
	case p.Removed:
		where += " (a removed line)"
	case p.Changed:
		where += " (changed since)"
	}
	return where
}

// Unsent leaves out the notes that the author has been given.
func Unsent(notes []Placed) []Placed { return slices.DeleteFunc(slices.Clone(notes), Placed.Sent) }

// message is the notes as their recipient reads them, after the human's own words, if any.
func message(words string, notes []Placed) string {
	parts := []string{"Your work was reviewed, and needs changes."}
	if words != "" {
		parts = append(parts, words)
	}
	for _, n := range notes {
		var lines []string
		if n.File != "" {
			lines = append(lines, n.Where())
		}
		if n.Line > 0 && n.Problem == "" {
			lines = append(lines, "> "+n.Quote)
		}
		text := strings.TrimSpace(n.Text)
		if n.By != score.Human {
			text += " (from " + n.By + ")"
		}
		parts = append(parts, strings.Join(append(lines, text), "\n"))
	}
	return strings.Join(parts, "\n\n")
}
