package backlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/markdown"
)

// IssuesCommand prints what an import of issues reads.
const IssuesCommand = "gh issue list --json number,title,body,url"

// issue is as gh prints it. Only the fields that it was asked for are there.
type issue struct {
	Number                  int
	Title, Body, URL, State string
	Closed                  bool
	Labels                  []struct{ Name string }
	Comments                []struct {
		Author      struct{ Login string }
		Body        string
		CreatedAt   time.Time
		IsMinimized bool
	}

	line int
}

func (l *List) readIssues(text string) error {
	issues, err := l.decodeIssues(text)
	if err != nil {
		return err
	}
	// gh lists the newest first, and tasks are handed out oldest first.
	slices.SortStableFunc(issues, func(a, b issue) int { return cmp.Compare(a.Number, b.Number) })
	unnumbered := repeats{}
	for _, is := range issues {
		item := &Item{Line: is.line, Title: oneLine(is.Title), Fields: is.fields()}
		if is.URL != "" {
			item.names = append(item.names, nameOf(is.URL))
		}
		if is.Number != 0 { // by itself, a number may be that of another repository's issue
			item.names = append(item.names, nameOf(fmt.Sprint("#", is.Number), item.Title))
		}
		if item.names == nil {
			item.names = []string{unnumbered.numbered(nameOf(item.Title))}
		}
		if err := l.add(item); err != nil {
			return err
		}
	}
	return nil
}

// decodeIssues returns the open ones, from a list or from the single issue of `gh issue view`.
func (l *List) decodeIssues(text string) (issues []issue, err error) {
	line, counted := 1, 0
	lineAt := func(offset int) int { // offsets only grow
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		return line
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &struct{}{})); ok {
		return nil, l.errorf(lineAt(max(0, int(syntax.Offset)-1)), "invalid JSON: %v", syntax)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		_, _ = decoder.Token() // the text is valid
	}
	for n := 1; decoder.More(); n++ {
		is := issue{line: lineAt(len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ", \t\n")))}
		var entry json.RawMessage
		_ = decoder.Decode(&entry) // the text is valid
		err := json.Unmarshal(entry, &is)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s is a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "it"), wrong.Value)
		} else if err == nil && oneLine(is.Title) == "" {
			err = errors.New("it has no title")
		} else if err == nil && is.URL == "" {
			err = strayText(entry)
		}
		switch {
		case err != nil: // gh prints one long line, so the count helps
			return nil, l.errorf(is.line, "entry %d is not an issue as `%s` prints it: %v", n, IssuesCommand, err)
		case is.Closed || strings.EqualFold(is.State, "closed") || strings.EqualFold(is.State, "merged"):
			l.Finished++
		case len(issues) == MaxItems:
			return nil, l.tooMany(is.line)
		default:
			issues = append(issues, is)
		}
	}
	return issues, nil
}

// strayText refuses another tool's export that has its text under another key, such as description.
func strayText(entry json.RawMessage) error {
	var fields score.Object
	if err := json.Unmarshal(entry, &fields); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !strings.EqualFold(key, "title") && !strings.EqualFold(key, "body") && strings.Contains(oneLine(fields.Text(key)), " ") {
			return fmt.Errorf("the text of its %.40q would be lost: move that to \"body\"", key)
		}
	}
	return nil
}

func (is issue) fields() score.Object {
	fields := score.Object{}
	if body := markdown.Tidy(is.Body); body != "" {
		fields["body"] = body
	}
	if is.Number != 0 {
		fields["issue"] = is.Number
	}
	if is.URL != "" {
		fields["url"] = is.URL
	}
	var labels []string
	for _, label := range is.Labels {
		labels = append(labels, label.Name)
	}
	if labels != nil {
		fields["labels"] = labels
	}
	var comments []task.Comment
	for _, c := range is.Comments {
		if !c.IsMinimized && oneLine(c.Body) != "" { // the @ keeps a stranger's login from passing for the human, or a session
			comments = append(comments, task.Comment{By: "@" + cmp.Or(c.Author.Login, "ghost"), At: max(0, c.CreatedAt.UnixMilli()), Text: markdown.Tidy(c.Body)})
		}
	}
	if comments != nil {
		fields["comments"] = comments
	}
	return fields
}
