// Package diff is the difference between two git trees, as files and lines: which line became which, what
// changed within it, and where a line has gone. Its text is raw, and not fit for a terminal until it is Spelled.
package diff

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/term/rescue"
)

// A file that would take a diff past maxLines or maxText is counted and listed, but TooLong.
// Git itself does not compare a file over MaxFileMiB, and calls it Binary.
const (
	maxLines   = 200_000
	maxText    = 16 << 20
	MaxFileMiB = 8
	// earlyLines fill the tallest screen.
	earlyLines = 300
)

// Kind says what became of a line.
type Kind byte

// The kinds are the marks that git puts before a line.
const (
	Same    Kind = ' '
	Added   Kind = '+'
	Removed Kind = '-'
	Hunk    Kind = '@' // opens a run of lines; its Text is the function that they are in
)

// Line is one line of a diff.
type Line struct {
	Kind    Kind
	Unended bool // it is the file's last, and has no line break
	// Old and New are its numbers. On a side that lacks it, that is the number of the next line there.
	Old, New int
	Text     string
	// Twin is how many Lines on or back the line is that it became or came from, or 0. Marks are where the two differ.
	Twin  int
	Marks []Span
}

// Span is the bytes From up to To of a line's text.
type Span struct{ From, To int }

// File is one file that changed.
type File struct {
	Path, OldPath    string // they differ for a rename
	Status           byte   // git's letter: A, D, M, R or T
	OldMode, NewMode string // git's, such as 100644
	OldID, NewID     string // of the blobs, or all zeros
	Binary, TooLong  bool
	Disguised        bool // it is text that git takes for binary. It has its Lines, and is not Binary, unless it is too big
	Added, Removed   int
	Lines            []Line

	unmasked bool // git called it binary, and it was read again as text
}

// Options say what to compare.
type Options struct {
	From, To string // trees or commits
	Context  int    // how many unchanged lines surround a change
	// Early, if set, gets every file and the first screenful of lines while git is at work on the rest.
	Early func([]File)
	added func(path, text string) // if set, it gets each added line, even of a file that is TooLong
}

// Read runs git, and returns the files in git's order.
func Read(ctx context.Context, repo git.Repo, o Options) ([]File, error) {
	files, err := read(ctx, repo, o, nil)
	if err == nil {
		err = unmask(ctx, repo, o, files)
	}
	return files, err
}

// read compares all files or, whatever is in them, those that are named as text.
func read(ctx context.Context, repo git.Repo, o Options, asText []string) ([]File, error) {
	r, w := io.Pipe()
	defer r.Close()
	rescue.Go("reading a diff", func() {
		err := io.ErrUnexpectedEOF
		defer func() { w.CloseWithError(err) }()
		err = repo.ListAndPatch(ctx, w, git.PatchOptions{From: o.From, To: o.To, Context: o.Context, MaxFileMiB: MaxFileMiB, AsText: asText})
	})
	return parse(bufio.NewReaderSize(r, 64<<10), o)
}

var errGarbled = errors.New("git's diff is not in the form that was asked for")

// parse takes names from the raw list, where they need no unquoting, and matches patches to them by their order.
func parse(r *bufio.Reader, o Options) ([]File, error) {
	files, err := parseList(r)
	if err != nil {
		return nil, err
	}
	p, early := patchReader{files: files, at: -1, added: o.added}, o.Early
	for {
		text, err := r.ReadString('\n')
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		} else if !p.take(text[:len(text)-1]) {
			return nil, errGarbled
		}
		if early != nil && p.kept.lines >= earlyLines {
			first := slices.Clone(files)
			for i := range first[:p.at+1] {
				first[i].Lines = slices.Clone(first[i].Lines)
				pair(first[i].Lines)
			}
			early(first)
			early = nil
		}
	}
	for _, f := range files {
		pair(f.Lines)
	}
	return files, nil
}

// parseList reads entries such as ":100644 100644 ID ID R90\0old\0new\0", and the \0 that ends them.
func parseList(r *bufio.Reader) (files []File, err error) {
	field := func() (text string) {
		if err == nil {
			text, err = r.ReadString(0)
		}
		return strings.TrimSuffix(text, "\x00")
	}
	for {
		entry := strings.Fields(strings.TrimPrefix(field(), ":"))
		switch {
		case err == io.EOF && len(files)+len(entry) == 0, err == nil && len(entry) == 0:
			return files, nil
		case err != nil:
			return nil, err
		case len(entry) != 5:
			return nil, errGarbled
		}
		f := File{OldMode: entry[0], NewMode: entry[1], OldID: entry[2], NewID: entry[3], Status: entry[4][0], OldPath: field()}
		if f.Path = f.OldPath; f.Status == 'R' {
			f.Path = field()
		}
		files = append(files, f)
	}
}

type size struct{ lines, bytes int }

type patchReader struct {
	files        []File
	added        func(path, text string)
	at           int  // the file being read
	another      bool // it has a second patch to come, as a file that became a link does
	inHunk       bool
	old, new     int  // the next line's numbers
	kept, before size // of all lines so far, and of those before this file
}

func (p *patchReader) take(text string) (ok bool) {
	if strings.HasPrefix(text, "diff --git ") {
		if p.inHunk = false; p.another {
			p.another = false
		} else if p.at++; p.at < len(p.files) {
			p.another, p.before = p.files[p.at].Status == 'T', p.kept
		}
		return p.at < len(p.files)
	}
	if p.at < 0 || text == "" {
		return false
	}
	f := &p.files[p.at]
	line := Line{Kind: Kind(text[0]), Old: p.old, New: p.new, Text: text[1:]}
	switch {
	case line.Kind == Hunk:
		parts := strings.SplitN(text, " ", 5) // @@ -OLD,N +NEW,N @@ FUNCTION
		if len(parts) < 4 {
			return false
		}
		p.inHunk, p.old, p.new = true, firstLine(parts[1]), firstLine(parts[2])
		line = Line{Kind: Hunk, Old: p.old, New: p.new, Text: strings.Join(parts[4:], "")}
	case !p.inHunk:
		f.Binary = f.Binary || strings.HasPrefix(text, "Binary files ")
		return true
	case line.Kind == Added:
		if f.Added, p.new = f.Added+1, p.new+1; p.added != nil {
			p.added(f.Path, line.Text)
		}
	case line.Kind == Removed:
		f.Removed, p.old = f.Removed+1, p.old+1
	case line.Kind == Same:
		p.old, p.new = p.old+1, p.new+1
	default: // "\ No newline at end of file"
		if !f.TooLong {
			f.Lines[len(f.Lines)-1].Unended = true
		}
		return true
	}
	p.keep(f, line)
	return true
}

// keep gives a file's room back when it turns out too long, so that a generated one does not crowd out the rest.
func (p *patchReader) keep(f *File, line Line) {
	if f.TooLong {
		return
	}
	f.Lines, p.kept = append(f.Lines, line), size{p.kept.lines + 1, p.kept.bytes + len(line.Text)}
	if p.kept.lines > maxLines || p.kept.bytes > maxText {
		f.TooLong, f.Lines, p.kept = true, nil, p.before
	}
}

// firstLine reads a range such as "-12,3". An empty range names the line before it.
func firstLine(text string) int {
	start, count, _ := strings.Cut(strings.TrimLeft(text, "-+"), ",")
	n, _ := strconv.Atoi(start) // git wrote it
	if count == "0" {
		n++
	}
	return n
}
