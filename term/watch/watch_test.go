package watch

import "testing"

func TestAListMayChangeWhileItIsCalled(t *testing.T) {
	var list List[func()]
	var called string
	var cancel func()
	cancel = list.Add(func() {
		called += "a"
		cancel()
		list.Add(func() { called += "c" })
	})
	list.Add(func() { called += "b" })
	for range 2 {
		for f := range list.All() {
			f()
		}
	}
	if called != "abbc" {
		t.Errorf("called %q", called)
	}
}

func TestRaisesMerge(t *testing.T) {
	s := NewSignal()
	s.Raise()
	s.Raise()
	if len(s) != 1 {
		t.Errorf("%d wakes are waiting", len(s))
	}
}
