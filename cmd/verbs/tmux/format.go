package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// maxFormat bounds a format, and so how deep it nests.
const maxFormat = 8 << 10

// expand fills in a format. At the zero place every field is empty, so that checks a format.
func (at place) expand(format string) (string, error) {
	if len(format) > maxFormat {
		return "", fmt.Errorf("a format can have at most %d bytes", maxFormat)
	}
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(format, "#")
		if out.WriteString(text); rest == "" {
			if found {
				out.WriteByte('#')
			}
			return out.String(), nil
		}
		value, length, err := "#"+rest[:1], 1, error(nil)
		switch i := strings.IndexByte("SIWPDTFHh", rest[0]); {
		case i >= 0:
			value, err = at.field(strings.Fields(
				"session_name window_index window_name pane_index pane_id pane_title window_flags host host_short")[i])
		case rest[0] == '{':
			if length = indexOutside(rest[1:], '}') + 2; length < 2 {
				return "", errors.New("a #{ in the format is not closed")
			}
			value, err = at.evaluate(rest[1 : length-1])
		case rest[0] == '(':
			err = errors.New("#(command) in a format is not supported")
		case strings.IndexByte("#,}", rest[0]) >= 0:
			value = rest[:1]
		}
		if err != nil {
			return "", err
		}
		out.WriteString(value)
		format = rest[length:]
	}
}

// indexOutside finds a character that is neither escaped by a # nor inside a #{}.
func indexOutside(text string, wanted byte) int {
	for i, depth := 0, 0; i < len(text); i++ {
		switch {
		case text[i] == '#':
			if i++; strings.HasPrefix(text[i:], "{") {
				depth++
			}
		case text[i] == wanted && depth == 0:
			return i
		case text[i] == '}':
			depth--
		}
	}
	return -1
}

func cutOutside(text string) (before, after string) {
	if i := indexOutside(text, ','); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, ""
}

// evaluate is what stands between #{ and }.
func (at place) evaluate(text string) (string, error) {
	if rest, ok := strings.CutPrefix(text, "?"); ok {
		condition, rest := cutOutside(rest)
		verdict, err := at.operand(condition)
		yes, no, err2 := at.expandPair(rest)
		if !isTrue(verdict) {
			yes = no
		}
		return yes, cmp.Or(err, err2)
	}
	modifier, rest, modified := strings.Cut(text, ":")
	if !modified {
		return at.operand(text)
	}
	if slices.Contains([]string{"==", "!=", "||", "&&", "m"}, modifier) {
		a, b, err := at.expandPair(rest)
		matches, _ := path.Match(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00")) // so that * takes a slash
		verdicts := map[string]bool{"==": a == b, "!=": a != b, "||": isTrue(a) || isTrue(b), "&&": isTrue(a) && isTrue(b), "m": matches}
		return bit(verdicts[modifier]), err
	}
	value, err := at.operand(rest)
	n, notNumber := strconv.ParseInt(strings.TrimPrefix(modifier, "="), 10, 16)
	switch runes := []rune(value); {
	case modifier == "b":
		return path.Base(value), err
	case modifier == "d":
		return path.Dir(value), err
	case notNumber != nil || modifier[0] != '=':
		return "", fmt.Errorf("#{%s:…} in a format is not supported", modifier)
	case n < 0:
		return string(runes[max(len(runes)+int(n), 0):]), err
	default:
		return string(runes[:min(len(runes), int(n))]), err
	}
}

func (at place) expandPair(text string) (first, second string, err error) {
	first, second = cutOutside(text)
	first, err = at.expand(first)
	second, err2 := at.expand(second)
	return first, second, cmp.Or(err, err2)
}

// operand is a field's name, or a format.
func (at place) operand(text string) (string, error) {
	if strings.Contains(text, "#{") {
		return at.expand(text)
	}
	return at.field(text)
}

func isTrue(value string) bool { return value != "" && value != "0" }

func bit(on bool) string {
	if on {
		return "1"
	}
	return "0"
}
