package github

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// address is where a repository is.
type address struct{ host, owner, name string }

func (a address) String() string       { return a.owner + "/" + a.name }
func (a address) variables() variables { return variables{"owner": a.owner, "name": a.name} }

// otherForges is a hint, for a host that may be no GitHub at all.
func (a address) otherForges() string {
	if a.host == "github.com" {
		return ""
	}
	return fmt.Sprintf(". If %s is not GitHub, use `via: push`", a.host)
}

var (
	scpLike  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/:]+):([^/].*|/[^/].*)$`) })
	repoPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/*(\w[\w.-]*)/([\w.-]+?)(?:\.git)?/*$`) })
	hostName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]*$`) })
	sshHost  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^hostname (\w[\w.-]*)$`) })
)

// parseAddress reads a git URL. Over ssh, the host may be an alias.
func parseAddress(remote string) (a address, overSSH bool, err error) {
	written := remote
	if parts := scpLike().FindStringSubmatch(remote); parts != nil {
		remote = "ssh://" + parts[1] + "/" + parts[2]
	}
	u, err := url.Parse(remote)
	if err != nil {
		return a, false, lasting("the remote's URL cannot be read") // and may hold a password
	}
	path := repoPath().FindStringSubmatch(u.Path)
	if path == nil || !hostName().MatchString(u.Hostname()) {
		if u.User != nil {
			u.User = nil
			written = u.String()
		}
		return a, false, lasting(fmt.Sprintf("%s is no repository on GitHub, so it can have no pull request: use `via: push`", written))
	}
	return address{strings.ToLower(u.Hostname()), path[1], path[2]}, strings.Contains(u.Scheme, "ssh"), nil
}

// addressOf asks ssh what an alias stands for, as gh does.
func addressOf(ctx context.Context, remote string, env []string) (address, error) {
	a, overSSH, err := parseAddress(remote)
	if overSSH && a.host != "github.com" {
		var config strings.Builder
		if said, err := run(ctx, env, nil, &config, "ssh", "-G", a.host); err != nil {
			return a, fmt.Errorf("ssh -G %s: %w: %s", a.host, err, said)
		}
		if host := sshHost().FindStringSubmatch(config.String()); host != nil {
			a.host = strings.ToLower(host[1])
		}
	}
	if strings.HasSuffix(a.host, ".github.com") { // ssh. and www.
		a.host = "github.com"
	}
	return a, err
}
