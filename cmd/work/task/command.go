package task

import "ragtime/score"

// Ragtime is the actor of the commands that no session, and no `rt rules call`, may give.
var Ragtime = score.Actor{Name: "ragtime"}

// Command is the event that puts a command to the rules, for the project at root.
func Command(actor score.Actor, root, name string, args score.Object) score.Event {
	e := score.Event{Type: score.EventCommand, Actor: actor, Project: root, Extra: score.Object{"command": name, "args": map[string]any(args)}}
	if actor.Name != score.Human {
		e.SessionID = actor.Name
	}
	return e
}
