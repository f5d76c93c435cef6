package work

import "slices"

// forgeMistake looks at the settings of pull requests.
func (s Settings) forgeMistake() (key, cause string) {
	if slices.Contains(s.ListenTo, "") {
		return "listen_to", "a login cannot be empty"
	}
	return "", ""
}
