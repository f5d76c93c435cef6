package files

import (
	"regexp"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestATaskGoesThroughItsStatesWithEchoMvCatAndRm(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	version := regexp.MustCompile(`"updated_at": \d{13}\n`)
	shown := func(notes, state string) string {
		return "{\n  \"id\": \"login-page\",\n" + notes + "  \"priority\": \"high\",\n  \"state\": \"" + state +
			"\",\n  \"title\": \"Implement login page\",\n  \"updated_at\": N\n}"
	}
	const notes = "  \"notes\": \"use JWT, not sessions\",\n"
	for _, step := range []struct{ run, prints string }{
		{`ls`, "active\nblocked\ndone\nfailed\ninbox\npending"},
		{`echo '{"title": "Implement login page", "priority": "high"}' > inbox/login-page.json; cat inbox/login-page.json`, shown("", "inbox")},
		{`mv inbox/login-page.json pending/login-page.json; cat pending/login-page.json`, shown("", "pending")},
		{`mv pending/login-page.json active/login-page.json; ls pending; cat active/login-page.json`, shown("", "active")},
		{`echo '{"title": "Implement login page", "priority": "high", "notes": "use JWT, not sessions"}' > active/login-page.json
		  cat active/login-page.json`, shown(notes, "active")},
		{`mv active/login-page.json done/login-page.json; cat done/login-page.json`, shown(notes, "done")},
		{`ls done/; ls active/`, "login-page.json"},
		{`rm done/login-page.json; find . -type f; cat ../errors`, ""},
	} {
		got := version.ReplaceAllString(r.Sh(`cd "$FS/tasks"; `+step.run), "\"updated_at\": N\n")
		if got != step.prints {
			t.Fatalf("%s\nprinted:\n%s\nwant:\n%s", step.run, got, step.prints)
		}
	}
}
