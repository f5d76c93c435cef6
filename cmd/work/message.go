package work

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

const (
	taskTrailer    = "Ragtime-Task:"
	longestSubject = 72
	longestNotes   = 4000
	longestWords   = 32 << 10 // they are kept in the task's record
)

// Message is that of the commit that a task lands as.
func Message(t task.Task) string {
	subject, rest := splitSubject(fullSubject(t))
	prose, trailers := splitTrailers(authorsWords(t))
	parts := []string{subject, rest, strings.TrimSpace(cut(t.Notes, longestNotes)), prose, strings.Join(append(trailers, taskTrailer+" "+t.ID), "\n")}
	return term.SafeText(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
}

// authorsWords are what the commits of a task's author add to its subject.
func authorsWords(t task.Task) string {
	l := cmp.Or(t.Landing, &task.Landing{})
	if l.Subject != "" && l.Subject != fullSubject(t) {
		return strings.TrimSpace(l.Subject + "\n\n" + l.Words)
	}
	return l.Words
}

// FollowUp is the message of a commit that adds to a task's pull request. It has the words of the commits that
// were made for it. If there are none it has the subject given, or else one made of the task's title.
func FollowUp(t task.Task, subject string, commits []git.Logged) string {
	l := task.Landing{Again: true}
	l.Subject, l.Words = wordsOf(worded(commits))
	l.Subject = cmp.Or(l.Subject, subject)
	return Message(task.Task{ID: t.ID, Title: t.Title, Landing: &l})
}

// Subject is the first line of Message.
func Subject(t task.Task) string {
	subject, _ := splitSubject(fullSubject(t))
	return subject
}

func fullSubject(t task.Task) string {
	l := cmp.Or(t.Landing, &task.Landing{})
	title := cmp.Or(strings.TrimSpace(t.Title), l.Subject, t.ID)
	if l.Again { // its title is on the target already
		title = cmp.Or(l.Subject, "Follow up: "+title)
	}
	return cmp.Or(l.Title, title)
}

// splitSubject shortens a text to a subject. If it had to, rest is the whole text.
func splitSubject(text string) (subject, rest string) {
	subject = strings.Join(strings.Fields(term.SafeLine(text)), " ")
	letters := []rune(subject)
	if len(letters) <= longestSubject {
		return subject, ""
	}
	short := string(letters[:longestSubject-1])
	if space := strings.LastIndexByte(short, ' '); space > longestSubject/2 {
		short = short[:space]
	}
	return short + "…", cut(subject, longestNotes)
}

func cut(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// splitTrailers parts a message's last paragraph from the rest, if it is all trailers.
func splitTrailers(text string) (prose string, trailers []string) {
	text = strings.TrimSpace(text)
	at := strings.LastIndex(text, "\n\n") + 1
	trailer := regexp.MustCompile(`\A[\w-]+: \S.*(\n[ \t].*)*(\n|\z)`)
	for last := strings.TrimSpace(text[at:]); last != ""; {
		found := trailer.FindString(last)
		if found == "" {
			return text, nil
		}
		trailers, last = append(trailers, strings.TrimSpace(found)), last[len(found):]
	}
	return strings.TrimSpace(text[:at]), trailers
}

// wordsOf gathers an author's commits, oldest first: the first subject, and then all else that they say, with the trailers last.
func wordsOf(commits []git.Logged) (subject, words string) {
	var parts, trailers []string
	for i, c := range commits {
		prose, own := splitTrailers(c.Body)
		if i == 0 {
			subject = cut(c.Subject, longestNotes)
		} else {
			parts = append(parts, c.Subject)
		}
		if prose != "" {
			parts = append(parts, prose)
		}
		for _, trailer := range own {
			if !slices.Contains(trailers, trailer) && !strings.HasPrefix(trailer, taskTrailer) {
				trailers = append(trailers, trailer)
			}
		}
	}
	return subject, strings.TrimSpace(cut(strings.Join(parts, "\n\n"), longestWords) + "\n\n" + cut(strings.Join(trailers, "\n"), longestNotes))
}
