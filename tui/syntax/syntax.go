// Package syntax finds the keywords, strings and comments in source code. It is slow enough to keep off the UI's goroutine.
package syntax

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"ragtime/tui/theme"
)

const (
	// A line over longestLine is data, and is left plain.
	longestLine = 2000
	// patience bounds a lexer that backtracks. What it has not reached is left plain.
	patience = time.Second
)

// Run is a part of a line, from the end of the one before up to the byte To.
type Run struct {
	To   int
	Kind theme.Code
}

// Lines returns the runs of each of some lines that follow one another in the file at path. A language that is not known has none.
func Lines(path string, lines []string) [][]Run {
	runs := make([][]Run, len(lines))
	lexer := lexers.Match(path)
	if lexer == nil {
		return runs
	}
	var text strings.Builder
	for _, line := range lines {
		if len(line) <= longestLine && utf8.ValidString(line) {
			text.WriteString(strings.ReplaceAll(line, "\r", " "))
		}
		text.WriteByte('\n')
	}
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text.String())
	if err != nil {
		return runs // the lines read as well without colour
	}
	line, at, deadline := 0, 0, time.Now().Add(patience)
	for token := range tokens {
		for part := range strings.Lines(token.Value) {
			part, ends := strings.CutSuffix(part, "\n")
			if at += len(part); part != "" && line < len(runs) {
				runs[line] = append(runs[line], Run{at, kindOf(token.Type)})
			}
			if ends {
				line, at = line+1, 0
			}
		}
		if time.Now().After(deadline) {
			break
		}
	}
	return runs
}

func kindOf(t chroma.TokenType) theme.Code {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t.InSubCategory(chroma.NameBuiltin), t == chroma.NameAttribute:
		return theme.TypeName
	case t == chroma.KeywordConstant, t == chroma.NameConstant, t.InSubCategory(chroma.LiteralNumber):
		return theme.Constant
	case t.InCategory(chroma.Keyword), t == chroma.OperatorWord, t.InSubCategory(chroma.CommentPreproc), t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return theme.Keyword
	case t.InCategory(chroma.Comment):
		return theme.Comment
	case t.InSubCategory(chroma.LiteralString):
		return theme.Quoted
	case t.InSubCategory(chroma.NameFunction), t == chroma.NameTag, t == chroma.NameDecorator:
		return theme.Function
	}
	return theme.PlainCode
}
