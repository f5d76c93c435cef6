package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Generated picks, of some changed paths, those that a tool writes: they said so in base, or have the attribute linguist-generated.
// The change itself has no say, so that it cannot hide a file from a reader.
func (r Repo) Generated(ctx context.Context, base string, paths []string) (map[string]bool, error) {
	const (
		mostSearched = 1000 // they are arguments
		marker       = `^[[:space:]]*(//|#|/?\*+|--|<!--) *(Code generated .*DO NOT EDIT|(This file is )?@generated)`
	)
	generated := map[string]bool{}
	if len(paths) == 0 {
		return generated, nil
	}
	attributes := InBackground(ctx, func(ctx context.Context) (string, error) {
		if slices.ContainsFunc(paths, func(p string) bool { return path.Base(p) == ".gitattributes" }) {
			return "", nil
		}
		return r.do(ctx, command{Args: []string{"check-attr", "-z", "--stdin", "linguist-generated"}, Stdin: strings.Join(paths, "\x00")})
	})
	args := []string{"grep", "-z", "-l", "-I", "-E", "--no-textconv", "--no-recurse-submodules", "--no-color", "-e", marker, base, "--"}
	marked, err := r.do(ctx, command{Args: append(args, paths[:min(len(paths), mostSearched)]...), Env: []string{"GIT_LITERAL_PATHSPECS=1"}})
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	for _, name := range Fields(marked) {
		generated[strings.TrimPrefix(name, base+":")] = true
	}
	out, err := attributes()
	for answer := range slices.Chunk(Fields(out), 3) { // a path, the attribute and its value
		switch answer[len(answer)-1] {
		case "set", "true":
			generated[answer[0]] = true
		case "unset", "false":
			delete(generated, answer[0])
		}
	}
	return generated, err
}
