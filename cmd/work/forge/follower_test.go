package forge

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/work/task"
)

func open(head string) Glance { return Glance{State: task.PROpen, Head: head} }

// run reads "name state", with a ! after the name of one that is required.
func run(words string) Check {
	name, state, _ := strings.Cut(words, " ")
	return Check{ID: words, Name: strings.TrimSuffix(name, "!"), Required: strings.HasSuffix(name, "!"), State: state}
}

func TestWhatChecksComeTo(t *testing.T) {
	for _, c := range []struct {
		runs []string
		Checks
		want string
	}{
		{want: "none [] []"},
		{Checks: Checks{Required: []string{"test"}}, want: "none [] []"},
		{runs: []string{"test passed", "lint pending"}, want: "pending [] []"},
		{runs: []string{"test failed", "lint pending", "docs failed"}, want: "failed [test docs] []"},
		{runs: []string{"test! passed", "lint failed"}, want: "passed [] []"},
		{runs: []string{"lint failed"}, Checks: Checks{Required: []string{"test"}}, want: "pending [] []"},
		{runs: []string{"test! passed"}, Checks: Checks{Required: []string{"test", "deploy"}}, want: "pending [] []"},
		{runs: []string{"test cancelled"}, want: "cancelled [] [{cancelled test}]"},
		{runs: []string{"linux failed", "mac cancelled"}, want: "failed [linux] []"},
		{runs: []string{"test failed", "lint failed"}, Checks: Checks{FailOnBase: []string{"lint"}}, want: "failed [test] [{fails_on_base lint}]"},
		{runs: []string{"test passed"}, Checks: Checks{Dequeued: "timeout"}, want: "passed [] [{dequeued timeout}]"},
	} {
		c.Head = "h"
		for _, words := range c.runs {
			c.Runs = append(c.Runs, run(words))
		}
		m, news := Memory{}.See(Sight{Glance: open("h"), Checks: &c.Checks, Listening: true})
		var failed []string
		for _, check := range news.Failed {
			failed = append(failed, check.Name)
		}
		if got := fmt.Sprint(m.Checks, " ", failed, m.Obstacles); got != c.want {
			t.Errorf("%v with %+v: got %s, want %s", c.runs, c.Checks, got, c.want)
		}
	}
}

func TestARunThatFailedWithTheBaseIsNotBlamedOnceTheBaseIsMended(t *testing.T) {
	see := func(m Memory, id string, onBase ...string) (Memory, News) {
		return m.See(Sight{Glance: open("h"), Listening: true, Checks: &Checks{Head: "h", Runs: []Check{{ID: id, Name: "test", State: task.ChecksFailed}}, FailOnBase: onBase}})
	}
	m, _ := see(Memory{}, "1", "test")
	m, same := see(m, "1")
	if _, again := see(m, "2"); same.Failed != nil || len(again.Failed) != 1 {
		t.Errorf("the same run gave %v, and a new one %v", same, again)
	}
}

func TestWhoHearsARemark(t *testing.T) {
	remarks := []Remark{
		{ID: "r1", Review: "r1", Verdict: ChangesRequested, Author: "ann", Insider: true},
		{ID: "resolved", Review: "r1", Verdict: ChangesRequested, Author: "ann", Insider: true, Text: "x", Resolved: true},
		{ID: "bare", Review: "bare", Verdict: ChangesRequested, Author: "bob", Insider: true},
		{ID: "taken back", Review: "taken back", Verdict: ChangesRequested, Author: "cy", Insider: true, Text: "x"},
		{ID: "r2", Review: "r2", Verdict: Approved, Author: "cy", Insider: true},
		{ID: "nit", Review: "r2", Verdict: Approved, Author: "cy", Insider: true, Text: "x"},
		{ID: "bot", Verdict: Commented, Author: "rabbit[bot]", Text: "x"},
		{ID: "namesake", Verdict: Commented, Author: "rabbit", Text: "x"},
		{ID: "stranger", Review: "stranger", Verdict: ChangesRequested, Author: "eve", Text: "x"},
	}
	_, news := Memory{}.See(Sight{Glance: open("h"), Heard: true, Remarks: remarks, Listening: true, ListenTo: []string{"Rabbit[bot]"}})
	var got [3][]string
	for i, list := range [][]Remark{news.Remarks, news.Approvals, news.Outsiders} {
		for _, r := range list {
			got[i] = append(got[i], r.ID)
		}
	}
	if diff := cmp.Diff([3][]string{{"bare", "bot"}, {"taken back", "nit"}, {"namesake", "stranger"}}, got); diff != "" {
		t.Error(diff)
	}
}

// A pull request lives at random while reads fail, the server crashes before it has stored what it saw, and the
// author comes and goes. Nothing may be told twice, or about an old head, and in the end all that still holds has been told.
func TestEachEventIsToldOnce(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		head, runs, conflicts, changes := 0, map[string]Check{}, false, 0
		var remarks []Remark
		stored, told := []byte("{}"), map[string]int{}
		look := func(listening bool, luck func() bool) {
			var m Memory
			if err := json.Unmarshal(stored, &m); err != nil {
				t.Fatal(err)
			}
			s := Sight{Glance: open(fmt.Sprint(head)), Listening: listening}
			s.ChecksStamp = fmt.Sprint(changes)
			if len(remarks) > 0 {
				s.RemarksStamp = fmt.Sprint(len(remarks))
			}
			if luck() {
				s.Mergeable = map[bool]Mergeable{false: Clean, true: Conflicting}[conflicts]
			}
			checks, heard := m.Wants(s.Glance, listening)
			if checks && luck() {
				s.Checks = &Checks{Head: s.Head, Runs: slices.SortedFunc(maps.Values(runs), func(a, b Check) int { return strings.Compare(a.Name, b.Name) })}
			}
			if s.Heard = heard && luck(); s.Heard {
				s.Remarks = remarks
			}
			m, news := m.See(s)
			if !luck() {
				return
			}
			stored, _ = json.Marshal(m)
			if !listening && (news.Conflict || news.Failed != nil || news.Remarks != nil) {
				t.Fatalf("seed %d: %+v for an author who is not listening", seed, news)
			}
			for _, c := range news.Failed {
				told[fmt.Sprint(head, c.Name)]++
			}
			for _, r := range news.Remarks {
				told[fmt.Sprint("author ", r.ID)]++
			}
			for _, r := range news.Outsiders {
				told[fmt.Sprint("human ", r.ID)]++
			}
			if news.Conflict {
				told[fmt.Sprint(head, "conflict")]++
			}
		}
		for range 60 {
			switch changes++; random.IntN(8) {
			case 0:
				head, runs = head+1, map[string]Check{}
			case 1, 2:
				name := []string{"test", "lint"}[random.IntN(2)]
				runs[name] = Check{ID: fmt.Sprint(changes), Name: name, State: []string{task.ChecksFailed, task.ChecksPending, task.ChecksPassed}[random.IntN(3)]}
			case 3:
				conflicts = !conflicts
			case 4:
				remarks = append(remarks, Remark{ID: fmt.Sprint(changes), Verdict: Commented, Text: "x", Insider: random.IntN(2) == 0})
			default:
				changes--
				look(random.IntN(3) > 0, func() bool { return random.IntN(5) > 0 })
			}
		}
		look(true, func() bool { return true })

		want := map[string]bool{fmt.Sprint(head, "conflict"): conflicts}
		for name, c := range runs {
			want[fmt.Sprint(head, name)] = c.State == task.ChecksFailed
		}
		for _, r := range remarks {
			want[map[bool]string{true: "author ", false: "human "}[r.Insider]+r.ID] = true
		}
		for event, holds := range want {
			if holds && told[event] == 0 {
				t.Fatalf("seed %d: %s was never told", seed, event)
			}
		}
		for event, times := range told {
			if times > 1 || strings.HasPrefix(event, "author") && !want[event] {
				t.Fatalf("seed %d: %s was told %d times", seed, event, times)
			}
		}
	}
}

func TestThePaceKeepsToItsShareAndToAMinute(t *testing.T) {
	for _, repositories := range []int{1, 3} {
		var p pace
		var points int
		var hour time.Duration
		for look := 0; hour < time.Hour; look++ {
			spent := 1
			if look%20 == 0 { // a burst of news
				spent = 30
			}
			p.looked(Usage{Spent: spent, PerHour: 5000}, repositories, false, look%5 < 2)
			pause := p.pause(hour)
			if points, hour = points+spent*repositories, hour+pause; repositories == 1 && pause > 46*time.Second {
				t.Fatalf("a pause of %v", pause)
			}
		}
		if points > 450 {
			t.Errorf("%d repositories cost %d points in an hour", repositories, points)
		}
	}
	var p pace
	var got []time.Duration
	for _, failed := range []bool{true, true, true, false} {
		p.looked(Usage{}, 1, failed, false)
		got = append(got, p.pause(0))
	}
	got = append(got, p.pause(48*time.Hour))
	for range 2 { // the forge stays unsure
		p.looked(Usage{Spent: 1}, 1, false, true)
		got = append(got, p.pause(0))
	}
	if want := "[12s 24s 48s 12s 5m0s 3s 24s]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
