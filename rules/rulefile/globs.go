package rulefile

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs are alternatives, written as a|b or as a list. No globs at all match anything.
type globs []string

func (g *globs) UnmarshalYAML(unmarshal func(any) error) error {
	var list []string
	if unmarshal(&list) != nil {
		list = make([]string, 1)
		if err := unmarshal(&list[0]); err != nil {
			return err
		}
	}
	*g = strings.Split(strings.Join(list, "|"), "|")
	for i, glob := range *g {
		(*g)[i] = strings.TrimSpace(glob)
	}
	return nil
}

func (g globs) match(s string) bool {
	return g == nil || s != "" && slices.ContainsFunc(g, func(glob string) bool {
		return glob == s || doublestar.MatchUnvalidated(glob, s)
	})
}

func (g globs) check() error {
	for _, glob := range g {
		switch {
		case glob == "":
			return errors.New("an alternative is empty")
		case !doublestar.ValidatePattern(glob):
			return errors.New("a bracket or brace is not closed in " + glob)
		case strings.Count(glob, "*")+strings.Count(glob, "{") > 8: // matching backtracks
			return errors.New("more than the limit of 8 wildcards in " + glob)
		}
	}
	return nil
}

// lower is for names whose case is easy to get wrong, where a guard that missed would fail in silence.
func (g globs) lower() (lowered globs) {
	for _, glob := range g {
		lowered = append(lowered, strings.ToLower(glob))
	}
	return lowered
}

// matchesNoFile finds the usual ways of writing a path that no record's file can have.
func matchesNoFile(glob string) bool {
	outside := strings.ContainsAny(glob[:1], "/~$.")
	oneName := !strings.ContainsAny(glob, "/{") && glob != "**"
	directory := !strings.ContainsAny(path.Base(glob), "*?[{") && path.Ext(glob) != ".json"
	return outside || oneName || directory || strings.HasSuffix(glob, "/")
}

// mayBeUnder reports whether a path's glob can match a file under a root of the tree.
func mayBeUnder(glob, root string) bool {
	first, _, _ := strings.Cut(glob, "/")
	// A brace that spans a slash leaves first malformed; it may match.
	return !doublestar.ValidatePattern(first) || globs{first}.match(root)
}
