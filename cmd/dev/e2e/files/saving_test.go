package files

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func vim(settings string) string {
	return `vim -u NONE -i NONE -N -es --cmd 'set updatecount=200 backupskip= ` + settings + `' -c '%s/"old"/"new"/' -c w -c 'set modified' -c wq "$1"`
}

// Each script takes the title of the record $1 from "old" to "new". ~/new.json
// is such a body, and ~/large.json one that takes many writes.
var waysOfSaving = []struct{ name, needs, script string }{
	{"bash redirection", "", `echo '{"title": "new"}' > "$1"`},
	{"bash, a line at a time", "", `{ echo '{'; /bin/echo '"title":'; echo "$(echo '"new"')"; echo '}'; } > "$1"`},
	{"bash, a held descriptor", "", `exec 3> "$1"; /bin/true; echo '{"title": "new"}' >&3; exec 3>&-`},
	{"bash, a line at a time to a held descriptor", "", `exec 3> "$1"; echo '{' >&3; echo '"title": "new"}' >&3; exec 3>&-`},
	{"bash, a background job", "", `cat ~/new.json > "$1" & wait $!`},
	{"here-document", "", "cat > \"$1\" <<EOF\n{\n\"title\": \"new\"\n}\nEOF"},
	{"sh redirection", "", `sh -c 'cat ~/new.json > "$0"' "$1"`},
	{"zsh redirection", "zsh", `zsh -fc 'print -r "{\"title\": \"new\"}" > $0' "$1"`},
	// zsh exits without waiting for the process that copies to both.
	{"zsh, to two files", "zsh", `zsh -fc 'cat ~/new.json > $0 > /dev/null' "$1"; for _ in {1..2000}; do grep -q new "$1" && break; done`},
	{"a byte order mark and CRLF", "", `printf '\xef\xbb\xbf{\r\n"title": "new"\r\n}\r\n' > "$1"`},
	{"tee", "", `tee "$1" < ~/large.json > /dev/null`},
	{"dd, a byte at a time", "", `dd if=~/new.json of="$1" bs=1 conv=fsync`},
	{"cp", "", `cp ~/large.json "$1"`},
	{"cp -a", "", `cp -a ~/new.json "$1"`},
	{"cp --remove-destination", "", `cp --remove-destination ~/new.json "$1"`},
	{"cp --backup", "", `cp --backup=simple ~/new.json "$1"; grep old "$1~"; rm "$1~"`},
	{"mv --backup", "", `cp ~/new.json "$1.tmp"; mv --backup=simple "$1.tmp" "$1"; grep old "$1~"; rm "$1~"`},
	{"install", "", `install -m 644 ~/new.json "$1"`},
	{"mv from another filesystem", "", `cp ~/new.json ~/moved.json; mv ~/moved.json "$1"`},
	{"mv back from another filesystem", "", `mv "$1" ~/away.json; sed -i s/old/new/ ~/away.json; mv ~/away.json "$1"`},
	{"tar", "tar", `cp ~/new.json ~/"${1##*/}"; tar -C ~ -c "${1##*/}" | tar -C "${1%/*}" -x`},
	{"rsync", "rsync", `rsync -a ~/large.json "$1"`},
	{"rsync --inplace", "rsync", `rsync --inplace ~/new.json "$1"`},
	{"sed -i", "", `sed -i s/old/new/ "$1"`},
	{"sed -i with a backup", "", `sed -i.bak s/old/new/ "$1"; rm "$1.bak"`},
	{"perl -i", "perl", `perl -pi -e s/old/new/ "$1"`},
	{"ed", "ed", `printf '/old/s//new/\nw\nq\n' | ed -s "$1"`},
	{"jq and a temporary file", "jq", `jq '.title = "new"' "$1" > "$1.tmp" && mv "$1.tmp" "$1"`},
	{"jq and mktemp", "jq", `t=$(mktemp -p ~); jq '.title = "new"' "$1" > "$t" && mv "$t" "$1"`},
	{"git apply", "git", `cd "${1%/*}"; f=${1##*/}; sed s/old/new/ "$f" | diff -u -L "a/$f" -L "b/$f" "$f" - > ~/p || git apply ~/p`},
	{"patch", "patch", `sed s/old/new/ "$1" | diff -u "$1" - > ~/p || patch "$1" ~/p`},
	{"vim, backupcopy=yes", "vim", vim("writebackup backupcopy=yes")},
	{"vim, backupcopy=no", "vim", vim("writebackup backupcopy=no")},
	{"vim, backupcopy=auto", "vim", vim("writebackup backupcopy=auto")},
	{"vim, keeping a backup", "vim", vim("backup") + `; rm "$1~"`},
	{"vim, no backup", "vim", vim("nowritebackup")},
	{"python", "python3", `python3 -c 'import json, sys
d = json.load(open(sys.argv[1]))
with open(sys.argv[1], "w") as f: json.dump(d | {"title": "new"}, f, indent=4)' "$1"`},
	{"python, in place", "python3", `python3 -c 'import json, sys
with open(sys.argv[1], "r+") as f:
    d = json.load(f); f.seek(0); json.dump(d | {"title": "new"}, f); f.truncate()' "$1"`},
	{"python, os.replace", "python3", `python3 -c 'import os, sys, tempfile
fd, tmp = tempfile.mkstemp(dir=os.path.dirname(sys.argv[1]))
os.write(fd, b"{\"title\": \"new\"}"); os.fsync(fd); os.close(fd); os.replace(tmp, sys.argv[1])
os.fsync(os.open(os.path.dirname(sys.argv[1]), os.O_RDONLY))' "$1"`},
	{"python, a temporary file that ends in .json", "python3", `python3 -c 'import json, os, sys, tempfile
d = json.load(open(sys.argv[1]))
with tempfile.NamedTemporaryFile("w", suffix=".json", dir=os.path.dirname(sys.argv[1]), delete=False) as f:
    json.dump(d | {"title": "new"}, f)
os.replace(f.name, sys.argv[1])' "$1"`},
	{"python, shutil.copy2", "python3", `python3 -c 'import shutil, sys; shutil.copy2(sys.argv[1], sys.argv[2])' ~/large.json "$1"`},
	{"node", "node", `node -e 'const fs = require("fs"), p = process.argv[1]
fs.writeFileSync(p, fs.readFileSync(p, "utf8").replace("old", "new"))' "$1"`},
	{"node, from its thread pool", "node", `node -e 'require("fs/promises").writeFile(process.argv[1], ` + "`" + `{"title": "new"}` + "`" + `)' "$1"`},
	{"node, copyFile", "node", `node -e 'require("fs").copyFileSync(process.argv[1], process.argv[2])' ~/large.json "$1"`},
	{"an agent's write tool", "node", `node -e 'const fs = require("fs"), p = process.argv[1], tmp = p + ".tmp." + process.pid + ".9f3a"
fs.writeFileSync(tmp, fs.readFileSync(p, "utf8").replace("old", "new"), {flush: true})
fs.chmodSync(tmp, fs.statSync(p).mode); fs.renameSync(tmp, p)' "$1"`},
	{"Markdown, by sed -i", "", `sed -i 's/^# old/# new/' "${1%.json}.md"`},
	{"Markdown, by printf", "", `printf -- '---\r\nsize: 2\r\n---\r\n# new\r\n\r\nText.\r\n' > "${1%.json}.md"`},
	{"Markdown, from another filesystem", "", `echo '# new' > ~/new.md; mv ~/new.md "${1%.json}.md"`},
	{"Markdown, by vim", "vim", `set -- "${1%.json}.md"; ` + strings.Replace(vim("writebackup backupcopy=no"), `"old"/"new"`, "old/new", 1)},
	{"Markdown, by rt fs edit", "", `EDITOR='sed -i s/^#.old/#\ new/' rt fs edit "${1%.json}"`},
	{"rt fs write", "", `rt fs write "$1" < ~/large.json`},
	{"rt fs edit", "", `EDITOR='sed -i s/old/new/' rt fs edit "$1"`},
}

func TestEveryWayOfSavingKeepsTheEditAndLeavesNoStray(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Write("new.json", `{"title": "new"}`+"\n")
	r.Write("large.json", `{"notes": "`+strings.Repeat("é", 300_000)+`", "title": "new"}`+"\n")
	for i, way := range waysOfSaving {
		t.Run(way.name, func(t *testing.T) {
			need.Programs(t, programs(way.needs)...)
			name := fmt.Sprintf("t%d.json", i)
			path := "tasks/inbox/" + name
			rig.Check(t, os.WriteFile(r.FS(path), []byte(`{"title": "old"}`), 0o600))
			defer bash(r, `rm -f tasks/inbox/*`)
			before := errorsFile(r)
			if result := bash(r, way.script, path); result.Code != 0 {
				t.Fatalf("%+v\n%s", result, errorsFile(r))
			}
			if got := record(t, r, path); got["title"] != "new" || got["state"] != "inbox" {
				t.Errorf("the record is %.200v", got)
			}
			if got := bash(r, `ls -A tasks/inbox`).Stdout; got != name+"\n" {
				t.Errorf("the directory has %q", got)
			}
			if got := errorsFile(r); got != before {
				t.Errorf("it was refused something: %s", strings.TrimPrefix(got, before))
			}
		})
	}
}

func TestASaveThatVimIsRefusedChangesNothing(t *testing.T) {
	t.Parallel()
	need.Programs(t, "vim", "bash")
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	before := r.Run("fs", "cat", "tasks/inbox/a.json")
	for _, mode := range []string{"yes", "no", "auto"} {
		for _, mistake := range []string{`%s/"old"/old/`, `$d`} {
			result := bash(r, `vim -u NONE -i NONE -N -es --cmd "set backupskip= backupcopy=$1" -c "$2" -c w -c 'q!' tasks/inbox/a.json`, mode, mistake)
			if after := r.Run("fs", "cat", "tasks/inbox/a.json"); result.Code == 0 || after != before {
				t.Fatalf("backupcopy=%s, :%s: %+v\n%s", mode, mistake, result, r.Run("log"))
			}
		}
	}
}

func TestNanoSaves(t *testing.T) {
	t.Parallel()
	need.Programs(t, "nano")
	r := rig.Mounted(t)
	r.Run("task", "add", "old", "--id", "a")
	terminal := r.Terminal(80, 24, `nano --ignorercfiles --locking +2 "$FS/tasks/inbox/a.json"; echo nano ended $?; exec cat`)
	terminal.Wait(`"title": "old"`)
	terminal.Type(`"notes": "from nano",`)
	terminal.Keys("C-s", "C-x")
	terminal.Wait("nano ended 0")
	if got := record(t, r, "tasks/inbox/a.json"); got["notes"] != "from nano" || r.Sh(`ls -A "$FS/tasks/inbox"`) != "a.json" {
		t.Fatalf("the record is %v", got)
	}
}

func TestWhatIsNotASaveLeavesTheRecordWholeAndSaysWhy(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	for i, c := range []struct {
		name, script string
		fails        bool
		reason       string
	}{
		{"touch", `touch "$1"; chmod 644 "$1"; chown "$(id -u)" "$1"`, false, ""},
		{"truncation", `: > "$1"`, false, "empty"},
		{"truncate", `truncate -s 10 "$1"`, true, "cut short"},
		{"a filter onto its own input", `sed -n /nothing/p "$1" > "$1"`, false, "empty"},
		{"cut short, by echo", `echo '{"title": "new"' > "$1"`, false, "cut short.*a copy is in"},
		{"cut short, by cp", `echo '{"title": "new"' > ~/bad; cp ~/bad "$1"`, true, "cut short"},
		{"a writer that is killed", `sh -c 'exec > "$0"; printf "{\"title\": "; kill -9 $$' "$1"`, true, "cut short"},
		{"not JSON", `echo hello > "$1"`, true, "must be a JSON object"},
		{"a trailing comma", `echo '{"title": "new",}' > "$1"`, true, "invalid JSON on line 1"},
		{"an append", `echo '{"title": "new"}' >> "$1"`, true, "cannot be appended to"},
		{"Latin-1", `printf '{"title": "caf\xe9"}' > "$1"`, true, "not UTF-8"},
		{"too large", `printf '{"title": "%02000000d"}' 0 > "$1"`, true, "1 MiB"},
		{"endless", `{ printf '{"title": "'; yes | tr -d '\n'; } > "$1"`, true, "1 MiB"},
		{"a bad temporary file", `echo oops > "$1.tmp"; mv "$1.tmp" "$1" || { rm "$1.tmp"; false; }`, true, "must be a JSON object"},
		{"a bad file from another filesystem", `echo oops > ~/bad; mv ~/bad "$1"`, true, "must be a JSON object"},
		{"an empty file from another filesystem", `: > ~/bad; mv ~/bad "$1"`, true, "empty"},
		{"a move to a name without .json", `mv "$1" "tasks/done/$(basename "$1" .json)"`, true, "ends in .json"},
	} {
		t.Run(c.name, func(t *testing.T) {
			id := fmt.Sprint("t", i)
			path := "tasks/inbox/" + id + ".json"
			rig.Check(t, os.WriteFile(r.FS(path), []byte(`{"title": "old"}`), 0o600))
			if result := bash(r, c.script, path); (result.Code != 0) != c.fails {
				t.Errorf("%+v", result)
			}
			if c.reason != "" {
				rig.Matches(t, `human  tasks/\w+/`+id+`\b.*`+c.reason, func() string { return errorsFile(r) })
			}
			if got := record(t, r, path); got["title"] != "old" {
				t.Errorf("the record is %.200v", got)
			}
		})
	}
}

func TestPlainTextBecomesAMessageWholeHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	for i, way := range []struct{ needs, script string }{
		{"", `echo $'one\ntwo' > "$1"`},
		{"", `{ /bin/echo one; echo two; } > "$1"`},
		{"", `{ echo one; command -v ls > /dev/null; echo two; } > "$1"`},
		{"", `exec 3> "$1"; echo one >&3; echo two >&3; exec 3>&-`},
		{"", `sh -c 'exec 3> "$0"; echo one >&3; echo two >&3' "$1"`},
		{"python3", `python3 -c 'import os, sys; f = open(sys.argv[1], "w"); f.write("one\ntwo"); f.flush(); os.execvp("true", ["true"])' "$1"`},
		{"", `printf 'one\r\ntwo\r\n' | tee "$1"`},
		{"zsh", `zsh -fc 'print -l one two > $0' "$1"`},
		{"node", `node -e 'require("fs/promises").writeFile(process.argv[1], "one\ntwo")' "$1"`},
	} {
		t.Run(way.script, func(t *testing.T) {
			need.Programs(t, programs(way.needs)...)
			path := fmt.Sprintf("messages/human/inbox/m%d.json", i)
			if result := bash(r, way.script, path); result.Code != 0 || record(t, r, path)["text"] != "one\ntwo" {
				t.Fatalf("%+v gave %v", result, record(t, r, path))
			}
			for _, again := range []string{`echo again > "$1"`, `echo again > ~/again; mv ~/again "$1"`} {
				if result := bash(r, again, path); !strings.Contains(result.Stderr, "File exists") || record(t, r, path)["text"] != "one\ntwo" {
					t.Fatalf("using the name of unread mail again: %+v", result)
				}
			}
		})
	}
}
