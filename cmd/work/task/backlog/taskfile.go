package backlog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/score/markdown"
)

// A task file is one of Backlog.md's: a page for one task, whose front matter has its id, title and status.

var taskFileKeys = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(id|title|status):`) })

// IsTaskFile reports whether text is that of a task file.
func IsTaskFile(text string) bool {
	return len(taskFileKeys().FindAllString(syntax().frontMatter.FindString(text), 4)) == 3
}

var finishedStatuses = []string{"done", "won't do", "wont do", "completed", "closed", "cancelled", "canceled"}

func (l *List) readTaskFile(text string) error {
	fields, _, err := markdown.Layout{Heading: "title", Text: "body"}.Parse(text)
	if err != nil {
		return l.errorf(1, "%w", err)
	}
	if fields["id"] == nil || fields["title"] == nil || oneLine(fmt.Sprint(fields["title"])) == "" {
		return l.errorf(1, "the task's id or its title is empty")
	}
	label := nameOf(oneLine(fmt.Sprint(fields["id"])))
	if slices.Contains(finishedStatuses, nameOf(oneLine(fields.Text("status")))) {
		l.Finished, l.met = 1, []string{label}
		return nil
	}
	item := &Item{Line: 1, Title: oneLine(fmt.Sprint(fields["title"])), Fields: fields, label: label, names: []string{nameOfLabel(label)}}
	if listed, ok := fields["dependencies"].([]any); ok { // the rules read any other form
		for _, id := range listed {
			item.dependsOn = append(item.dependsOn, nameOf(oneLine(fmt.Sprint(id))))
		}
		delete(fields, "dependencies")
	}
	delete(fields, "id")
	delete(fields, "status")               // the directory says how it stands from now on
	if name, ok := fields["project"]; ok { // which there is a tag, and here the team
		fields["user_project"] = name
		delete(fields, "project")
	}
	return l.add(item)
}

// Completed stands for the tasks in Backlog.md's completed/, whose files have names such as "task-7 - Cart.md".
func Completed(fileNames []string) *List {
	list := &List{}
	for _, name := range fileNames {
		if label, _, ok := strings.Cut(name, " - "); ok {
			list.met = append(list.met, nameOf(label))
		}
	}
	return list
}

func nameOfLabel(label string) string { return "task file\n" + label }

// numberOf is what stays of a label when a project changes its prefix: older files may call BACK-7.1 task-7.01.
func numberOf(label string) string {
	parts := strings.Split(label[strings.LastIndexByte(label, '-')+1:], ".")
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	return strings.Join(parts, ".")
}

// linkTaskFiles makes needs of the dependencies that are among the lists, and drops those that are finished.
func linkTaskFiles(lists []*List) {
	// Both are by label and by number. A finished task is nil.
	known, count := map[string]*Item{}, map[string]int{}
	add := func(label string, item *Item) {
		for _, name := range []string{label, "#" + numberOf(label)} {
			if name == label || !strings.HasPrefix(label, "draft-") { // drafts are numbered apart
				known[name] = item
				count[name]++
			}
		}
	}
	for _, list := range lists {
		for _, item := range list.Items {
			add(item.label, item)
		}
	}
	for _, list := range lists {
		for _, label := range list.met {
			if count[label] == 0 {
				add(label, nil)
			}
		}
	}
	for _, list := range lists {
		for _, item := range list.Items {
			item.dependsOn = slices.DeleteFunc(item.dependsOn, func(name string) bool {
				if count[name] == 0 {
					name = "#" + numberOf(name)
				}
				if count[name] == 1 && known[name] != nil {
					item.Needs = append(item.Needs, known[name])
				}
				return count[name] == 1
			})
		}
	}
}
