package score

import (
	"regexp"
	"strings"
	"sync"

	"ragtime/score/store"
)

// temporaryName matches tmp, temp2, tmp.x7Kq and Python's tmpk2_9x0ab, once the
// id of the original is taken out.
var temporaryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\.json|\.md)?([._-]*(tmp\w{6,10}|te?mp([_-]?\d+|\.\w+)?)[._-]*|\.new|\.bak)$`)
})

// isTemporaryCopy recognises the middle of `jq … a.json > tmp.json && mv tmp.json
// a.json`: the body of another record, under a name that says it will not stay. As
// a record it could be claimed, and its new version would pass the stale check.
func (s *Score) isTemporaryCopy(at location, b body) bool {
	original := b.fields.Text(store.FieldID)
	if _, read := b.version(); !read || original == "" || original == at.id() {
		return false
	}
	rest := strings.TrimSuffix(strings.TrimPrefix(at.id(), original), original)
	if !temporaryName().MatchString(at.id()) && !temporaryName().MatchString(rest) {
		return false
	}
	_, taken, err := s.find(s.store, at)
	return taken == nil && err == nil
}
