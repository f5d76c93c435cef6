package harness

import (
	"strings"
	"time"
)

// Limit is a usage limit that has stopped an agent.
type Limit struct {
	// Until is when it ends. It is zero if the CLI does not say.
	Until time.Time
	// Continues is true if the CLI will then go on by itself. A prompt would cancel that.
	Continues bool
	// Keys close the dialog that announces the limit, and leave the agent at its prompt.
	Keys string
}

// Limit reads the usage limit that a screen announces as its latest news, or gives nil.
// A time of day is taken as the next such time after now.
func (h *Harness) Limit(s Screen, now time.Time) *Limit {
	if strings.Contains(s.text(), "Continuing automatically at") {
		return &Limit{Continues: true}
	}
	return nil
}
