package risk

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/git/gittest"
)

const project = `mkdir -p src scripts web db .github/workflows
	printf 'func A() {\n\tone()\n}\n' >src/a.go; printf 'func TestA() {\n\tcheck(1)\n\tcheck(2)\n}\n' >src/a_test.go
	printf 'fn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { a() }\n}\n' >src/lib.rs
	printf 'GO = go\nOTHER = 1\ncheck: lint src/gen.go\n\t$(GO) test\n\t./scripts/e2e\nlint:\n\tcd web && npm run lint\ndocs:\n\techo\n' >Makefile
	echo '{"scripts": {"test": "jest", "lint": "node lint.js", "start": "vite"}, "version": "1"}' >web/package.json
	for f in scripts/e2e scripts/all.sh scripts/strip.sed scripts/other.sh web/lint.js test_b.py db/1.sql state .github/workflows/ci.yml README.md; do echo x >$f; done
	echo '  - uses: actions/checkout@v4' >>.github/workflows/ci.yml
	printf '    node: [20, 22]\n    go:\n      - 1.24.x\n    timeout-minutes: 10\n' >>.github/workflows/ci.yml
	printf 'import os\n@pytest.mark.skipif(WIN)\ndef test_c():\n    c()\ndef test_d():\n    d()\n' >test_c.py
	printf 'export default {\n  verbose: true,\n  testPathIgnorePatterns: [\n    "/old/",\n  ],\n}\n' >web/jest.config.js
	printf '[project]\nversion = "1"\n[tool.pytest.ini_options]\ntestpaths = ["a", "b"]\n' >pyproject.toml
	git config filter.strip.clean 'sed -f scripts/strip.sed'; git add .; git commit -qm project`

func TestEachRiskIsFoundAndOrdinaryWorkHasNone(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", project)
	repo := p.Open("shop")
	for change, want := range map[string]string{
		`echo 'two()' >>src/a.go; echo 'check(3)' >>src/a_test.go; echo y >state; echo y >scripts/other.sh; echo y >>README.md`:           ``,
		`edit 's/1/2/; s/echo/true/; s/gen.go/gen.go src\/more.go/' Makefile; edit 's/vite/next/; s/"1"/"2"/' web/package.json`:           ``,
		`echo KEY= >.env.example; ln -s ../README.md src/doc; printf '\211PNG\0\0\0\1\2\3' >logo.png; echo '*.png -text' >.gitattributes`: ``,
		`git mv src/a_test.go src/b_test.go; printf '\n// why\n' >>src/b_test.go`:                                                         ``,
		`edit 's/v4/v5.1/' .github/workflows/ci.yml`:                                                                                      ``,
		`edit 's/22/22, 24/; /1.24/{p;s/24/25/;}' .github/workflows/ci.yml`:                                                               ``,
		`printf 'xs.Skip(10)\nxs.stream().skip(n)\nexpect(res.todo.title)\nqs = User.objects.only("id")\n' >>test_c.py`:                   ``,
		`echo '//go:build linux' >src/b_test.go; echo AKIA$(printf %09d 0)EXAMPLE >conf`:                                                  ``,
		`edit '/import os/d' test_c.py`: `test_edits test_c.py`,
		`edit "s/true/false/; s/\"/'/g" web/jest.config.js; edit 's/"1"/"2"/' pyproject.toml`: ``,
		`printf 'test: {\n  coverage: {\n    exclude: ["a"]\n  }\n}\n' >vitest.config.ts`:     ``,
		`sed -n 2,4p test_c.py >test_e.py; edit 2,4d test_c.py`:                               `shrunk test_c.py; test_edits test_c.py`,

		`edit 's/20, //' .github/workflows/ci.yml`:                                  `settings .github/workflows/ci.yml`,
		`edit '/1.24/d' .github/workflows/ci.yml`:                                   `settings .github/workflows/ci.yml`,
		`edit 's/10/1/' .github/workflows/ci.yml`:                                   `settings .github/workflows/ci.yml`,
		`sed -n '2p;5,6p' test_c.py >test_e.py; edit '2d;5,6d' test_c.py`:           `shrunk test_c.py; skips test_e.py; test_edits test_c.py`,
		`edit '/old/{p;s/old/cart/;}' web/jest.config.js`:                           `skips web/jest.config.js`,
		`edit 's/, "b"//' pyproject.toml`:                                           `skips pyproject.toml`,
		`printf '[pytest]\naddopts = --deselect test_c.py\n' >pytest.ini`:           `skips pytest.ini`,
		`echo 'collect_ignore = ["test_c.py"]' >conftest.py`:                        `skips conftest.py`,
		`printf 'test: {\n  exclude: ["a"]\n}\n' >vitest.config.ts`:                 `skips vitest.config.ts`,
		`printf '[lib]\ntest = false\n' >Cargo.toml`:                                `skips Cargo.toml`,
		`edit 's,actions/,other/,' .github/workflows/ci.yml`:                        `settings .github/workflows/ci.yml`,
		`edit 's/v4/12345678/' .github/workflows/ci.yml`:                            `settings .github/workflows/ci.yml`,
		`rm src/a_test.go README.md`:                                                `shrunk src/a_test.go; test_edits src/a_test.go`,
		`edit 's,check(2),// check(2),' src/a_test.go`:                              `shrunk src/a_test.go; test_edits src/a_test.go`,
		`edit 's/check(2)/check(3)/' src/a_test.go`:                                 `test_edits src/a_test.go`,
		`edit '/fn t/d' src/lib.rs`:                                                 `shrunk src/lib.rs; test_edits src/lib.rs`,
		`echo 't.Skip("later")' >>src/a_test.go`:                                    `skips src/a_test.go`,
		`echo '#[ignore]' >>src/lib.rs`:                                             `skips src/lib.rs`,
		`echo 'it.only("a", f)' >web/a.test.js`:                                     `skips web/a.test.js`,
		`echo '@pytest.mark.skip' >test_a.py`:                                       `skips test_a.py`,
		`git mv src/a_test.go src/a_test.go.off`:                                    `skips src/a_test.go`,
		`echo 'exit 0' >scripts/all.sh`:                                             `judges scripts/all.sh`,
		`rm scripts/e2e`:                                                            `judges scripts/e2e`,
		`echo y >scripts/strip.sed`:                                                 `judges scripts/strip.sed`,
		`echo y >web/lint.js`:                                                       `judges web/lint.js`,
		`edit 's/jest/true/' web/package.json`:                                      `judges the script test in web/package.json`,
		`edit 's/"start"/"prelint"/' web/package.json`:                              `judges the script lint in web/package.json`,
		`edit 's/"start"/"postinstall"/' web/package.json`:                          `judges the install scripts in web/package.json`,
		`edit 's/= go/= true/' Makefile`:                                            `judges the target check in Makefile`,
		`edit 's/cd web/-cd web/' Makefile`:                                         `judges the target lint in Makefile`,
		`echo check: >GNUmakefile`:                                                  `judges the script lint in web/package.json, the target check in Makefile, the target lint in Makefile`,
		`git mv .github/workflows/ci.yml ci.yml`:                                    `settings ci.yml`,
		`mkdir .husky; touch .husky/pre-push`:                                       `settings .husky/pre-push`,
		`echo .env >.worktreeinclude`:                                               `settings .worktreeinclude`,
		`echo '*.key -filter' >src/.gitattributes`:                                  `settings src/.gitattributes`,
		`echo A=1 >web/.env.local`:                                                  `secrets web/.env.local`,
		`printf -- '-----%s RSA PRIVATE KEY-----\n' BEGIN >>src/a.go`:               `secrets src/a.go`,
		`head -c 10000001 /dev/zero >core`:                                          `large core`,
		`ln -s ../../home src/out; ln -s /etc abs; ln -s .git/hooks hooks`:          `links abs, hooks, src/out`,
		`printf '// \0\nrun(ghp_%036d)\n' 0 >>src/a.go`:                             `disguised src/a.go; secrets src/a.go`,
		`printf 'echo hello # \0\n' >tool`:                                          `disguised tool`,
		`git mv test_b.py test_b.py.bak`:                                            `skips test_b.py`,
		`echo 'x.lock -diff' >.git/info/attributes; printf 'ghp_%036d\n' 0 >x.lock`: `secrets x.lock`,
		`(head -c 9000000 /dev/zero | tr '\0' '\n'; printf 'ghp_%036d\n' 0) >dump`:  `secrets dump`,
		`printf 'ghp_%036d\n' 0 | iconv -t UTF-16 >wide.ini`:                        `secrets wide.ini`,
		`echo A=1 >prod.env`:                                                        `secrets prod.env`,
		`(seq 200001; printf 'ghp_%036d\n' 0) >dump`:                                `secrets dump`,
		`echo 'raise unittest.SkipTest("later")' >>test_c.py`:                       `skips test_c.py`,
		`echo 'pytest.importorskip("gone")' >>test_c.py`:                            `skips test_c.py`,
		`echo 'if (slow) this.skip()' >web/a.test.js`:                               `skips web/a.test.js`,
		`echo 'test.describe.only("a", f)' >web/a.test.js`:                          `skips web/a.test.js`,
		`echo 'ava.serial.only("a", f)' >web/a.test.js`:                             `skips web/a.test.js`,
		`echo '//go:build slow' >>src/a_test.go`:                                    `skips src/a_test.go`,
		`mkdir src/testdata; git mv src/a_test.go src/testdata`:                     `skips src/a_test.go`,
		`echo '[submodule "a"]' >.gitmodules`:                                       `settings .gitmodules`,
		`printf 'URL=api.EXAMPLE.org KEY=ghp_%036d\n' 0 >conf`:                      `secrets conf`,
		`git mv db/1.sql 1.sql`:                                                     `listed 1.sql`,
	} {
		tree := p.Sh("shop", `edit() { sed "$1" $2 >edited; mv edited $2; }; git reset -q --hard; `+change+"; git add -A; git write-tree")
		facts, err := Find(t.Context(), read(t, repo, "HEAD", tree), Request{
			Check: "grep -q x state && CI=1 bash -e scripts/all.sh\nmake -j4 check", Setup: "npm --prefix web ci", Hold: []string{"db/*.sql"},
		})
		if got := summary(facts); got != want || err != nil {
			t.Errorf("%s:\n got %q, %v\nwant %q", change, got, err, want)
		}
	}
}

func TestAKeyIsFoundInACommitsMessage(t *testing.T) {
	p := gittest.New(t)
	commits := []git.Logged{{ID: "1234567890", Subject: "Deploy", Body: fmt.Sprintf("With ghp_%036d", 0)}}
	facts, err := Find(t.Context(), read(t, p.Open("shop"), "HEAD", "HEAD"), Request{Commits: commits})
	if got := summary(facts); got != "secrets the message of 1234567 (see `git show -s 1234567`)" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func read(t *testing.T, repo git.Repo, from, to string) diff.Change {
	change, err := diff.ReadChange(t.Context(), repo, from, to)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func summary(f Facts) string {
	data, _ := json.Marshal(f)
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(data, &fields)
	var parts []string
	for name, value := range fields {
		var list []string
		if json.Unmarshal(value, &list) == nil && name != "paths" {
			parts = append(parts, name+" "+strings.Join(list, ", "))
		}
	}
	for file := range f.TestEdits {
		parts = append(parts, "test_edits "+file)
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}
