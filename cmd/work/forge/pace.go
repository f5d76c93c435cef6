package forge

import (
	"cmp"
	"time"
)

const (
	// quotaShare is the part of the user's hourly quota that asking may take. With GitHub's 5,000 points, one is earned each 12 s.
	quotaShare = 0.06
	usualQuota = 5000
	// maxPoints bounds what one pause pays off, so that a burst of news delays the next by less than a minute.
	maxPoints = 3
	// A pause is at least this part of the time for which nothing has happened: 45 s after an hour.
	ageShare = 80
	maxPause = 5 * time.Minute
)

// A pace says how long to wait between two looks.
type pace struct {
	owed     int           // points that no pause has yet paid for
	failures int           // in a row
	least    time.Duration // that the quota allows
	hurried  bool          // the next look comes soon, and is paid for afterwards
	unsure   bool          // as the last look was
}

// looked is called after each look. sharers is how many projects ask on the same quota.
// unsure says that the forge had yet to work something out, which is worth asking again soon, but only once.
func (p *pace) looked(used Usage, sharers int, failed, unsure bool) {
	perPoint := time.Duration(float64(time.Hour) / (quotaShare * float64(cmp.Or(used.PerHour, usualQuota))) * float64(sharers))
	p.owed += used.Spent
	if p.hurried, p.unsure = unsure && !p.unsure && !failed, unsure; p.hurried {
		p.failures, p.least = 0, perPoint/4
		return
	}
	paid := min(p.owed, maxPoints)
	p.owed -= paid
	if p.failures++; !failed {
		p.failures = 0
	}
	p.least = max(time.Duration(paid)*perPoint, backOff(perPoint, p.failures))
}

// pause is that after the last look, before which nothing had happened for a while.
func (p *pace) pause(quiet time.Duration) time.Duration {
	if p.hurried {
		return p.least
	}
	return max(p.least, min(quiet/ageShare, maxPause))
}

// backOff doubles a pause for each failure after the first.
func backOff(first time.Duration, failures int) time.Duration {
	return min(first<<min(max(failures-1, 0), 16), maxPause)
}
