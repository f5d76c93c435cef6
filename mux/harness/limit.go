package harness

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Limit is a usage limit that has stopped an agent.
type Limit struct {
	// Until is when it ends, if the CLI gives that as a number. Otherwise its Words may say.
	Until time.Time
	Words string
	// Continues is true if the CLI will then go on by itself. A prompt would cancel that.
	Continues bool
	// Keys close the dialog that announces the limit, and leave the agent at its prompt.
	Keys string
}

// Ends is when a limit ends, or zero if the CLI does not say. A time of day with no zone is in that of now.
func (l *Limit) Ends(now time.Time) time.Time {
	if l.Until.IsZero() {
		return findTime(l.Words, now)
	}
	return l.Until
}

// Limits says how a CLI's screen announces a limit. Notices match its text as one
// line with single spaces, however it is wrapped. The others match what a notice did.
type Limits struct {
	Notices   []Pattern `yaml:"notices"`
	Continues Pattern   `yaml:"continues"`
	Keys      Pattern   `yaml:"keys"` // its first group
	// Close is the keys for a dialog that does not show its own.
	Close string `yaml:"close"`
}

// Limit reads the usage limit that a screen announces as its latest news, or gives nil.
func (h *Harness) Limit(s Screen) *Limit {
	for _, pattern := range h.Limits.Notices {
		notice := pattern.compiled().FindString(strings.Join(strings.Fields(s.text()), " "))
		if notice == "" {
			continue
		}
		limit := &Limit{Words: notice, Continues: h.Limits.Continues.matches(notice)}
		if keys := h.Limits.Keys.compiled().FindStringSubmatch(notice); len(keys) > 1 {
			limit.Keys = keys[1]
		} else if h.Look(s) == Dialog {
			limit.Keys = h.Limits.Close
		}
		return limit
	}
	return nil
}

const (
	months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	// As in "Jan 5th, 2027 11:01 PM", "8am (Europe/Paris)" and "at 17:30 UTC".
	clockTime Pattern = `(?:\b(` + months + `)\w* (\d\d?)\w*,? (?:(\d{4}),? )?(?:at )?|\b(?:at|resets|until) )` +
		`(\d\d?)(?::(\d\d))? ?([ap]m)?\b(?: \(?(utc|\w+/[\w/+-]+))?`
	// As in "07-27 09:25:00 UTC" and "2027-07-27T09:25:00Z". With no zone it is the provider's own, which is not known.
	stampTime Pattern = `\b(?:(\d{4})-)?(\d\d)-(\d\d)[ t](\d\d):(\d\d)(?::(\d\d))?[.\d]* ?(?:utc|z)\b`
	// As in "in ~30 min" and "in 2 hours 5 minutes".
	timeSpan Pattern = `\bin (?:about |~)?((?:\d+ ?[dhms][a-z]*,? ?)+)`
	timeUnit Pattern = `(\d+) ?([dhms])`
)

// findTime reads when a limit ends from a CLI's words. It is zero if they do not say.
func findTime(text string, now time.Time) time.Time {
	if stamp := stampTime.compiled().FindStringSubmatch(text); stamp != nil {
		month := time.Month(number(stamp[2]))
		year := cmp.Or(number(stamp[1]), yearOfNext(month, now.UTC()))
		return time.Date(year, month, number(stamp[3]), number(stamp[4]), number(stamp[5]), number(stamp[6]), 0, time.UTC)
	}
	for _, found := range clockTime.compiled().FindAllStringSubmatch(text, -1) {
		if found[5] != "" || found[6] != "" { // a bare number is no time
			return nextAt(found[1:], now)
		}
	}
	span := timeSpan.compiled().FindStringSubmatch(text)
	if span == nil {
		return time.Time{}
	}
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	for _, part := range timeUnit.compiled().FindAllStringSubmatch(strings.ToLower(span[1]), -1) {
		now = now.Add(time.Duration(number(part[1])) * units[part[2]])
	}
	return now
}

// nextAt takes the groups of clockTime. It returns the end of the minute, since a CLI cuts the seconds off.
func nextAt(parts []string, now time.Time) time.Time {
	month, day, year, half, zoneName := parts[0], number(parts[1]), number(parts[2]), strings.ToLower(parts[5]), parts[6]
	hour, minute := number(parts[3]), number(parts[4])+1
	if half != "" {
		hour = hour%12 + map[string]int{"am": 0, "pm": 12}[half]
	}
	if zone, err := time.LoadLocation(zoneName); err == nil && zoneName != "" {
		now = now.In(zone)
	}
	// A notice that is read a little late means the time just past, and not tomorrow's.
	late := now.Add(-10 * time.Minute)
	if month == "" {
		at := time.Date(late.Year(), late.Month(), late.Day(), hour, minute, 0, 0, now.Location())
		if at.Before(late) {
			return at.AddDate(0, 0, 1)
		}
		return at
	}
	m := time.Month(strings.Index(months, strings.ToLower(month))/4 + 1)
	return time.Date(cmp.Or(year, yearOfNext(m, late)), m, day, hour, minute, 0, 0, now.Location())
}

func yearOfNext(month time.Month, now time.Time) int {
	if month < now.Month() {
		return now.Year() + 1
	}
	return now.Year()
}

// number is 0 for a group that did not match.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
