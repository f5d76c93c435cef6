package work

import (
	"fmt"

	"ragtime/cmd/work/task"
)

// withNeeds returns the tip that a task can start from, or says why there is none. A task that it needs may have gone
// by pull request, and then is done when the remote has it, which a local target may not.
func (st *step) withNeeds(id string, target Target) (tip, lacks string, err error) {
	t, _, err := task.Get(st.project.service.Score, id)
	if err != nil {
		return "", "", err
	}
	tip = target.Tip
	for _, name := range t.Needs {
		need, _, err := task.Get(st.project.service.Score, name)
		if err != nil {
			return "", "", err
		}
		if need.PR == nil || need.Landed == "" || need.Project != st.project.Root() || st.Merged(st.ctx, need.Landed, tip) {
			continue
		}
		why := ""
		if target.Remote == "" {
			stays := st.Git.FastForward(st.ctx, target.Branch, need.Landed)
			if tip, err = st.Git.Resolve(st.ctx, target.Ref); err != nil {
				return "", "", err
			} else if st.Merged(st.ctx, need.Landed, tip) {
				continue
			}
			why = fmt.Sprintf(" (%v)", stays)
		}
		return "", fmt.Sprintf("it needs %s, whose #%d was merged into %s, and %s lacks that%s. Merge %[3]s into %[4]s, and run `rt task move %[6]s pending`",
			need.ID, need.PR.Number, need.LandedOn, target.Name(), why, id), nil
	}
	return tip, "", nil
}
