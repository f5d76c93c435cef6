package git

import (
	"context"
	"io"
	"strconv"
	"strings"
)

// BlobSizes returns the sizes of blobs by their ids. One that does not exist has none.
func (r Repo) BlobSizes(ctx context.Context, ids []string) (map[string]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := r.do(ctx, command{Args: []string{"cat-file", "--batch-check=%(objectname) %(objectsize)"}, Stdin: strings.Join(ids, "\n") + "\n"})
	sizes := map[string]int64{}
	for line := range strings.SplitSeq(out, "\n") {
		id, text, _ := strings.Cut(line, " ")
		if size, missing := strconv.ParseInt(text, 10, 64); missing == nil {
			sizes[id] = size
		}
	}
	return sizes, err
}

// BlobHeads returns the first bytes of blobs by their ids, which must exist.
func (r Repo) BlobHeads(ctx context.Context, ids []string, limit int) (map[string][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	w := &headWriter{limit: limit, heads: map[string][]byte{}}
	_, err := r.do(ctx, command{Args: []string{"cat-file", "--batch=%(objectname) %(objectsize)"}, Stdin: strings.Join(ids, "\n") + "\n", Stdout: w})
	return w.heads, err
}

// A headWriter takes what cat-file --batch prints: for each blob a line, its bytes and a line break.
type headWriter struct {
	limit int
	heads map[string][]byte
	line  []byte
	id    string
	left  int // of the current blob, with the line break
}

func (w *headWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if n := min(w.left, len(rest)); n > 0 {
			head := w.heads[w.id]
			w.heads[w.id] = append(head, rest[:min(n, w.left-1, w.limit-len(head))]...)
			w.left, rest = w.left-n, rest[n:]
		} else if w.line, rest = append(w.line, rest[0]), rest[1:]; w.line[len(w.line)-1] == '\n' {
			id, text, _ := strings.Cut(strings.TrimSpace(string(w.line)), " ")
			size, err := strconv.Atoi(text)
			if err != nil {
				return 0, err
			}
			w.id, w.left, w.line, w.heads[id] = id, size+1, nil, nil
		}
	}
	return len(p), nil
}

// DiffAsText writes the patch of some paths as Diff does, but takes none of them for binary.
func (r Repo) DiffAsText(ctx context.Context, w io.Writer, from, to string, paths []string) error {
	args := []string{"diff-tree", "-r", "--find-renames", "--patch", "--text", "--end-of-options", from, to, "--"}
	_, err := r.do(ctx, command{Args: append(args, paths...), Config: []string{"core.quotePath=false"}, Stdout: w})
	return err
}

// HasWord reports whether any file of a commit is known to have a word. That stays off the command line, where others could read it.
func (r Repo) HasWord(ctx context.Context, commit, word string) bool {
	_, err := r.do(ctx, command{Args: []string{"grep", "--quiet", "--fixed-strings", "--word-regexp", "--no-recurse-submodules", "-f", "-", commit, "--"}, Stdin: word + "\n"})
	return err == nil
}
