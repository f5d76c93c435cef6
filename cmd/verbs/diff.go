package verbs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/diff"
	"ragtime/term"
)

type diffArgs struct {
	Name  string `arg:"NAME|TASK" complete:"work"`
	Stat  bool   `flag:"stat" help:"list only the files, and how much each has changed"`
	Color bool   `flag:"color" help:"use colour even when the output is not a terminal"`
}

func init() {
	declare(command.Spec{
		Name: "diff", Summary: "Show all that an agent or a task has changed, even if it is not committed", Starts: true,
		Help: "It disturbs nothing in the worktree. Where an agent and a task have the same name, say agents/NAME or tasks/ID.\n" +
			"Control characters are spelled out, as in <U+001B>.",
	}, printDiff)
}

func printDiff(call *command.Call, args diffArgs) error {
	w, err := call.App.Work.Resolve(call.Context, call.By(), args.Name)
	if err != nil {
		return err
	}
	changes, drop, err := w.Glance(call.Context)
	if err != nil {
		return err
	}
	defer drop()
	out := &speller{to: call.Stdout}
	if args.Color || call.ToTerminal && call.Caller.Getenv("NO_COLOR") == "" && call.Caller.Getenv("TERM") != "dumb" {
		out.to = &painter{to: call.Stdout, stat: args.Stat}
	}
	if args.Stat {
		err = changes.Repo.Diff(call.Context, out, changes.Base, changes.Tree, "--stat=100")
	} else {
		err = diff.WritePatch(call.Context, changes.Repo, out, changes.Base, changes.Tree)
	}
	if err := errors.Join(err, out.flush(true)); err != nil {
		return err
	}
	for _, what := range changes.Stranded {
		fmt.Fprintf(call.Stderr, "Not shown, since no commit can carry it: %s.\n", term.SafeLine(what))
	}
	if !out.written && len(changes.Stranded) == 0 {
		fmt.Fprintf(call.Stderr, "%s has changed nothing.\n", term.SafeLine(args.Name))
	}
	return nil
}

// speller passes text on with all that a terminal would act on spelled out.
// The CR of a CRLF is harmless and stays, so that the patch still applies.
type speller struct {
	to      io.Writer
	waiting []byte
	written bool
}

func (s *speller) Write(p []byte) (int, error) {
	s.waiting, s.written = append(s.waiting, p...), true
	return len(p), s.flush(false)
}

// flush holds back the last bytes, unless there will be no more, since what follows may change what they mean.
func (s *speller) flush(all bool) error {
	text, out := string(s.waiting), make([]byte, 0, len(s.waiting))
	for len(text) >= utf8.UTFMax || all && len(text) > 0 {
		spelled, size := diff.SpellFirst(text)
		if spelled == "" || strings.HasPrefix(text, "\r\n") {
			spelled = text[:size]
		}
		out, text = append(out, spelled...), text[size:]
	}
	s.waiting = append(s.waiting[:0], text...)
	_, err := s.to.Write(out)
	return err
}

// painter gives git's usual colours to a patch or a diffstat. Git cannot, since the speller would spell them out.
type painter struct {
	to      io.Writer
	stat    bool
	inHunks bool // past the heading of a file, where --- and +++ are lines like any other
	line    []byte
}

var statBar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\| +\d+ )(\+*)(-*)$`) })

// Write holds back a line until its end. Git ends every one.
func (p *painter) Write(text []byte) (int, error) {
	var out []byte
	for part := range bytes.Lines(text) {
		p.line = append(p.line, part...)
		if line, whole := bytes.CutSuffix(p.line, []byte("\n")); whole {
			out, p.line = append(out, p.paint(string(line))+"\n"...), p.line[:0]
		}
	}
	_, err := p.to.Write(out)
	return len(text), err
}

func (p *painter) paint(line string) string {
	const bold, red, green, cyan, plain = "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[36m", "\x1b[m"
	switch {
	case p.stat:
		return statBar().ReplaceAllString(line, "$1"+green+"$2"+red+"$3"+plain)
	case strings.HasPrefix(line, "@@"):
		p.inHunks = true
		return cyan + line + plain
	case !p.inHunks || strings.HasPrefix(line, "diff "):
		p.inHunks = false
		return bold + line + plain
	case strings.HasPrefix(line, "+"):
		return green + line + plain
	case strings.HasPrefix(line, "-"):
		return red + line + plain
	}
	return line
}
