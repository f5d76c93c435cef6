package harness

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Pattern is a regular expression that ignores letter case. The empty one matches nothing.
// In one for the screen, {cursor} stands for the cursor, and {hint} for the cursor before a placeholder.
type Pattern string

// No screen has control characters in it, so these can mark a place.
const cursorMark, hintMark = "\x01", "\x02"

// compiledPatterns holds those that have been used: most belong to a CLI that never runs.
var compiledPatterns sync.Map

func (p Pattern) expression() string {
	return "(?i)" + strings.NewReplacer("{cursor}", "(?:"+cursorMark+hintMark+"?)", "{hint}", "(?:"+cursorMark+hintMark+")").Replace(string(p))
}

func (p Pattern) compiled() *regexp.Regexp {
	re, ok := compiledPatterns.Load(p)
	if !ok {
		re = regexp.MustCompile(p.expression())
		compiledPatterns.Store(p, re)
	}
	return re.(*regexp.Regexp)
}

func (p Pattern) matches(text string) bool { return p != "" && p.compiled().MatchString(text) }

func (p Pattern) hasCursor() bool {
	return strings.Contains(string(p), "{cursor}") || strings.Contains(string(p), "{hint}")
}

func anyMatches(patterns []Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.matches(text) })
}

// values holds what each {{name}} of a template stands for.
type values map[string]string

// fill replaces in one pass, so a value that looks like a name stays as it is.
func (v values) fill(template string) string {
	var pairs []string
	for name, value := range v {
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

func (v values) fillEach(templates []string) (filled []string) {
	for _, template := range templates {
		filled = append(filled, v.fill(template))
	}
	return filled
}

// escape makes text fit between the double quotes of JSON, which also suits JavaScript and TOML.
func escape(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return out.String()[1 : out.Len()-2]
}
