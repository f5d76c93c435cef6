package verbs

import (
	"testing"
	"time"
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
