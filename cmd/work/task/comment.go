package task

import "ragtime/score"

// Comment is one of a task's `comments`.
type Comment struct {
	By   string `json:"by"`
	At   int64  `json:"at,omitempty"` // Unix milliseconds
	Text string `json:"text"`
}

// Comments reads them from a record's body. It reports false if the field holds anything else.
func Comments(body score.Object) (comments []Comment, ok bool) {
	list, ok := body["comments"].([]any)
	for _, each := range list {
		o := object(each)
		if o.Text("text") == "" {
			return nil, false
		}
		comments = append(comments, Comment{By: o.Text("by"), At: int64(number(o["at"])), Text: o.Text("text")})
	}
	return comments, ok
}
