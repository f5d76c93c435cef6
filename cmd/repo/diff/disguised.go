package diff

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ragtime/cmd/repo/git"
)

// sniffed is how much of a file git looks at for a NUL, which makes it binary.
const sniffed = 8000

// unmask gives their lines to the files that git calls binary and that are text all the same. One NUL in a comment
// does that, and most languages run such a file, so it would land unseen.
func unmask(ctx context.Context, repo git.Repo, o Options, files []File) error {
	var ids []string
	for _, f := range files {
		if f.Binary && f.Status != 'D' {
			ids = append(ids, f.NewID)
		}
	}
	sizes, err := repo.BlobSizes(ctx, ids)
	if len(ids) == 0 || err != nil {
		return err
	}
	tooBig := func(id string) bool { return sizes[id] > MaxFileMiB<<20 }
	heads, err := repo.BlobHeads(ctx, slices.DeleteFunc(ids, tooBig), sniffed)
	if err != nil {
		return err
	}
	var paths []string
	for i, f := range files {
		if !f.Binary || f.Status == 'D' {
			continue
		}
		head := heads[f.NewID]
		// Without a NUL, it is the user's .gitattributes or the file's former content that makes it binary.
		files[i].Disguised = isSource(f.Path) && (tooBig(f.NewID) || bytes.IndexByte(head, 0) >= 0) || bytes.IndexByte(head, 0) >= 0 && looksLikeText(head)
		if !tooBig(f.NewID) && (files[i].Disguised || isSource(f.Path)) && len(paths) < 1000 {
			paths = append(paths, f.Path, f.OldPath)
		}
	}
	if paths == nil {
		return nil
	}
	o.Early = nil
	texts, err := read(ctx, repo, o, paths)
	for _, text := range texts {
		if i := slices.IndexFunc(files, func(f File) bool { return f.Binary && f.Path == text.Path && f.OldPath == text.OldPath }); i >= 0 {
			text.Disguised, text.unmasked = files[i].Disguised, true
			files[i] = text
		}
	}
	return err
}

func isSource(file string) bool {
	const extensions = " .bash .c .cc .cjs .cpp .cs .ex .exs .go .h .hpp .java .js .jsx .kt .lua .mjs .php .pl .py .rb .rs .scala .sh .sql .swift .ts .tsx .vue .zsh "
	return strings.Contains(extensions, " "+strings.ToLower(path.Ext(file))+" ") && !strings.Contains(file, ".min.")
}

// looksLikeText reports whether the start of a file is that of a script, or is for the most part printable.
func looksLikeText(head []byte) bool {
	odd := 0
	for _, r := range string(head) {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return bytes.HasPrefix(head, []byte("#!")) || odd*10 <= len(head) && !bytes.HasPrefix(head, []byte("%PDF"))
}

// WritePatch writes git's patch. After it come the lines of the files that git called binary, and that are Disguised.
func WritePatch(ctx context.Context, repo git.Repo, w io.Writer, from, to string) error {
	var spotter binarySpotter
	if err := repo.Diff(ctx, io.MultiWriter(w, &spotter), from, to, "--patch"); err != nil || !spotter.seen {
		return err
	}
	files, err := Read(ctx, repo, Options{From: from, To: to})
	var paths []string
	for _, f := range files {
		if f.Disguised && !f.Binary {
			paths = append(paths, f.Path, f.OldPath)
		}
	}
	if paths == nil || err != nil {
		return err
	}
	return repo.DiffAsText(ctx, w, from, to, paths)
}

// A binarySpotter notes whether a patch has the line that stands for a binary file.
type binarySpotter struct {
	seen bool
	last []byte
}

func (s *binarySpotter) Write(p []byte) (int, error) {
	const line = "\nBinary files "
	s.last = append(s.last, p...)
	s.seen = s.seen || bytes.Contains(s.last, []byte(line))
	s.last = append(s.last[:0], s.last[max(0, len(s.last)-len(line)):]...)
	return len(p), nil
}
