package example

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"ragtime/rules/rulefile"
	"ragtime/rules/starjson"
	"ragtime/score"
	"ragtime/score/store"
)

// A mismatch is an expectation that does not hold, at its place in the step.
type mismatch struct {
	at   rulefile.Path
	text string
}

func mismatchAt(at rulefile.Path, format string, args ...any) *mismatch {
	return &mismatch{at, fmt.Sprintf(format, args...)}
}

func (p *performance) checkTree(want rulefile.Expect) *mismatch {
	for _, path := range slices.Sorted(maps.Keys(want.Files)) {
		if m := p.checkFile(path, want.Files[path]); m != nil {
			return m
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(want.List)) {
		entries, err := p.score.ReadDir(strings.Trim(dir, "/"))
		if err != nil {
			return mismatchAt(rulefile.Path{"list", dir}, "%v", err)
		}
		var names []string
		for _, e := range entries {
			names = append(names, e.Name)
		}
		if slices.Sort(names); !slices.Equal(names, slices.Sorted(slices.Values(want.List[dir]))) {
			return mismatchAt(rulefile.Path{"list", dir}, "%s holds %q", dir, names)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(want.Records)) {
		for _, id := range slices.Sorted(maps.Keys(want.Records[table])) {
			if m := p.checkRecord(table, id, want.Records[table][id]); m != nil {
				return m
			}
		}
	}
	return nil
}

// checkFile takes a string to be part of the file's text.
func (p *performance) checkFile(path string, want any) *mismatch {
	at := rulefile.Path{"files", path}
	text, err := p.score.ReadFile(path)
	part, isText := want.(string)
	switch {
	case errors.Is(err, score.NotFound):
		return compare(at, path, nil, want)
	case err != nil:
		return mismatchAt(at, "%v", err)
	case isText && !strings.Contains(string(text), part):
		return mismatchAt(at, "%s holds %q", path, text)
	case isText:
		return nil
	}
	got, err := store.Decode(text)
	if err != nil {
		return mismatchAt(at, "%s is not a record: expect a part of its text", path)
	}
	return compare(at, path, map[string]any(got), want)
}

func (p *performance) checkRecord(table, id string, want any) *mismatch {
	at := rulefile.Path{"records", table, id}
	found, err := p.score.Query(table, score.Query{Where: score.Filter{store.FieldID: id}})
	switch {
	case err != nil:
		return mismatchAt(at, "%v", err)
	case len(found) == 0:
		return compare(at, table+"/"+id, nil, want)
	}
	return compare(at, table+"/"+id, map[string]any(found[0].Data), want)
}

// compare checks decoded JSON against YAML, of which a mapping need name only some fields.
func compare(at rulefile.Path, name string, got, want any) *mismatch {
	want, err := starjson.Normalize(want)
	if err != nil {
		return mismatchAt(at, "%v", err)
	}
	gotFields, gotObject := got.(map[string]any)
	if wantFields, ok := want.(map[string]any); ok && gotObject {
		for _, field := range slices.Sorted(maps.Keys(wantFields)) {
			if m := compare(at.Key(field), name+": "+field, gotFields[field], wantFields[field]); m != nil {
				return m
			}
		}
		return nil
	}
	gotItems, gotList := got.([]any)
	if wantItems, ok := want.([]any); ok && gotList && len(gotItems) == len(wantItems) {
		for i := range wantItems {
			if m := compare(at.Item(i), fmt.Sprintf("%s[%d]", name, i), gotItems[i], wantItems[i]); m != nil {
				return m
			}
		}
		return nil
	}
	if show(got) != show(want) && !sameNumber(got, want) {
		return mismatchAt(at, "%s is %s; expected %s", name, show(got), show(want))
	}
	return nil
}

func sameNumber(a, b any) bool {
	parse := func(v any) (*big.Float, bool) {
		n, _ := v.(json.Number)
		return new(big.Float).SetPrec(256).SetString(string(n))
	}
	x, xOK := parse(a)
	y, yOK := parse(b)
	return xOK && yOK && x.Cmp(y) == 0
}

func show(v any) string {
	if v == nil {
		return "absent"
	}
	text, _ := store.Encode(v) // it came from JSON
	return string(text)
}

func ofKind(effects []score.Effect, kind score.EffectKind) []score.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e score.Effect) bool { return e.Kind != kind })
}

func (p *performance) checkEffects(want rulefile.Expect, caused []score.Effect) *mismatch {
	var notices, spawns, kills, started, cancels []string
	for _, e := range caused {
		switch e.Kind {
		case score.Notify:
			notices = append(notices, e.Text)
		case score.Kill:
			kills = append(kills, e.Target)
		case score.Spawn:
			spawns = append(spawns, strings.TrimSpace(e.Target+" "+commandOf(e)))
		case score.Job:
			started = append(started, commandOf(e))
		case score.Cancel:
			for _, job := range ofKind(p.score.Effects(), score.Job) {
				if job.Target == e.Target {
					cancels = append(cancels, commandOf(job))
				}
			}
		}
	}
	return cmp.Or(
		checkNudges("nudges", ofKind(caused, score.Nudge), want.Nudges),
		checkNudges("waiting", ofKind(p.score.Effects(), score.Nudge), want.Waiting),
		checkTexts("notices", notices, want.Notices),
		checkTexts("spawns", spawns, want.Spawns),
		checkTexts("kills", kills, want.Kills),
		checkTexts("jobs", started, want.Jobs),
		checkTexts("cancels", cancels, want.Cancels),
	)
}

func checkNudges(key string, got []score.Effect, want []rulefile.Nudge) *mismatch {
	if want == nil || slices.EqualFunc(got, want, func(e score.Effect, n rulefile.Nudge) bool {
		return (n.To == "" || e.Target == n.To) && strings.Contains(e.Text, n.Text) && (e.Urgent || !n.Now) &&
			(n.From == "" || n.From == cmp.Or(e.From, "ragtime"))
	}) {
		return nil
	}
	var shown []string
	for _, e := range got {
		shown = append(shown, fmt.Sprintf("{to: %s, text: %q, now: %v}", e.Target, e.Text, e.Urgent))
	}
	return mismatchAt(rulefile.Path{key}, "%s: got [%s]", key, strings.Join(shown, ", "))
}

func checkTexts(key string, got, want []string) *mismatch {
	if want == nil || slices.EqualFunc(got, want, strings.Contains) {
		return nil
	}
	return mismatchAt(rulefile.Path{key}, "%s: got %q", key, got)
}

func checkResponse(want rulefile.Expect, got score.Response) *mismatch {
	switch decision := cmp.Or(string(got.Decision), "none"); {
	case want.Decision != "" && want.Decision != decision:
		return mismatchAt(rulefile.Path{"decision"}, "the decision is %s", decision)
	case !strings.Contains(got.Reason, want.Reason):
		return mismatchAt(rulefile.Path{"reason"}, "the reason is %q", got.Reason)
	case want.Answer == "none" && got.Value == nil:
	case want.Answer != nil:
		if m := compare(rulefile.Path{"answer"}, "the answer", got.Value, want.Answer); m != nil {
			return m
		}
	}
	return checkTexts("context", got.Context, want.Context)
}
