package steps

import (
	"strings"
	"testing"
)

var changed = map[string][]string{
	"cart":  {"shop/cart.go", "README.md"},
	"tax":   {"shop/tax.py", "tests/test_tax.py"},
	"menu":  {"src/menu.js"},
	"parse": {"src/parse/mod.rs"},
	"print": {"src/print/mod.rs", "notes"},
}

func TestWhichTasksALogNames(t *testing.T) {
	for log, want := range map[string]string{
		"1 test failed. See the notes":                                             "",
		"# shop\n./cart.go:7:2: undefined: total\n":                                "cart",
		"--- FAIL: TestTotal\n    cart_test.go:12: got 3\nFAIL\tshop\t0.1s\n":      "cart",
		"  File \"/home/u/shop.worktrees/landed/shop/tax.py\", line 3, in rate\n":  "tax",
		"tests/test_tax.py ...   [ 50%]\nFAILED tests/test_menu.py::test_open\n":   "menu",
		"tests/test_tax.py::test_rate PASSED [ 50%]\n":                             "",
		"PASS tests/test_tax.py\n\x1b[31mFAIL\x1b[0m \x1b[1msrc/menu.js\x1b[0m\n":  "menu",
		"error[E0425]: cannot find value\n --> src/parse/mod.rs:4:5\n":             "parse",
		"shop/cart.go:1: warning: unused\nerror in src/menu.js and shop/tax.py.\n": "menu tax",
		"other/cart.go:1: error\n":                                                 "",
	} {
		if got := strings.Join(namedIn(log, changed), " "); got != want {
			t.Errorf("%q names %q, want %q", log, got, want)
		}
	}
}

func FuzzNamedIn(f *testing.F) {
	f.Add("./cart.go:7:2: undefined\n\x1b[1m../.. /", "shop/cart.go")
	f.Fuzz(func(t *testing.T, log, file string) {
		if ids := namedIn(log, map[string][]string{"a": {file}, "b": nil}); len(ids) > 1 || len(ids) == 1 && ids[0] != "a" {
			t.Errorf("it names %q", ids)
		}
	})
}
