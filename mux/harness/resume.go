package harness

import (
	"slices"
	"strings"
)

// CutEnv splits `env NAME=VALUE…` from the command that it runs.
func CutEnv(argv []string) (prefix, command []string) {
	if len(argv) == 0 || argv[0] != "env" {
		return nil, argv
	}
	n := 1
	for n < len(argv) && strings.Index(argv[n], "=") > 0 && !strings.HasPrefix(argv[n], "-") {
		n++
	}
	return argv[:n:n], argv[n:]
}

// WithProfile puts the variables that choose the CLI's settings before its command, so that a resume has them.
func (h *Harness) WithProfile(argv []string, getenv func(string) string) []string {
	var profile []string
	for _, name := range append([]string{DirVariable}, h.Profile...) {
		if value := getenv(name); value != "" {
			profile = append(profile, name+"="+value)
		}
	}
	if profile == nil {
		return argv
	}
	return slices.Concat([]string{"env"}, profile, argv)
}

// Headless reports whether the command answers once and exits, with no prompt.
func (h *Harness) Headless(argv []string) bool {
	_, argv = CutEnv(argv)
	return len(argv) > 0 && h.Flags.mode(argv[1:]) == headless
}

// Resume returns the command that goes on with a conversation that argv
// started: the same flags, without the first prompt. It is nil if there is none.
func (h *Harness) Resume(argv []string, conversation string) []string {
	prefix, command := CutEnv(argv)
	if len(h.ResumeArgs) == 0 || len(command) == 0 || h.Headless(command) {
		return nil
	}
	kept := h.Flags.parse(command[1:]).without(h.Flags.Once...).without(h.Flags.Worktree...)
	if h.Flags.Words != wordsKept {
		kept = kept.without("")
	}
	var again []string
	if conversation != "" && !strings.HasPrefix(conversation, "-") {
		again = values{"id": conversation}.fillEach(h.ResumeArgs)
	}
	if !strings.HasPrefix(h.ResumeArgs[0], "-") { // a subcommand
		return slices.Concat(prefix, command[:1], again, kept.with())
	}
	return slices.Concat(prefix, command[:1], kept.with(again...))
}

// Resumes returns the conversation that a command goes on with, if it names one as Resume does.
func (h *Harness) Resumes(argv []string) string {
	before, _, _ := strings.Cut(strings.Join(h.ResumeArgs, "\n"), "{{id}}")
	_, rest, found := strings.Cut(strings.Join(argv, "\n"), "\n"+before)
	if id, _, _ := strings.Cut(rest, "\n"); found && before != "" && !strings.HasPrefix(id, "-") {
		return id
	}
	return ""
}

// ResumeVariable holds a CLI's name, a colon and a conversation. It reaches rt launch through
// a script, an alias or a function of the user's, which may take no flag that resumes.
const ResumeVariable = "RAGTIME_RESUME"

// ResumeThrough is Resume for a wrapper that starts the CLI, as a line for a shell or for env.
func (h *Harness) ResumeThrough(wrapper []string, conversation string) []string {
	if len(wrapper) > 2 && wrapper[0] == "env" && strings.HasPrefix(wrapper[1], ResumeVariable+"=") { // it was resumed before
		wrapper = wrapper[2:]
	}
	if conversation == "" {
		return wrapper
	}
	return append([]string{ResumeVariable + "=" + h.Name + ":" + conversation}, wrapper...)
}

// DirVariable holds the directory in which rt launch is to start the CLI.
const DirVariable = "RAGTIME_RESUME_DIR"

// InOwnWorktree has a command that made a worktree of the CLI's own, at dir, start there when it is resumed.
func (h *Harness) InOwnWorktree(argv []string, dir string) []string {
	prefix, command := CutEnv(argv)
	if dir == "" || len(command) == 0 || h.Flags.parse(command[1:]).values(h.Flags.Worktree...) == nil {
		return argv
	}
	return slices.Concat([]string{"env", DirVariable + "=" + dir}, prefix[min(1, len(prefix)):], command)
}

// WithoutPrompt takes the conversation's first prompt out of the command that
// started it. After a switch that is not known, it would pass for that flag's value.
func (h *Harness) WithoutPrompt(argv []string, prompt string) []string {
	prefix, command := CutEnv(argv)
	if len(command) == 0 {
		return argv
	}
	parsed := h.Flags.parse(command[1:])
	for i, a := range parsed {
		if a.flag != "" && len(a.words) == 2 && !h.Flags.knows(a.flag) && strings.TrimSpace(a.value) == strings.TrimSpace(prompt) {
			parsed[i].words = a.words[:1]
		}
	}
	return slices.Concat(prefix, command[:1], parsed.with())
}
