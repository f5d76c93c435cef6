package tmux

// verbs is every command that is translated. It is a function so that no other rt command pays for it at start-up.
func verbs() []verb {
	const spawning = "dPc:e:F:"
	return []verb{
		{"new-session", "new", spawning + "As:n:x:y:", unlimited, newSession, ""},
		{"has-session", "has", "t:", 0, onSession(func(*run, place) error { return nil }), ""},
		{"rename-session", "rename", "t:", 1, onSession(renameSession), ""},
		{"kill-session", "", "t:", 0, onSession(killSession), ""},
		{"start-server", "start", "", 0, func(*run) error { return nil }, ""}, // rt has started it
		{"kill-server", "", "", 0, killServer, ""},
		{"attach-session", "attach", "t:", 0, onPane(attach), ""},
		{"switch-client", "switchc", "t:", 0, onPane(attach), ""},
		{"list-sessions", "ls", "F:f:", 0, listSessions, ""},

		{"new-window", "neww", spawning + "n:t:", unlimited, newWindow, "window new"},
		{"kill-window", "killw", "t:", 0, onWindow(does("window", "close")), ""},
		{"rename-window", "renamew", "t:", 1, onWindow(renameWindow), ""},
		{"select-window", "selectw", "lnpt:", 0, onWindow(selectWindow), ""},
		{"next-window", "next", "", 0, nil, "window select next"},
		{"previous-window", "prev", "", 0, nil, "window select previous"},
		{"last-window", "last", "", 0, nil, "window select last"},
		{"move-window", "movew", "ds:t:", 0, moveWindow, ""},
		{"swap-window", "swapw", "ds:t:", 0, onWindow(swapWindow), ""},
		{"rotate-window", "rotatew", "DUt:", 0, onWindow(rotateWindow), "window rotate"},
		{"select-layout", "selectl", "nt:", 1, onPane(selectLayout), ""},
		{"next-layout", "nextl", "t:", 0, onWindow(does("window", "layout")), "window layout"},
		{"list-windows", "lsw", "aF:f:t:", 0, listWindows, ""},

		{"split-window", "splitw", spawning + "bfhvl:p:t:", unlimited, onPane(splitWindow), "pane split down"},
		{"respawn-pane", "respawnp", "kc:e:t:", unlimited, onPane(respawnPane), ""},
		{"kill-pane", "killp", "at:", 0, onPane(killPane), ""},
		{"select-pane", "selectp", "DLRUlT:t:", 0, onPane(selectPane), ""},
		{"last-pane", "lastp", "t:", 0, onWindow(does("pane", "focus", "last")), "pane focus last"},
		{"resize-pane", "resizep", "DLRUZx:y:t:", 1, onPane(resizePane), ""},
		{"swap-pane", "swapp", "dDUs:t:", 0, onPane(swapPane), ""},
		{"break-pane", "breakp", "dPF:n:s:", 0, breakPane, "pane break"},
		{"join-pane", "joinp", "bdfhvl:p:s:t:", 0, onPane(joinPane), ""},
		{"clear-history", "clearhist", "t:", 0, onPane(does("pane", "clear-history")), "pane clear-history"},
		{"send-keys", "send", "HlN:t:", unlimited, onPane(sendKeys), ""},
		{"capture-pane", "capturep", "eJpqb:E:S:t:", 0, onPane(capturePane), ""},
		{"list-panes", "lsp", "asF:f:t:", 0, listPanes, ""},

		{"set-buffer", "setb", "b:", 1, setBuffer, ""},
		{"load-buffer", "loadb", "b:", 1, loadBuffer, ""},
		{"show-buffer", "showb", "b:", 0, showBuffer, ""},
		{"save-buffer", "saveb", "b:", 1, saveBuffer, ""},
		{"delete-buffer", "deleteb", "b:", 0, deleteBuffer, ""},
		{"paste-buffer", "pasteb", "dpb:t:", 0, onPane(pasteBuffer), "paste"},
		{"wait-for", "wait", "S", 1, waitFor, ""},

		{"display-message", "display", "pF:t:", 1, displayMessage, ""},
		{"display-popup", "popup", "Ed:e:h:T:w:", unlimited, onPane(displayPopup), "popup"},
		{"display-panes", "displayp", "", 0, nil, "pane numbers"},
		{"choose-tree", "", "swZ", 0, nil, "window choose"},
		{"choose-session", "", "", 0, nil, "window choose"},
		{"choose-window", "", "", 0, nil, "window choose"},
		{"copy-mode", "", "u", 0, copyMode, "copy-mode"},
		{"send-prefix", "", "", 0, nil, "send-prefix"},
		{"detach-client", "detach", "", 0, detach, "detach"},
		{"refresh-client", "refresh", "", 0, nil, "redraw"},
		{"list-keys", "lsk", "N", 0, nil, "help"},
		{"command-prompt", "", "I:p:", 1, onPane(commandPrompt), "palette"},
		{"confirm-before", "confirm", "p:", 1, onPane(confirmBefore), ""},

		{"show-options", "show", "Agpqsvwt:", 1, showOption, ""},
		{"show-window-options", "showw", "gvt:", 1, showOption, ""},
		{"set-option", "set", "gpqswt:", 2, onPane(setOption), ""},
		{"set-window-option", "setw", "gqt:", 2, onPane(setOption), ""},
		{"list-commands", "lscm", "", 0, listCommands, ""},
	}
}

func listCommands(r *run) error {
	for _, v := range verbs() {
		line := v.name
		if v.short != "" {
			line += " (" + v.short + ")"
		}
		for i, letter := range v.flags {
			if i+1 < len(v.flags) && v.flags[i+1] == ':' {
				line += " [-" + string(letter) + " value]"
			} else if letter != ':' {
				line += " [-" + string(letter) + "]"
			}
		}
		r.call.Printf("%s\n", line)
	}
	return nil
}
