package diff

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// lookAhead is how many added lines a removed one is compared with, which keeps pairing linear.
	lookAhead = 12
	// longestCompared bounds the part of a line that is compared word by word. A longer one is a single mark.
	longestCompared = 2000
)

// pair finds, in each run of removed lines and the added ones after it, which became which.
func pair(lines []Line) {
	for i := 0; i < len(lines); {
		removed, added, end := Run(lines, i)
		if removed < added && added < end {
			pairRun(lines[removed:end], added-removed)
		}
		i = max(end, i+1)
	}
}

// Run returns where the removed lines that start at i begin, where the added lines after them do, and where those end.
func Run(lines []Line, i int) (removed, added, end int) {
	for added = i; added < len(lines) && lines[added].Kind == Removed; added++ {
	}
	for end = added; end < len(lines) && lines[end].Kind == Added; end++ {
	}
	return i, added, end
}

func pairRun(run []Line, added int) {
	prints := make([]fingerprint, len(run))
	for i := range run {
		prints[i] = fingerprintOf(run[i].Text)
	}
	for i, next := 0, added; i < added && next < len(run); i++ {
		twin, best := 0, 0.5
		if len(run) == 2 {
			best = 0.2 // nothing else could have replaced it
		}
		for j := next; j < min(next+lookAhead, len(run)); j++ {
			// A nearer line wins unless a later one is clearly more alike.
			if likeness := prints[i].likeness(prints[j]); likeness > best {
				twin, best = j, likeness+0.15
			}
		}
		if twin > 0 {
			run[i].Twin, run[twin].Twin, next = twin-i, i-twin, twin+1
			run[i].Marks, run[twin].Marks = marks(run[i].Text, run[twin].Text)
		}
	}
}

// fingerprint is the set of a line's pairs of neighbouring bytes, hashed. Indentation is left out.
type fingerprint [8]uint64

func fingerprintOf(text string) (f fingerprint) {
	text = strings.TrimSpace(text)
	f[0] = 1 // so that blank lines are alike
	previous := uint32(0)
	for _, b := range []byte(text[:min(len(text), 200)]) {
		bit := (previous<<8 | uint32(b)) * 2654435761 >> 23
		f[bit/64] |= 1 << (bit % 64)
		previous = uint32(b)
	}
	return f
}

// likeness runs from 0 to 1.
func (f fingerprint) likeness(g fingerprint) float64 {
	var shared, all int
	for i := range f {
		shared += bits.OnesCount64(f[i] & g[i])
		all += bits.OnesCount64(f[i]) + bits.OnesCount64(g[i])
	}
	return 2 * float64(shared) / float64(all)
}

// marks returns where two lines differ, in whole words.
func marks(a, b string) (inA, inB []Span) {
	start, tail := sharedEnds(a, b)
	a, b = a[start:len(a)-tail], b[start:len(b)-tail]
	if len(a)+len(b) > longestCompared {
		return addSpan(nil, start, a, 0, len(a)), addSpan(nil, start, b, 0, len(b))
	}
	wordsA, atA := words(a)
	wordsB, atB := words(b)
	for _, d := range lcs.DiffLines(wordsA, wordsB) {
		inA = addSpan(inA, start, a, atA[d.Start], atA[d.End])
		inB = addSpan(inB, start, b, atB[d.ReplStart], atB[d.ReplEnd])
	}
	return inA, inB
}

// addSpan adds a span of text, which is at offset in its line. Marks with only a space between them read better as one.
func addSpan(spans []Span, offset int, text string, from, to int) []Span {
	if from == to {
		return spans
	}
	if last := len(spans) - 1; last >= 0 && strings.TrimSpace(text[spans[last].To-offset:from]) == "" {
		spans[last].To = offset + to
		return spans
	}
	return append(spans, Span{offset + from, offset + to})
}

// sharedEnds is how many bytes two lines share at each end, short of any word that they differ in.
func sharedEnds(a, b string) (start, tail int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start > 0 && (splitsWord(a, start) || splitsWord(b, start)) {
		start--
	}
	for tail < shorter-start && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && (splitsWord(a, len(a)-tail) || splitsWord(b, len(b)-tail)) {
		tail--
	}
	return start, tail
}

// splitsWord reports whether a cut before text[at] would fall within a word or a character.
func splitsWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !utf8.RuneStart(text[at]) || inWord(before) && inWord(after)
}

// inWord leaves out Chinese characters, which have no spaces between their words.
func inWord(r rune) bool {
	return r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && (r < utf8.RuneSelf || !unicode.Is(unicode.Han, r))
}

// words cuts text into words and single other characters, and gives the offset of each and of the end.
func words(text string) (list []string, at []int) {
	at = []int{0}
	for i := 1; i <= len(text); i++ {
		if !splitsWord(text, i) {
			list, at = append(list, text[at[len(at)-1]:i]), append(at, i)
		}
	}
	return list, at
}
