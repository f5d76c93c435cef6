//go:build agents && linux

package realagents

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

type pullRequest struct{ Title, Body, BaseRefName, HeadRefName string }

// mockGitHub answers the three questions that `gh pr create` asks of acme/shop.
type mockGitHub struct {
	mu     sync.Mutex
	opened []pullRequest
}

func (m *mockGitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const url = "https://github.com/acme/shop/pull/1"
	var asked struct {
		Query     string
		Variables struct{ Input pullRequest }
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch err := json.NewDecoder(r.Body).Decode(&asked); {
	case err != nil || r.Header.Get("Authorization") != "token "+dummyKey:
		http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
	case strings.Contains(asked.Query, "createPullRequest"):
		m.opened = append(m.opened, asked.Variables.Input)
		fmt.Fprintf(w, `{"data": {"createPullRequest": {"pullRequest": {"id": "P", "url": %q}}}}`, url)
	case strings.Contains(asked.Query, "pullRequests(") && len(m.opened) > 0:
		fmt.Fprintf(w, `{"data": {"repository": {"pullRequests": {"nodes": [{"url": %q, "state": "OPEN", "baseRefName": %q, "headRefName": %q}]}}}}`,
			url, m.opened[0].BaseRefName, m.opened[0].HeadRefName)
	case strings.Contains(asked.Query, "pullRequests("):
		fmt.Fprint(w, `{"data": {"repository": {"pullRequests": {"nodes": []}}}}`)
	default:
		const repo = `{"id": "R", "name": "shop", "owner": {"login": "acme"}, "defaultBranchRef": {"name": "main"}, "viewerPermission": "WRITE"}`
		fmt.Fprintf(w, `{"data": {"repository": %s, "repo_000": %[1]s}}`, repo)
	}
}

func TestLandingOpensAPullRequestWithGh(t *testing.T) {
	need.Programs(t, "gh", "git")
	r, github := rig.New(t), new(mockGitHub)
	socket := filepath.Join(r.Dir, "github.sock")
	listener, err := net.Listen("unix", socket)
	rig.Check(t, err)
	defer listener.Close()
	go http.Serve(listener, github) //nolint:errcheck // it ends with the listener
	r.Write(".config/gh/config.yml", "http_unix_socket: "+socket+"\n")
	r.Sh(`git init -q --bare remote; git init -q -b release shop; cd shop; git commit -q --allow-empty -m start
		git remote add origin https://github.com/acme/shop.git; git config url.$HOME/remote.pushInsteadOf https://github.com/acme/shop.git
		git push -qu origin release`)
	shop := *r
	shop.Dir += "/shop"
	shop.Run("new", "--run", "cat", "--name", "logo", "--", "--web $(id) logo")
	shop.Fails(1, "logo has changed nothing", "land", "logo", "--pr")

	r.Sh("cd shop.worktrees/logo; echo 1 >a; git add a; git commit -qm 'Draw it'; echo 2 >b")
	shop.Fails(1, "(?s)gh opened no pull request.*gh auth login", "land", "logo", "--pr")
	shop.Env = append(shop.Env, "GH_TOKEN="+dummyKey)
	got := []string{shop.Run("land", "logo", "--pr")}
	r.Sh("echo 3 >shop.worktrees/logo/c")
	got = append(got, shop.Run("land", "logo", "--pr"), r.Sh("git -C remote ls-tree --name-only rt/logo; git -C shop.worktrees/logo status --short"))
	if diff := cmp.Diff([]string{
		"pushed rt/logo to origin\nopened https://github.com/acme/shop/pull/1",
		"pushed rt/logo to origin\nupdated https://github.com/acme/shop/pull/1",
		"a\nb\nc",
	}, got); diff != "" {
		t.Error(diff)
	}
	github.mu.Lock()
	defer github.mu.Unlock()
	if diff := cmp.Diff([]pullRequest{{"--web $(id) logo", "- Draw it\n- --web $(id) logo", "release", "rt/logo"}}, github.opened); diff != "" {
		t.Error(diff)
	}
}
