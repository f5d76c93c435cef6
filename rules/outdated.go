package rules

import "bytes"

// outdatedCopyOf names the rule for landing of which a text is an earlier version, or returns "".
// Such a copy would leave tasks stuck, or land what should be held.
func outdatedCopyOf(text []byte) string {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	switch {
	case has("land_queues") && has("rt:land-") && !has("queue.step("):
		return "builtin:landing-queue"
	case has("builtin:landing-work") && has(`"rt:land-" + verb`) && !has("risks"):
		return "builtin:landing-work"
	case has("builtin:landing-gate") && has("def divert(") && !has("unasked"):
		return "builtin:landing-gate"
	case has("builtin:landing-commands") && has("def land_work(") && !has("land-task"):
		return "builtin:landing-commands"
	}
	return ""
}
