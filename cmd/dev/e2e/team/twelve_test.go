package team

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/twelve"
)

func TestThreeWorkersFinishTwelveTasksThoughOneIsKilled(t *testing.T) {
	for name, claim := range map[string]string{
		"by mv":        `rt fs wait ready >/dev/null; id=$(ls ready | head -1); id=${id%.json}; mv "ready/$id.json" tasks/active/ || continue`,
		"by task next": `id=$(rt task next --wait | grep '"id"' | cut -d'"' -f4)`,
	} {
		t.Run(name, func(t *testing.T) {
			withEitherRules(t, func(t *testing.T, r *rig.Rig) {
				r = repository(r, "shop")
				r.Write("worker.sh", `cd "$RAGTIME_FS"
				while :; do
					`+claim+`
					if [ "$id" = `+twelve.Fatal+` ] && mkdir "$HOME/once"; then echo "$RAGTIME_SESSION" >"$HOME/victim"; read -r _; fi
					echo "$id" >>"$HOME/ledger"
					mv "tasks/active/$id.json" tasks/done/
				done`)
				team(r, "agents: [{name: worker, count: 3, run: sh worker.sh}]")
				r.Run("up")
				twelve.Add(r)
				user := filepath.Dir(r.Dir)
				victim := strings.TrimSpace(rig.Matches(t, `worker-\d\n`, func() string { return read(user + "/victim") }))
				equal(t, "owner", tasks(r)[twelve.Fatal].Owner, victim)
				rig.Check(t, syscall.Kill(running(r)[victim].PID, syscall.SIGKILL))
				twelve.Check(r, victim)
				equal(t, "tasks worked on", len(strings.Fields(read(user+"/ledger"))), 12)
			})
		})
	}
}
