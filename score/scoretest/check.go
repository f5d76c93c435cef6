package scoretest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ragtime/score"
)

// Tree is a way of reaching a Score that has Namespaces and Plain. Its errors
// must carry a score.Code.
type Tree interface {
	// Write opens with O_CREAT and O_TRUNC, writes each chunk and closes.
	Write(actor, path string, chunks []string) error
	Rename(actor, from, to string) error
	Remove(actor, path string) error
	Read(path string) (string, error)
	List(dir string) ([]string, error)
}

type run struct {
	*testing.T
	model
	rand     *rand.Rand
	tree     Tree
	versions []int64 // that have been seen, to write stale bodies with
	story    []string
}

var dirs = []string{"new", "open", "new", "open", "shut"}

// CheckModel does random operations, and after each compares its result and the
// whole of jobs/ with the model's.
func CheckModel(t *testing.T, tree Tree, seed uint64, steps int) {
	r := &run{T: t, model: model{map[string]*job{}, map[string]*content{}}, rand: rand.New(rand.NewPCG(seed, 0)), tree: tree}
	for range steps {
		want, err := r.step([]string{"ann", "bob"}[r.rand.IntN(2)])
		if err == nil && want != ok || err != nil && score.CodeOf(err) != want {
			r.fail("got %v, want %q", err, want)
		}
		r.compare()
	}
}

func (r *run) fail(format string, args ...any) {
	r.Fatalf("%s\n"+format, append([]any{strings.Join(r.story[max(0, len(r.story)-20):], "\n")}, args...)...)
}

func (r *run) path() string {
	names := []string{"a.json", "b.json", "c.json", "a.json.tmp"}
	return "jobs/" + dirs[r.rand.IntN(len(dirs))] + "/" + names[r.rand.IntN(len(names))]
}

func (r *run) step(actor string) (score.Code, error) {
	p, to := r.path(), r.path()
	tell := func(format string, args ...any) { r.story = append(r.story, actor+": "+fmt.Sprintf(format, args...)) }
	switch n := r.rand.IntN(10); {
	case n == 0:
		tell("rm %s", p)
		return r.remove(p), r.tree.Remove(actor, p)
	case n < 6 && p != to && (r.at(p) == nil || strings.HasSuffix(to, ".json")):
		tell("mv %s %s", p, to)
		return r.rename(actor, p, to), r.tree.Rename(actor, p, to)
	}
	d := r.content()
	cut := r.rand.IntN(len(d.text))
	tell("write %s %q %q", p, d.text[:cut], d.text[cut:])
	return r.write(actor, p, d), r.tree.Write(actor, p, []string{d.text[:cut], d.text[cut:]})
}

func (r *run) content() *content {
	d := &content{value: r.rand.IntN(4)}
	d.text = fmt.Sprintf(`{"value": %d}`+"\n", d.value)
	switch n := r.rand.IntN(10); {
	case n == 0:
		d.text, d.fault = d.text[:1+r.rand.IntN(len(d.text)-2)], score.Invalid
	case n == 1:
		d.text, d.fault = "{not json}", score.Invalid
	case n == 2:
		d.text, d.fault = `{"veto": true}`, score.Rejected
	case n < 6 && len(r.versions) > 0:
		d.version = r.versions[max(0, len(r.versions)-1-r.rand.IntN(6))]
		d.text = fmt.Sprintf("\ufeff"+`{"value": %d, "updated_at": %d}`+"\r\n", d.value, d.version)
	}
	return d
}

func (r *run) compare() {
	for _, dir := range dirs[2:] {
		got, err := r.tree.List("jobs/" + dir)
		if slices.Sort(got); err != nil || !slices.Equal(got, r.list(dir)) {
			r.fail("jobs/%s has %v (%v), want %v", dir, got, err, r.list(dir))
		}
	}
	for p, d := range r.scratch {
		if got, err := r.tree.Read(p); got != d.text {
			r.fail("%s reads %q (%v), want %q", p, got, err, d.text)
		}
	}
	for id, j := range r.jobs {
		got, err := r.tree.Read("jobs/" + j.dir + "/" + id + ".json")
		if j.last().version == 0 {
			r.learnVersion(j, got)
		}
		if got != j.text(id) {
			r.fail("%s reads %q (%v), want %q", id, got, err, j.text(id))
		}
	}
}

func (r *run) learnVersion(j *job, text string) {
	var body struct {
		Version int64 `json:"updated_at"`
	}
	if err := json.Unmarshal([]byte(text), &body); err != nil {
		r.fail("%v in %q", err, text)
	}
	if n := len(j.changes); n > 1 && body.Version <= j.changes[n-2].version {
		r.fail("updated_at did not rise: %s", text)
	}
	j.last().version = body.Version
	r.versions = append(r.versions, body.Version)
}
