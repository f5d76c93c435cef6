package tmux

import (
	"fmt"
	"strings"
)

// Statement is one command of a file such as tmux.conf.
type Statement struct {
	Line int
	// Text is as it was written, on one line.
	Text string
	// Words are unquoted. A block in braces is one word, to be read again with Words.
	Words []string
}

// ReadScript splits text in the syntax of tmux.conf. A $NAME is what an earlier NAME=VALUE said, or else what
// getenv says. An error starts with its line.
func ReadScript(text string, getenv func(string) string) (statements []Statement, err error) {
	s := &scanner{line: 1, getenv: getenv, assigned: map[string]string{}}
	for line := range strings.Lines(text) {
		// A backslash at the end joins the next line on, even in a comment or between quotes.
		if body := strings.TrimSuffix(line, "\n"); body != line && (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1 {
			line = body[:len(body)-1]
			s.joins = append(s.joins, s.joined.Len()+len(line))
		}
		s.joined.WriteString(line)
	}
	s.text = s.joined.String()
	for s.skipBlanks(); s.at < len(s.text) && s.err == nil; s.skipBlanks() {
		if statement := s.statement(); len(statement.Words) > 0 {
			statements = append(statements, statement)
		}
	}
	return statements, s.err
}

// Words reads commands in the syntax of tmux.conf into a command line for Parse.
func Words(text string) (words []string, err error) {
	statements, err := ReadScript(text, func(name string) string { return "${" + name + "}" })
	for _, statement := range statements {
		if words != nil {
			words = append(words, ";")
		}
		for _, word := range statement.Words {
			if text, ends := strings.CutSuffix(word, ";"); ends {
				word = text + `\;`
			}
			words = append(words, word)
		}
	}
	return words, err
}

type scanner struct {
	joined strings.Builder
	text   string
	joins  []int // where in text a line was joined on
	at     int
	// line is the number of the line at the place counted.
	line, counted int

	getenv   func(string) string
	assigned map[string]string
	expanded int // bytes that variables have added
	err      error
}

// maxExpanded keeps variables that repeat each other from filling the memory.
const maxExpanded = 1 << 20

func (s *scanner) lineHere() int {
	s.line, s.counted = s.line+strings.Count(s.text[s.counted:s.at], "\n"), s.at
	for ; len(s.joins) > 0 && s.joins[0] <= s.at; s.joins = s.joins[1:] {
		s.line++
	}
	return s.line
}

func (s *scanner) fail(problem string) {
	if s.at = len(s.text); s.err == nil {
		s.err = fmt.Errorf("%d: %s", s.line, problem)
	}
}

func (s *scanner) sees(chars string) bool {
	return s.at < len(s.text) && strings.IndexByte(chars, s.text[s.at]) >= 0
}

// skipBlanks also skips a comment, up to the end of its line.
func (s *scanner) skipBlanks() {
	for s.sees(" \t") {
		s.at++
	}
	for comment := s.sees("#"); comment && s.at < len(s.text) && !s.sees("\n"); {
		s.at++
	}
}

func (s *scanner) statement() Statement {
	statement := Statement{Line: s.lineHere()}
	start, end := s.at, s.at
	for ; s.at < len(s.text) && !s.sees("\n;"); s.skipBlanks() {
		if s.sees("{") {
			statement.Words = append(statement.Words, s.block())
		} else {
			statement.Words = append(statement.Words, s.word(" \t\n;"))
		}
		if end = s.at; strings.HasSuffix(s.text[start:end], "%if") || strings.HasSuffix(s.text[start:end], "%elif") {
			for s.sees(" \t") {
				s.at++
			}
			statement.Words = append(statement.Words, s.word(" \t\n;")) // a condition's #{ starts no comment
			end = s.at
		}
	}
	s.at = min(s.at+1, len(s.text))
	statement.Text = strings.Join(strings.Fields(s.text[start:end]), " ")
	if n := len(statement.Words); n == 1 || n == 2 && statement.Words[0] == "%hidden" {
		if name, value, assigns := strings.Cut(statement.Words[n-1], "="); assigns {
			s.assigned[name], statement.Words = value, nil
		}
	}
	return statement
}

// block returns what is between a brace and its partner.
func (s *scanner) block() string {
	s.at++
	for start, depth := s.at, 1; s.at < len(s.text); {
		switch s.skipBlanks(); {
		case s.sees("}") && depth == 1:
			s.at++
			return s.text[start : s.at-1]
		case s.sees("}"):
			s.at, depth = s.at+1, depth-1
		case s.sees("{"):
			s.at, depth = s.at+1, depth+1
		case s.sees("\n;"):
			s.at++
		default:
			s.word(" \t\n;}")
		}
	}
	s.fail("a { is not closed")
	return ""
}

func (s *scanner) word(ends string) string {
	var word strings.Builder
	var quote byte
	for s.at < len(s.text) && (quote != 0 || !s.sees(ends)) {
		c := s.text[s.at]
		s.at++
		switch {
		case c == quote && quote != 0:
			quote = 0
		case quote == '\'':
			word.WriteByte(c)
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\' && s.at < len(s.text):
			word.WriteByte(unescape(s.text[s.at]))
			s.at++
		case c == '$':
			word.WriteString(s.variable())
		case c == '~' && word.Len() == 0 && s.sees("/"):
			word.WriteString(s.getenv("HOME"))
		default:
			word.WriteByte(c)
		}
	}
	if quote != 0 {
		s.fail("a " + string(quote) + " is not closed")
	}
	return word.String()
}

func unescape(c byte) byte {
	if i := strings.IndexByte("enrts", c); i >= 0 {
		return "\x1b\n\r\t "[i]
	}
	return c
}

// variable reads what follows a $.
func (s *scanner) variable() string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	braced := s.sees("{")
	if braced {
		s.at++
	} else if !s.sees(letters) {
		return "$"
	}
	start := s.at
	for s.sees(letters + "0123456789") {
		s.at++
	}
	name := s.text[start:s.at]
	if braced && !s.sees("}") {
		s.fail("a ${ is not closed")
	} else if braced {
		s.at++
	}
	value, assigned := s.assigned[name]
	if !assigned {
		value = s.getenv(name)
	}
	if s.expanded += len(value); s.expanded > maxExpanded {
		s.fail("its variables come to more than 1 MiB")
	}
	return value
}
