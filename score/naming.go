package score

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const longestSlug = 40

// retired ends the name of the table in which rules list the ids that are never to be picked again, as in tasks_retired.
const retired = "_retired"

// CreateTitled saves a new record in a directory, under an id made from a title
// ("Fix login!" gives fix-login, or fix-login-2 if that is taken).
func (s *Score) CreateTitled(a Actor, dir, title string, data []byte) (Key, error) {
	var k Key
	err := s.Batch(a, func(b *Batch) (err error) {
		if k, err = b.KeyFor(dir, title); err != nil {
			return err
		}
		return b.Create(path.Join(dir, k.ID+extension), data)
	})
	return k, err
}

// KeyFor picks a free id in a directory, as CreateTitled does. A batch never picks one twice.
func (b *Batch) KeyFor(dir, title string) (Key, error) {
	stem := slug(title)
	first, _ := b.tx.s.KeyAt(path.Join(dir, stem+extension)) // if it is no place for records, Create says so
	for k := first; ; {
		k.ID = stem
		if b.tried[first]++; b.tried[first] > 1 {
			k.ID += "-" + strconv.Itoa(b.tried[first])
		}
		taken, err := b.tx.db.Get(k)
		former, formerErr := b.tx.db.Get(Key{Table: k.Table + retired, ID: k.ID})
		if err := cmp.Or(err, formerErr); err != nil || taken == nil && former == nil && !b.picked[k] {
			b.picked[k] = true
			return k, err
		}
	}
}

// Words are those of a title, in lower case, to make a name of. A letter keeps its accents and vowel signs, however they were typed.
func Words(title string) (words []string) {
	apart := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r)
	}
	for word := range strings.FieldsFuncSeq(norm.NFC.String(strings.ToLower(title)), apart) {
		if word = strings.TrimLeftFunc(word, unicode.IsMark); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func slug(title string) string {
	id := []rune(strings.Join(Words(title), "-"))
	return cmp.Or(strings.TrimRight(string(id[:min(len(id), longestSlug)]), "-"), "untitled")
}
