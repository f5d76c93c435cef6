package score

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"
	"unicode"
)

const longestSlug = 40

// retired ends the name of the table in which rules list the ids that are never to be picked again, as in tasks_retired.
const retired = "_retired"

// CreateTitled saves a new record in a directory, under an id made from a title
// ("Fix login!" gives fix-login, or fix-login-2 if that is taken).
func (s *Score) CreateTitled(a Actor, dir, title string, data []byte) (Key, error) {
	stem := slug(title)
	for n := 1; ; n++ {
		id := stem
		if n > 1 {
			id += "-" + strconv.Itoa(n)
		}
		file := path.Join(dir, id+extension)
		k, _ := s.KeyAt(file)
		if taken, _ := s.Get(k); taken != nil {
			continue
		}
		if former, _ := s.Get(Key{Table: k.Table + retired, ID: id}); former != nil {
			continue
		}
		at, err := s.locate(file)
		if err == nil {
			err = s.save(a, at, data, true)
		}
		if taken, _ := s.Get(k); taken == nil || !errors.Is(err, Exists) { // else it lost a race for the id
			return k, s.refuseAt(a, Entry{Op: OpWrite, Path: clean(file)}, err)
		}
	}
}

func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	id := []rune(strings.Join(words, "-"))
	return cmp.Or(strings.TrimRight(string(id[:min(len(id), longestSlug)]), "-"), "untitled")
}
