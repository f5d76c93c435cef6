package mux

import "encoding/json"

// backlogNote is where the keeper holds, from one server to the next, the input that programs have not
// yet taken, by pid. It may have passwords, and so must not reach the disk.
const backlogNote = "backlog"

func (m *Mux) leaveBacklog() {
	backlog := map[int][]byte{}
	for _, p := range m.Panes() {
		if process := p.running(); process != nil && process.Backlog() > 0 {
			backlog[process.PID()] = process.TakeBacklog()
		}
	}
	if note, err := json.Marshal(backlog); err == nil && len(backlog) > 0 {
		m.options.Keeper.Remember(backlogNote, note)
	}
}

func (m *Mux) sendBacklog() {
	var backlog map[int][]byte
	if m.options.Keeper == nil || json.Unmarshal(m.options.Keeper.Recall(backlogNote), &backlog) != nil {
		return
	}
	m.options.Keeper.Remember(backlogNote, nil) // first, so that no crash sends it twice
	for _, p := range m.Panes() {
		if process := p.running(); process != nil {
			_ = process.Write(backlog[process.PID()]) // it fails only if the process has just ended
		}
	}
}
