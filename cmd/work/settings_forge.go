package work

import (
	"fmt"
	"regexp"
)

// forgeMistake looks at the settings of pull requests.
func (s Settings) forgeMistake() (key, cause string) {
	for _, login := range s.ListenTo {
		if !regexp.MustCompile(`^\w[\w-]*(\[bot\])?$`).MatchString(login) {
			return "listen_to", fmt.Sprintf(`%q is no login: write each by itself and with no @, as in [ann, "coderabbitai[bot]"]`, login)
		}
	}
	return "", ""
}
