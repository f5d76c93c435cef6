package delivery

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"ragtime/term"
)

const (
	// footer keeps a last word such as @file or a backslash from catching the Enter.
	footer     = "[ragtime end]"
	repeatNote = "(Sent again after an interruption: you may have had this already.)\n"
)

// header opens a message. No CLI reads a line that starts with it as a
// command, and finding it in a submitted prompt is the receipt.
func (m *Mail) header() string {
	from := term.SafeLine(m.From)
	if from != "human" && readsAs(from, "human") { // a session's name may be spelt to look like the user's
		from = "the agent " + from
	}
	return fmt.Sprintf("[ragtime message %d from %s]", m.ID, from)
}

var anyHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[ragtime message \d+ (from .*)\]\n`) })

// Unframed is a prompt for the human to read: of each frame in it, only the sender is left.
func Unframed(prompt string) string {
	return anyHeader().ReplaceAllString(strings.Replace(prompt, footer, "", 1), "$1: ")
}

func (m *Mail) framed() string {
	head := m.header() + "\n"
	if m.repeat {
		head += repeatNote
	}
	return head + strings.Trim(quoteFrames(term.SafeText(m.Text)), "\n") + "\n"
}

// size is that of the framed mail, or something past limit. Long mail is not framed to find that out.
func (m *Mail) size(limit int) int {
	if len(m.Text) > limit {
		return len(m.Text)
	}
	return len(m.framed())
}

func (m *Mail) fits(limit int) bool { return m.size(limit)+len(footer) <= limit }

func compose(mail []*Mail) string {
	var text strings.Builder
	for _, m := range mail {
		text.WriteString(m.framed())
	}
	return text.String() + footer
}

// quoteFrames keeps a body from ending its message, or opening one from someone else.
func quoteFrames(body string) string {
	var out strings.Builder
	for i, r := range body {
		out.WriteRune(r)
		if r == '[' || r > unicode.MaxASCII && unicode.Is(unicode.Ps, r) {
			if rest := body[i+utf8.RuneLen(r):]; readsAs(rest, "ragtimemessage") || readsAs(rest, "ragtimeend") {
				out.WriteString("quoted: ")
			}
		}
	}
	return out.String()
}

// readsAs reports whether text could be taken to start with these letters. Case, accents, width
// and all that is blank count for nothing, and up to half may be letters of another script.
func readsAs(text, letters string) bool {
	doubts := len(letters) / 2
	for _, written := range text {
		for _, r := range norm.NFKD.String(string(written)) {
			switch {
			case isBlank(r):
				continue
			case unicode.ToLower(r) == rune(letters[0]):
			case r > unicode.MaxASCII && unicode.IsLetter(r) && doubts > 0:
				doubts--
			default:
				return false
			}
			if letters = letters[1:]; letters == "" {
				return true
			}
		}
	}
	return false
}

func isBlank(r rune) bool {
	const emptyBraille = '\u2800'
	return !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) || r == emptyBraille ||
		unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// Bracketed is text as a terminal pastes it.
func Bracketed(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}
