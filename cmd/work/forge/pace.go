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
	maxPoints = 4
	// A pause is at least this part of the time for which nothing has happened: 45 s after an hour.
	ageShare = 80
	maxPause = 5 * time.Minute
)

// A pace says how long to wait between two looks.
type pace struct {
	owed     int // points that no pause has yet paid for
	failures int // in a row
}

// pause is called after each look. sharers is how many repositories are being asked about on the same quota.
func (p *pace) pause(used Usage, sharers int, quiet time.Duration, failed bool) time.Duration {
	perPoint := time.Duration(float64(time.Hour) / (quotaShare * float64(cmp.Or(used.PerHour, usualQuota))) * float64(sharers))
	p.owed += used.Spent
	paid := min(p.owed, maxPoints)
	p.owed -= paid
	if p.failures++; !failed {
		p.failures = 0
	}
	backOff := perPoint << min(max(p.failures-1, 0), 16)
	return max(time.Duration(paid)*perPoint, min(max(quiet/ageShare, backOff), maxPause))
}
