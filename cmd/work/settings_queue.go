package work

// queueMistake looks at the settings of the queue and its target.
func (s Settings) queueMistake() (key, cause string) {
	switch {
	case s.Via != "" && s.Via != ViaLocal && !s.Upstream():
		return "via", "via must be local, push or pr"
	case s.Upstream() && s.Branch == "":
		return "via", "via: " + string(s.Via) + " needs a `branch` to land on"
	case s.Parallel != nil && (*s.Parallel < 1 || *s.Parallel > 16):
		return "parallel", "parallel must be from 1 to 16"
	}
	return "", ""
}
