package yamlfile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

// checkComments refuses a comment that reads as the rest of the text before it, as in
// `prompt: Fix issue #42`. YAML would drop it in silence.
func (f *File) checkComments(tokens token.Tokens) error {
	var lines []string
	for _, t := range tokens {
		if t.Type != token.CommentType || t.Prev == nil || !followsText(t) {
			continue
		}
		if lines == nil {
			lines = strings.Split(f.Text, "\n")
		}
		line := lines[min(t.Position.Line, len(lines))-1]
		before, found := strings.CutSuffix(strings.TrimRight(line, " \t"), " #"+strings.TrimRight(t.Value, " \t"))
		if found && strings.TrimRight(before, " \t") == before && before != "" { // one space, as between words
			return f.errorAt(t.Position.Line, "YAML takes %.30q for a comment, and would cut the text short: "+
				"put the whole text in quotes, or if it is a comment, a space after the #", "#"+t.Value)
		}
	}
	return nil
}

// followsText reports whether a comment starts like a word, where unquoted text could go on.
func followsText(comment *token.Token) bool {
	first, _ := utf8.DecodeRuneInString(comment.Value)
	if !unicode.IsLetter(first) && !unicode.IsDigit(first) {
		return false
	}
	switch before := comment.Prev; before.Type {
	case token.StringType:
		isPrompt := before.Prev != nil && before.Prev.Prev != nil && before.Prev.Prev.Value == "prompt"
		return unicode.IsDigit(first) || isPrompt || strings.Contains(before.Value, " ")
	case token.MappingValueType: // the whole value, unless that is on the lines below
		next, key := comment.Next, before.Prev
		for next != nil && next.Type == token.CommentType {
			next = next.Next
		}
		below := next != nil && key != nil && (next.Position.Column > key.Position.Column ||
			next.Position.Column == key.Position.Column && next.Type == token.SequenceEntryType)
		return unicode.IsDigit(first) && !below
	default:
		return false
	}
}

// checkTags refuses text that starts with !, which YAML would drop: `check: ! grep x` would mean its opposite.
func (f *File) checkTags(tokens token.Tokens) error {
	for _, t := range tokens {
		if t.Type == token.TagType && !strings.HasPrefix(t.Value, "!!") {
			return f.errorAt(t.Position.Line, "YAML takes %.30q for a tag, and would leave it out: put the text in quotes", t.Value)
		}
	}
	return nil
}
