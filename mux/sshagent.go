package mux

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A running process cannot be given a new SSH_AUTH_SOCK, and a forwarded agent ends with its login.
// So a pane's variable names a link of its own, which is pointed at the agent of the terminal in use.
// A pane that was started with no agent never gets one.

const sshAgentLink = "ssh-agent"

// sshAgent is the socket of the terminal that was last used.
type sshAgent struct {
	mu     sync.Mutex
	socket string
}

// UseSSHAgent gives a terminal's agent to the panes that had the last terminal's, or have a dead one.
// It is cheap enough to call for each key.
func (m *Mux) UseSSHAgent(socket string) {
	agent := &m.sshAgent
	agent.mu.Lock()
	defer agent.mu.Unlock()
	if socket == agent.socket || !isSocket(socket) || m.isSSHAgentLink(socket) {
		return
	}
	for _, p := range m.Panes() {
		link := filepath.Join(p.dir(), sshAgentLink)
		if target, err := os.Readlink(link); err == nil && (target == agent.socket || !isSocket(target)) {
			_ = relink(link, socket) // the pane is no worse off
		}
	}
	agent.socket = socket
}

// linkSSHAgent replaces the inherited SSH_AUTH_SOCK by the pane's link, or drops it if no agent is alive.
func (p *Pane) linkSSHAgent(env map[string]string) {
	const variable, longestSocketPath = "SSH_AUTH_SOCK", 103
	agent, socket := &p.mux.sshAgent, env[variable]
	if socket == "" {
		return
	}
	agent.mu.Lock()
	defer agent.mu.Unlock()
	if p.mux.isSSHAgentLink(socket) { // which goes when its own pane is forgotten
		socket, _ = os.Readlink(socket)
	}
	if !isSocket(socket) {
		socket = agent.socket
	}
	switch link := filepath.Join(p.dir(), sshAgentLink); {
	case !isSocket(socket):
		delete(env, variable)
	case len(link) <= longestSocketPath && relink(link, socket) == nil:
		env[variable] = link
	default:
		env[variable] = socket
	}
}

func (m *Mux) isSSHAgentLink(path string) bool {
	return strings.HasPrefix(path, m.options.LogDir+"/") && filepath.Base(path) == sshAgentLink
}

func isSocket(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

func relink(link, target string) error {
	_ = os.Remove(link) // if it stays, Symlink says so
	return os.Symlink(target, link)
}
