package agent

import (
	"os"
	"strings"
	"time"

	"ragtime/term/proc"
)

// zoneOf is the time zone in which a process writes the time of day, which need not be the server's.
func zoneOf(pid int) *time.Location {
	const systemZone = "/etc/localtime"
	name := strings.TrimPrefix(proc.Getenv(proc.Environ(pid), "TZ"), ":")
	if _, rest, isFile := strings.Cut(name, "/zoneinfo/"); isFile {
		name = rest
	}
	zone, err := time.LoadLocation(name)
	if name == "" || name == systemZone {
		data, _ := os.ReadFile(systemZone) // with none, the system is on UTC
		zone, err = time.LoadLocationFromTZData("Local", data)
	}
	if err != nil {
		return time.UTC
	}
	return zone
}

// LimitEnd says when a usage limit ends. A weekday alone could be taken for this week's.
func LimitEnd(until time.Time) string {
	if time.Until(until) > 24*time.Hour {
		return until.Local().Format("until Jan 2 15:04")
	}
	return until.Local().Format("until Mon 15:04")
}
