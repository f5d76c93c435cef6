package team

import (
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestAnImportAddsEachItemOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	const plan = "# API\n- [ ] Cart\n  In cents.\n  * [ ] Tests\n- [x] Login\n# Pages\n1. [ ] Tests\n2. [ ] Footer\n"
	const ids = "cart\ntests\ntests-2\nfooter"
	r.Write("plan.md", "\ufeff"+strings.ReplaceAll(plan, "\n", "\r\n"))
	equal(t, "ids", r.Run("task", "import", "plan.md"), ids)
	contains(t, r.Run("task", "show", "cart"), "inbox (waiting on tests)\n")

	r.Run("undo")
	equal(t, "tasks after an undo", len(tasks(r)), 0)
	equal(t, "ids after an undo", r.Run("task", "import", "plan.md"), ids)

	// The tasks move on, and so does the file.
	r.Sh(`rt task move tests done; rt fs rm tasks/inbox/tests-2.json; echo '{"title": "Basket"}' | rt fs write tasks/inbox/cart.json`)
	again := r.Exec(plan, "rt", "task", "import", "-")
	equal(t, "a second import", again.Stdout+again.Stderr, "Added 0 tasks to tasks/inbox/. Skipped 1 finished, 4 imported before.\n"+
		"If you have deleted those tasks and want them back, add --again.\n")
	r.Write("plan.md", "# Mail\n- [ ] Tests\n- [ ] Footer\n"+strings.Replace(plan, "2. [ ] Footer\n", "", 1))
	r.Fails(1, "--plan same", "task", "import", "plan.md") // its first heading is another now
	equal(t, "the new item", r.Run("task", "import", "plan.md", "--plan", "same"), "tests-2")
	r.Run("fs", "rm", "tasks/inbox/footer.json")
	equal(t, "with --again", r.Run("task", "import", "plan.md", "--again"), "footer\ntests-3") // both were deleted
}

func TestARefusedImportAddsNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(filepath.Join(r.Home, "rules", "guard.yaml"), `name: guard
match: {event: vfs-write, table: tasks}
actions: [{type: starlark, script: "if 'Secret' in event.vfs_data: reject('no secrets')"}]
`)
	r.Write("issues.json", "[{\"number\": 1, \"title\": \"Cart\"},\n{\"number\": 2, \"title\": \"Secret\"}]")
	r.Fails(1, `issues.json:2: .*no secrets`, "task", "import", "issues.json")
	r.Fails(1, `missing.md: no such file`, "task", "import", "missing.md")
	equal(t, "tasks", len(tasks(r)), 0)
	r.Write("issues.json", `[{"number": 1, "title": "Cart"}]`)
	equal(t, "ids", r.Run("task", "import", "issues.json"), "cart")
}

func TestTheOwnerGetsTheBodyAndHearsOfChanges(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("body.md", "\xff\xfeI\x00n\x00\r\x00\n\x00\xac\x20\x1b\x00\r\x00\n\x00") // UTF-16, as from PowerShell
	add(r, "cart", "--body-file", "body.md")
	r.Run("task", "comment", "cart", "Round down")
	r.Run("sh", "new", "--name", "w", "--", "cat")
	r.Run("task", "give", "cart", "w")
	r.Run("task", "comment", "cart", "No, up")
	r.Sh(`rt fs cat tasks/active/cart.md | sed 's/^# .*/# Basket/' | rt fs write tasks/active/cart.md`)

	mail := r.Sh(`for file in $(rt fs ls messages/w/inbox); do rt fs cat "messages/w/inbox/$file"; done`)
	for _, part := range []string{`In\n€`, "human commented: Round down", `your task cart:\nNo, up`, "Its title is now: Basket"} {
		contains(t, mail, part)
	}
	rig.Matches(t, `(?s)^cart: Basket\n\nstate +active\nowner +w\n.*\n\nIn\n€\n\nhuman, .*:\n  Round down\n\nhuman, .*:\n  No, up$`,
		func() string { return r.Run("task", "show", "cart") })
}
