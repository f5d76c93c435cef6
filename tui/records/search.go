package records

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// mostFound bounds the matches that are kept for one directory.
const mostFound = 500

// search is the records that have a text in them. The table is scanned once, in the
// background; after that only history is read, so a refresh still costs the same.
type search struct {
	text  string
	found map[score.Key]*score.Record // nil until the scan is over
	most  int
	seen  int64 // the last entry of history that found reflects
}

// Filter shows only the records that have text in a value, and none until they are found. With "" it shows all.
func (s *Shelf) Filter(host view.Host, text string) {
	s.search = nil
	if text = strings.TrimSpace(text); text == "" {
		s.Load()
		return
	}
	pending, selected := &search{text: text}, s.selection
	s.search = pending
	s.Load()
	scanned, store, ns, dirs := *pending, s.score, s.ns, s.directories()
	host.Background(func() func() {
		err := scanned.scan(store, ns, dirs)
		return func() {
			if s.search != pending {
				return
			}
			if s.search, s.selection = &scanned, selected; err != nil {
				s.search = nil
				host.Fail(err)
			}
			s.Load()
		}
	})
}

// Back binds esc and q to leaving a view of the shelf, but esc ends a search first.
func (s *Shelf) Back(host view.Host, v view.View) view.Bindings {
	if s.search == nil {
		return view.Bindings{viewkeys.Back(host, v)}
	}
	return viewkeys.EndSearch(func() { s.Filter(host, "") }, func() { host.Close(v) })
}

// Filtered is the text of the filter, or "".
func (s *Shelf) Filtered() string {
	if s.search == nil {
		return ""
	}
	return s.search.text
}

func (f *search) catchUp(s *score.Score, ns score.Namespace) error {
	entries, err := s.History(score.HistoryQuery{After: f.seen})
	if err != nil {
		return err
	}
	for _, entry := range entries {
		f.seen = entry.ID
		if entry.Key.Table != ns.Table || entry.Reason != "" {
			continue
		}
		_, known := f.found[entry.Key]
		delete(f.found, entry.Key)
		if !f.matches(map[string]any(entry.After)) || !known && len(f.found) >= f.most {
			continue
		}
		r, err := s.Get(entry.Key)
		if err != nil {
			return err
		}
		if r != nil {
			f.found[r.Key] = r
		}
	}
	return nil
}

func (f *search) scan(s *score.Score, ns score.Namespace, dirs []task.Directory) error {
	last, err := s.History(score.HistoryQuery{Limit: 1})
	if err != nil {
		return err
	}
	if len(last) > 0 {
		f.seen = last[0].ID
	}
	found := map[score.Key]*score.Record{}
	for _, scope := range scopes(s, ns) {
		for _, dir := range dirs {
			matches, err := s.Search(pathIn(dir, scope), f.text, mostFound)
			if err != nil {
				return err
			}
			for _, r := range matches {
				found[r.Key] = r
			}
		}
	}
	f.found, f.most = found, mostFound*len(dirs)
	return nil
}

// scopes lists the subdirectories of a keyed namespace, or "" for any other.
func scopes(s *score.Score, ns score.Namespace) []string {
	if ns.DynKey == nil {
		return []string{""}
	}
	return s.Scopes(&ns)
}

func (f *search) matches(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(strings.ToLower(value), strings.ToLower(f.text))
	case []any:
		return slices.ContainsFunc(value, f.matches)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), f.matches)
	}
	return false
}

// in returns the matches that a directory shows, oldest first.
func (f *search) in(where score.Filter) []*score.Record {
	var shown []*score.Record
	for _, r := range f.found {
		if where.Matches(r.Data) {
			shown = append(shown, r)
		}
	}
	slices.SortFunc(shown, func(a, b *score.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	return shown
}
