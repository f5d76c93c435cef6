package work

import (
	"strings"
	"testing"

	"ragtime/mux"
)

func TestNameFor(t *testing.T) {
	for prompt, want := range map[string]string{
		"Please fix the cart's total when it is empty": "fix-cart-total",
		"Internationalize documentation now":           "internationalize",
		"Größe ändern":                                 "größe-ändern",
		"⚠\ufe0f Cafe\u0301 हिन्दी":                    "café-हिन्दी",
		"--force ../x; rm":                             "force-x-rm",
		"Please:\nAdd a logo\nIt is in art/":           "add-logo",
		"?!":                                           "",
		strings.Repeat("界", 99):                        strings.Repeat("界", 8),
	} {
		if got := NameFor(prompt); got != want {
			t.Errorf("NameFor(%q) = %q, want %q", prompt, got, want)
		}
	}
}

// A name that is refused gets a number, and that must do, or the search for a free one would never end.
func FuzzNameFor(f *testing.F) {
	f.Add("Human")
	f.Add("İ\u0301\xff ǅ")
	f.Fuzz(func(t *testing.T, prompt string) {
		if err := mux.CheckName(Solo{Prompt: prompt}.numbered(2)); err != nil {
			t.Error(err)
		}
	})
}
