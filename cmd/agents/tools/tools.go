// Package tools is the tree for an agent that has no mount. A tool reaches only what the agent's CLI
// would be granted of the files, so it needs no approval. `rt tool` runs one, and `rt mcp` serves them all.
package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/term"
)

// Tool is one operation on the tree.
type Tool struct {
	Name, Summary string
	Params        []Param
	ReadOnly      bool
	run           func(u user, args []string) (string, error)
}

// Param is an argument of a tool. All are required.
type Param struct {
	Name, Help string
	Object     bool // a JSON object, and not plain text
}

// All lists the tools.
func All() []Tool {
	record := Param{Name: "path", Help: "such as tasks/active/login.json"}
	return []Tool{
		{"list", "List a directory", []Param{{Name: "path", Help: "such as ready, or / for the top"}}, true, user.list},
		{"read", "Read a record, or the guide README.md", []Param{record}, true, user.read},
		{"write", "Make a record, or replace all of one", []Param{record, {Name: "text", Help: "JSON, or Markdown if the path ends in .md"}}, false, user.write},
		{"update", "Set some fields of a record, and keep the rest", []Param{record, {"fields", "null removes a field", true}}, false, user.update},
		{"move", "Move a record, which is how a task is claimed and finished", []Param{
			{Name: "from", Help: "such as tasks/pending/login.json"}, {Name: "to", Help: "a directory, such as tasks/active/"},
		}, false, user.move},
		{"remove", "Delete a record", []Param{record}, false, user.remove},
		{"send", "Send a message", []Param{{Name: "to", Help: "an agent's name, or human"}, {Name: "text", Help: "the message"}}, false, user.send},
	}
}

// Type is the argument's type in JSON.
func (p Param) Type() string {
	if p.Object {
		return "object"
	}
	return "string"
}

// Usage is the tool's name and its arguments, as a command line has them.
func (t Tool) Usage() string {
	usage := t.Name
	for _, p := range t.Params {
		usage += " " + strings.ToUpper(p.Name)
	}
	return usage
}

// Run carries out the tool that the first word names, and returns what to tell the agent.
func Run(a *app.App, actor score.Actor, words []string) (string, error) {
	if actor.Name == score.Human { // CLIs run the tools unasked, even one that Ragtime does not know of
		actor = score.Actor{Name: app.Unknown.Name, Caller: actor.Caller}
	}
	var usages []string
	for _, t := range All() {
		if len(words) == 1+len(t.Params) && t.Name == words[0] {
			return t.run(user{a, actor, a.Grants()}, words[1:])
		}
		usages = append(usages, t.Usage())
	}
	return "", fmt.Errorf("give one of these, with each argument as one word: %s", strings.Join(usages, "; "))
}

// user is an agent at its tools.
type user struct {
	*app.App
	actor  score.Actor
	grants app.Grants
}

// reach returns a path from the top of the tree, if it lies in one of the roots.
func (u user) reach(given string, roots []string) (string, error) {
	p := strings.TrimPrefix(path.Clean("/"+strings.TrimPrefix(given, u.Home.Mount()+"/")), "/")
	if root, _, _ := strings.Cut(p, "/"); !slices.Contains(roots, root) {
		return "", fmt.Errorf("%.200q is not in what this tool may reach: %s", given, strings.Join(roots, ", "))
	}
	return p, nil
}

func (u user) readable() []string { return slices.Concat(u.grants.Readable, u.grants.Writable) }

func (u user) list(args []string) (string, error) {
	if path.Clean("/"+args[0]) == "/" {
		return strings.Join(u.readable(), "\n"), nil
	}
	dir, err := u.reach(args[0], u.readable())
	if err != nil {
		return "", err
	}
	entries, err := u.Score.ReadDir(dir)
	if err == nil && len(entries) == 0 {
		return dir + " is empty", nil
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = term.SafeLine(e.Name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n"), err
}

func (u user) read(args []string) (string, error) {
	file, err := u.reach(args[0], u.readable())
	if err != nil {
		return "", err
	}
	data, err := u.Score.ReadFile(file)
	return strings.TrimSuffix(string(data), "\n"), err
}

func (u user) write(args []string) (string, error) {
	file, err := u.reach(args[0], u.grants.Writable)
	if err != nil {
		return "", err
	}
	return "saved " + term.SafeLine(file), u.Score.WriteFile(u.actor, file, []byte(args[1]))
}

// update is an edit as any editor makes it: the updated_at that it read stops it from undoing another's change.
func (u user) update(args []string) (string, error) {
	file, err := u.reach(args[0], u.grants.Writable)
	if err != nil {
		return "", err
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(args[1]), &fields) != nil || fields == nil {
		return "", errors.New(`the fields must be a JSON object, such as {"notes": "…"}`)
	}
	for range 10 {
		if err = u.merge(file, fields); !errors.Is(err, score.Stale) {
			break
		}
	}
	return "saved " + term.SafeLine(file), err
}

func (u user) merge(file string, fields map[string]json.RawMessage) error {
	data, err := u.Score.ReadFile(file)
	if err != nil {
		return err
	}
	var body map[string]json.RawMessage
	if json.Unmarshal(data, &body) != nil || body == nil {
		return fmt.Errorf("%s is not JSON: give the name that ends in .json", file)
	}
	for name, value := range fields {
		if body[name] = value; bytes.Equal(value, []byte("null")) {
			delete(body, name)
		}
	}
	if data, err = store.Encode(body); err != nil {
		return err
	}
	return u.Score.WriteFile(u.actor, file, data)
}

func (u user) move(args []string) (string, error) {
	from, err := u.reach(args[0], u.grants.Writable)
	if err != nil {
		return "", err
	}
	to, err := u.reach(args[1], u.grants.Writable)
	if err != nil {
		return "", err
	}
	to, err = u.Move(u.actor, from, to)
	return "moved to " + term.SafeLine(to), err
}

func (u user) remove(args []string) (string, error) {
	file, err := u.reach(args[0], u.grants.Writable)
	if err != nil {
		return "", err
	}
	return "removed " + term.SafeLine(file), u.Score.Remove(u.actor, file)
}

func (u user) send(args []string) (string, error) {
	to, text := args[0], args[1]
	if _, err := u.reach("messages", u.grants.Writable); err != nil {
		return "", err
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the message is empty")
	}
	if to != agent.Human {
		if _, err := u.Agents.Find(to); err != nil {
			return "", err
		}
	}
	_, err := u.Send(u.actor, to, text, false)
	return "sent to " + to, err
}
