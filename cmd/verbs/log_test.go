package verbs

import (
	"strings"
	"testing"
	"time"

	"ragtime/score"
)

func TestSinceIsALengthOfTimeOrAMoment(t *testing.T) {
	now := time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "03-10 10:30", "3d": "03-07 12:00", "9:15": "03-10 09:15", "23:00:00": "03-09 23:00",
		"2027-01-31": "01-31 00:00", "2027-01-31 14:30": "01-31 14:30", "2027-01-31T14:30:00Z": "01-31 15:30",
		"yesterday": "", "-5m": "", "10": "",
	} {
		got, err := parseSince(text, now)
		if (err != nil) != (want == "") || err == nil && got.In(now.Location()).Format("01-02 15:04") != want {
			t.Errorf("%s gives %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestTheLogLeavesOutOnlyTheBuiltInRulesBookkeeping(t *testing.T) {
	key, lost := score.Key{Table: "tasks", ID: "a"}, score.Key{Table: "lost_tasks", ID: "w-1"}
	before, started := score.Object{"state": "checking"}, score.Object{"state": "checking", "landing": map[string]any{"job": "j"}}
	for want, entries := range map[string][]score.Entry{
		"": {
			{Key: lost, Op: "agent-exit", Rule: "builtin:task-requeue", After: score.Object{"ids": "a"}},
			{Key: key, Path: "landing/checking/a.json", Op: "job-exit", Rule: "builtin:landing-queue", Before: before, After: started},
		},
		`human write tasks/inbox/a.json (with 1)`: {{Key: key, Actor: "human", Path: "tasks/inbox/a.json", Op: score.OpWrite, Cause: 1, After: score.Object{}}},
		`w-1 rule lost_tasks/w-1 ids="a" [mine]`:  {{Key: lost, Actor: "w-1", Op: "agent-exit", Rule: "builtin:task-requeue, mine", After: score.Object{"ids": "a"}}},
		`ragtime move landing/checking/a.json → tasks/done/a.json landed=0123456`: {{
			Key: key, Actor: "job", From: "landing/checking/a.json", Path: "tasks/done/a.json", Op: "job-exit", Rule: "builtin:landing-queue",
			Before: started, After: score.Object{"state": "done", "landed": "0123456789"},
		}},
	} {
		for _, e := range entries {
			got := ""
			if !isBookkeeping(e) {
				got = strings.Join(strings.Fields(logLine{change: &e}.text(false))[3:], " ")
			}
			if got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
		}
	}
}
