package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ragtime/cmd/home"
)

func init() { suites["checks"] = benchChecks }

// A checkedProject is made by a script, and changed by another before each check. $N counts the changes.
type checkedProject struct{ what, program, setup, check, files, edit string }

var checkedProjects = []checkedProject{
	{
		what: "Go, 40 packages", program: "go", check: "go vet ./... && go test ./...",
		files: `printf 'module shop\ngo 1.21\n' >go.mod
			for i in $(seq 40); do
				mkdir p$i; printf 'package p\nfunc F() int { return 0 }\n' >p$i/p.go
				printf 'package p\nimport "testing"\nfunc TestF(t *testing.T) { if t.TempDir(); F() < 0 { t.Fail() } }\n' >p$i/p_test.go
			done`,
		edit: `printf 'package p\nfunc F() int { return %s }\n' $N >p1/p.go`,
	},
	{
		what: "npm, 20,000 installed files", program: "npm", setup: "npm install --offline --no-audit --no-package-lock", check: "npm test",
		files: `echo node_modules >.gitignore; mkdir ../package test; echo '{"name": "lib", "version": "1.0.0"}' >../package/package.json
			(cd ../package; mkdir $(seq 2000); for i in $(seq 2000); do for j in 0 1 2 3 4 5 6 7 8 9; do echo "exports.n = $j" >$i/$j.js; done; done)
			tar czf lib.tgz -C .. package; echo 'exports.n = 0' >index.js
			echo '{"scripts": {"test": "node --test"}, "dependencies": {"lib": "file:lib.tgz"}}' >package.json
			for i in $(seq 20); do
				echo "require('node:test')('n', () => require('node:assert').ok(require('..').n + require('lib/$i/1.js').n))" >test/$i.js
			done`,
		edit: `echo "exports.n = $N" >index.js`,
	},
	{
		what: "Rust, 10 crates", program: "cargo", check: "cargo test --offline",
		files: `echo target >.gitignore; mkdir src; printf '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n' >Cargo.toml
			for i in $(seq 9); do
				mkdir -p c$i/src; printf '[package]\nname = "c%s"\nversion = "1.0.0"\n' $i >c$i/Cargo.toml; echo 'pub fn f() -> u32 { 1 }' >c$i/src/lib.rs
				echo "c$i = {path = \"c$i\"}" >>Cargo.toml
			done
			echo 'pub fn f() -> u32 { c1::f() + c9::f() } #[test] fn t() { assert!(f() > 0) }' >src/lib.rs; cargo generate-lockfile --offline`,
		edit: `echo "pub fn f() -> u32 { $N }" >c1/src/lib.rs`,
	},
}

// benchChecks times a check's whole job, cleaning and confinement too, beside the same command in a checkout that has just run it.
func benchChecks(b *bench) (err error) {
	for _, p := range checkedProjects {
		if _, missing := exec.LookPath(p.program); missing != nil {
			fmt.Printf("| %s | not measured, for want of %s | | | |\n", p.what, p.program)
			continue
		}
		err = errors.Join(err, benchCheck(b, p))
	}
	return err
}

func benchCheck(b *bench, p checkedProject) (err error) {
	dir := filepath.Join(b.dir, p.program)
	s := shop{b, filepath.Join(dir, "shop"), home.Home(filepath.Join(dir, "h"))}
	const marker = "the check begins"
	team := fmt.Sprintf("land: {branch: main, setup: %q, check: %q}", p.setup, "echo "+marker+"; "+p.check)
	if err := errors.Join(os.MkdirAll(s.dir+"/.ragtime", 0o700), os.WriteFile(s.dir+"/.ragtime/team.yaml", []byte(team), 0o600)); err != nil {
		return err
	}
	// Both sides use the machine's toolchains, and its build of Go's standard library.
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	rustup, _ := exec.Command("rustup", "show", "home").Output() // a cargo without rustup needs none
	sh := func(script string) error {
		return s.sh(fmt.Sprintf("export GOCACHE=%q RUSTUP_HOME=%q\n%s", strings.TrimSpace(string(cache)), strings.TrimSpace(string(rustup)), script))
	}
	defer func() { err = errors.Join(err, sh(`"$RT" sh kill w; "$RT" down; "$RT" stop`)) }()
	if err := sh(p.files + `
		git init -q -b main; git config user.name b; git config user.email b@example.invalid; git add .; git commit -qm start
		"$RT" trust; "$RT" sh new --name w --worktree -- cat; git clone -q . ../peer; cd ../peer; ` + p.setup); err != nil {
		return err
	}
	var ours, peers []float64
	first := time.Now().Unix() % 1_000_000 * 100 // no cache has seen these edits
	for round := range int64(1 + b.scaled(10)) {
		if err := sh(fmt.Sprintf(`N=%d; cd ../peer; %[2]s; cd ../shop.worktrees/w; %[2]s; cd ../../shop; "$RT" land w`, first+round+1, p.edit)); err != nil {
			return err
		}
		took, err := s.lastJobSaying(marker)
		peer, failed := timed(func() error { return sh("cd ../peer; " + p.check) })
		if err := errors.Join(err, failed); err != nil {
			return err
		}
		if round > 0 {
			ours, peers = append(ours, inMilliseconds(took)), append(peers, inMilliseconds(peer))
		}
	}
	result{what: "a check after an edit: " + p.what, unit: "ms", ours: median(ours), peerName: "a warm checkout", peer: median(peers), atMost: 1.3}.print()
	return nil
}

// lastJobSaying returns how long the latest job ran whose log has a text.
func (s shop) lastJobSaying(text string) (time.Duration, error) {
	type times struct {
		Started time.Time `json:"started_at"`
		Ended   time.Time `json:"ended_at"`
	}
	var last times
	folders, err := filepath.Glob(s.home.Path("jobs", "*"))
	for _, folder := range folders {
		var job times
		log, _ := os.ReadFile(folder + "/output.log") // one that has none is another job
		status, _ := os.ReadFile(folder + "/status.json")
		if strings.Contains(string(log), text) && json.Unmarshal(status, &job) == nil && job.Ended.After(last.Ended) {
			last = job
		}
	}
	if last.Ended.IsZero() {
		return 0, errors.Join(err, errors.New("no check has run"))
	}
	return last.Ended.Sub(last.Started), nil
}
