package agent

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/delivery"
	"ragtime/term"
	"ragtime/term/proc"
)

// kept is a live session as it is this moment, for the next server. It changes with every hook and means nothing
// after a reboot, so it is a file beside the trace, which is never synced, and not a row in the database.
type kept struct {
	Session stored
	Source  proc.Process
	Run     json.RawMessage `json:",omitempty"`
	Mail    *delivery.Saved `json:",omitempty"`
}

// keptFields is all that is known of a run and that no look at its screen would tell again.
// A later version reads it, so a name keeps its meaning.
func (a *run) keptFields() map[string]any {
	return map[string]any{
		"pid": &a.pid, "headless": &a.headless, "argv": &a.argv, "prompted": &a.prompted, "wrapper": &a.wrapper,
		"continued": &a.continued, "opening": &a.opening, "mark": &a.mark, "idleAnnounced": &a.idleAnnounced,
		"worked": &a.worked, "workedOn": &a.workedOn, "said": &a.said, "readsAnswer": &a.readsAnswer,
		"round": &a.asking.round, "roundSince": &a.asking.roundSince, "asking.tool": &a.asking.tool, "subject": &a.asking.subject,

		"report": &a.report, "activity": &a.activity, "sawPrompt": &a.sawPrompt, "drafted": &a.drafted, "submitted": &a.submitted,
		"hooked": &a.hooked, "told": &a.told, "tool": &a.tool, "turnOver": &a.turnOver, "background": &a.background,
		"leadsTeam": &a.leadsTeam, "turnDue": &a.turnDue, "turns": &a.turns,
		"subagents": &a.subagents, "delegated": &a.delegated, "awaitsUntil": &a.awaitsUntil, "owed": &a.owed,
		"limit": &a.limit, "limitSince": &a.limitSince, "limitTurn": &a.limitTurn, "limitWait": &a.limitWait,
	}
}

func (r *Registry) keptFile(s *session) string { return filepath.Join(r.dirOf(s), "live.json") }

// keep writes a session's file if that would change it.
func (r *Registry) keep(s *session) {
	if r.closed || s.awaited != nil {
		return
	}
	if !s.Live() {
		s.keptAs = nil
		_ = os.Remove(r.keptFile(s)) // one that stays names a process that has gone
		return
	}
	data, err := s.marshalKept()
	if err == nil && !bytes.Equal(data, s.keptAs) {
		s.keptAs, err = data, overwrite(r.keptFile(s), data)
	}
	if err != nil && !s.keepFails {
		r.options.Log.Warn("a session's state may not outlive a restart", "session", s.Name, "error", err)
	}
	s.keepFails = err != nil
}

func (s *session) marshalKept() (_ []byte, err error) {
	state := kept{Session: s.stored, Source: s.source}
	if a := s.run; a != nil {
		fields := a.keptFields()
		fields["idleAnnounced"] = a.idleAnnounced && s.unheard == 0 // or the next server tells the rules
		if state.Run, err = json.Marshal(fields); err != nil {
			return nil, err
		}
		state.Mail = a.mail.Save()
	}
	return json.Marshal(state)
}

// overwrite needs no new room on a full disk. What is left of a longer value follows this one, and is never read.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(data)
	return err
}

// readKept gives nil unless the file is about this process.
func (r *Registry) readKept(s *session, pid int) (state *kept) {
	data, _ := os.ReadFile(r.keptFile(s))
	if json.NewDecoder(bytes.NewReader(data)).Decode(&state) != nil || state == nil || state.Session.PID != pid {
		return nil
	}
	return state
}

// awaitAdoption reports whether a session's pane has outlived the last server. If so, paneAdopted follows.
func (r *Registry) awaitAdoption(s *session) bool {
	pane := r.options.Mux.Pane(s.ShellID)
	if pane == nil || pane.Info().PID == 0 {
		return false
	}
	pid := pane.Info().PID
	if s.awaited = r.readKept(s, pid); s.awaited != nil {
		s.takeUp(s.awaited)
	} else if s.PID == pid {
		s.awaited = new(kept)
	} else {
		return false
	}
	r.byPID[pid] = s
	return true
}

// takeUp leaves out what the database knows better, or gives again.
func (s *session) takeUp(state *kept) {
	now := state.Session
	now.Order, now.Replaced, now.Task, now.Unread, now.Held = s.Order, s.Replaced, "", 0, ""
	s.stored = now
}

// paneAdopted goes on with a session as it was. Its mail is in its box again by now.
func (r *Registry) paneAdopted(pane *mux.Pane) {
	info := pane.Info()
	var report term.Status
	pane.Read(func(e term.Emulator) { report = e.Status() })
	known := false
	r.update(func() {
		s := r.byID[info.ID]
		if known = s != nil && s.Started.Equal(info.Started) && !s.Live(); known { // its exit is stored, and the pane's was not
			r.sessionFor(pane, info)
			return
		}
		if known = s != nil && s.awaited != nil; !known {
			return
		}
		state := s.awaited
		s.awaited, s.source = nil, state.Source
		r.sessionFor(pane, info)
		if kind, err := r.Harnesses().ByName(s.Agent); err == nil && (state.Run != nil || !info.Shell) {
			// The command is copied, since goOn writes into it.
			r.goOn(s, r.newRun(s, kind, slices.Clone(info.Command), info.PID), state)
			if s.run.report.State != "" { // or it may be that of an earlier agent in this pane
				s.run.report = report
			}
		} else { // its next hook, if it has an agent, makes that known
			s.Agent = ""
			r.enter(s, Shell, "")
		}
		r.save(s)
		r.mailChanged(s)
	})
	if !known { // the last server died as it started the pane
		r.paneStarted(pane)
	}
}

// goOn follows a run from where the last server left it.
func (r *Registry) goOn(s *session, a *run, state *kept) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(state.Run, &values) // with none, it starts as a new one does
	for name, field := range a.keptFields() {
		if value, has := values[name]; has && json.Unmarshal(value, field) != nil {
			r.options.Log.Warn("a part of an agent's state was lost", "session", s.Name, "part", name)
		}
	}
	r.watchRun(s, a)
	a.mail.Resume(state.Mail)
	r.callHuman(s, attention.NoHooks, s.NoHooks)
	r.callToDialog(s)
}
