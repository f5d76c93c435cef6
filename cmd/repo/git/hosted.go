package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
)

// HostedURLs is RemoteURLs for finding a remote on its forge. Where insteadOf leads to a mirror on this
// machine, it gives the URL as it was written.
func (r Repo) HostedURLs(ctx context.Context, remote string) (fetch, push string, err error) {
	if fetch, push, err = r.RemoteURLs(ctx, remote); err != nil {
		return "", "", err
	}
	written := func(url string, keys ...string) string {
		if !filepath.IsAbs(strings.TrimPrefix(url, "file://")) {
			return url
		}
		for _, key := range keys {
			value, unread := r.run(ctx, "config", "--default=", "--get", "remote."+remote+"."+key)
			if err = cmp.Or(err, unread); value != "" {
				return value
			}
		}
		return url
	}
	fetch, push = written(fetch, "url"), written(push, "pushurl", "url")
	return fetch, push, err
}
