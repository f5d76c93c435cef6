package work

import "time"

// checkMistake looks at the settings of the check.
func (s Settings) checkMistake() (key, cause string) {
	switch {
	case s.Timeout < 0 || s.Timeout > 0 && s.Timeout < 100*time.Millisecond:
		return "timeout", "no check ends that soon: give a time such as 30m"
	case s.Check == "" && s.Timeout != 0:
		return "timeout", "timeout is that of the `check`: add one, or take it out"
	}
	if cause := ScriptMistake(s.Check); cause != "" {
		return "check", cause
	}
	return "setup", ScriptMistake(s.Setup)
}
