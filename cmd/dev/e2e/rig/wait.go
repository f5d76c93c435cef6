package rig

import (
	"regexp"
	"testing"
	"time"
)

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !await(holds) {
		t.Fatalf("never happened: %s", what)
	}
}

// Matches waits until what read returns matches the pattern, in which ^ and $ mean each line, and returns it.
func Matches(t testing.TB, pattern string, read func() string) string {
	t.Helper()
	return awaitMatch(t, pattern, true, read)
}

func awaitMatch(t testing.TB, pattern string, want bool, read func() string) (text string) {
	t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	if !await(func() bool { text = read(); return re.MatchString(text) == want }) {
		t.Fatalf("waited in vain for a match of /%s/ to be %t in:\n%s", pattern, want, text)
	}
	return text
}

func await(holds func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		<-time.After(pause)
	}
	return true
}
