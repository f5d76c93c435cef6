package checks

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// Each has a test that talks to a server on loopback, and passes while the file `answer` says 42.
var projects = map[string]struct{ needs, land, files, unbuilt string }{
	"go": {"go", "check: go build -o /dev/null . && go test ./...", `
		printf 'module shop\ngo 1.21\n' >go.mod; echo 'package main; func main() {}' >main.go
		cat >main_test.go <<-'END'
		package main
		import ("net"; "os"; "testing")
		func TestAnswer(t *testing.T) {
			l, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("RAGTIME_PORT"))
			if err != nil { t.Fatal(err) }
			if _, err := net.Dial("tcp", l.Addr().String()); err != nil { t.Fatal(err) }
			if text, _ := os.ReadFile("answer"); string(text) != "42\n" || t.TempDir() == "" { t.Fatal("wrong answer") }
		}
		END`, ""},
	// Its prepare script does what husky does.
	"npm": {"node npm", "setup: npm install --install-links --offline --no-audit, check: npm test", `
		mkdir lib; echo node_modules >.gitignore; echo '{"name": "lib", "version": "1.0.0"}' >lib/package.json; printf '%s' 'exports.want = "42\n"' >lib/index.js
		echo '{"scripts": {"test": "git config core.hooksPath .husky/_ && node --test", "prepare": "git config husky.ran yes"}, "dependencies": {"lib": "file:lib"}}' >package.json
		cat >a.test.js <<-'END'
		require("node:test")("answer", async () => {
			const server = require("node:http").createServer((_, out) => out.end(require("node:fs").readFileSync("answer")))
			await new Promise(done => server.listen(0, "127.0.0.1", done))
			const text = await (await fetch("http://127.0.0.1:" + server.address().port, {headers: {connection: "close"}})).text()
			server.close()
			if (text !== require("lib").want) throw new Error("wrong answer")
		})
		END`, "added 1 package"},
	"cargo": {"cargo", "check: cargo test --offline --lib", `
		mkdir -p src lib/src; echo target >.gitignore; printf '[package]\nname = "lib"\nversion = "1.0.0"\n' >lib/Cargo.toml
		printf '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nlib = {path = "lib"}\n' >Cargo.toml
		printf '%s' 'pub const WANT: &str = "42\n";' >lib/src/lib.rs
		cat >src/lib.rs <<-'END'
		#[test]
		fn answer() {
			let l = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
			std::net::TcpStream::connect(l.local_addr().unwrap()).unwrap();
			assert!(include_str!("../answer") == lib::WANT, "wrong answer");
		}
		END`, "Compiling lib"},
	"pytest": {"python3", "check: python3 -m pytest -q", `
		cat >test_a.py <<-'END'
		import multiprocessing, os, socket
		def test_answer(tmp_path):
		    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
		        socket.create_connection(server.getsockname()).close()
		        os.chdir(tmp_path); local.bind("s"); local.listen(); socket.socket(socket.AF_UNIX).connect("s")
		    assert multiprocessing.Pool(1).map(abs, [-1]) == [1] and os.openpty()
		    assert open(os.path.dirname(__file__) + "/answer").read() == "42\n", "wrong answer"
		END`, ""},
}

// withToolchains lets a scratch home use the machine's compilers, and Go's standard library as it has been built.
func withToolchains(r *rig.Rig) {
	if out, err := exec.Command("go", "env", "GOCACHE", "GOFLAGS", "CGO_ENABLED").Output(); err == nil {
		values := strings.Split(string(out), "\n")
		r.Env = append(r.Env, "GOCACHE="+values[0], "GOFLAGS="+values[1], "CGO_ENABLED="+values[2])
	}
	if out, err := exec.Command("rustup", "show", "home").Output(); err == nil {
		r.Env = append(r.Env, "RUSTUP_HOME="+strings.TrimSpace(string(out)), "RUSTUP_TOOLCHAIN="+os.Getenv("RUSTUP_TOOLCHAIN"))
	}
}

func TestRealToolchainsPassWithNoSettingAndBuildOnce(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need.Programs(t, strings.Fields(p.needs)...)
			r := rig.New(t)
			if name == "pytest" && r.TrySh("python3 -c 'import pytest'").Code != 0 {
				need.Missing(t, "pytest")
			}
			withToolchains(r)
			s := newShop(r, p.land, "echo 42 >answer\n"+p.files)
			s.lands("touch one")
			before := strings.Count(s.logs(), p.unbuilt)
			s.stops("echo 41 >answer", "wrong answer")
			if p.unbuilt != "" && (before == 0 || strings.Count(s.logs(), p.unbuilt) != before) {
				t.Errorf("%q should come once:\n%s", p.unbuilt, s.logs())
			}
		})
	}
}
