package app

import (
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"ragtime/score"
)

// Send writes a message to the inbox of the human, or of the session with this name or id,
// as any writer of the tree would.
// It returns the file's name, which sorts in the order of sending.
func (a *App) Send(from score.Actor, to, text string, now bool) (name string, err error) {
	if session, ok := a.Agents.Get(to); ok {
		to = session.Label()
	}
	body, err := json.Marshal(struct {
		Text string `json:"text"`
		Now  bool   `json:"now,omitempty"`
	}{text, now})
	if err != nil {
		return "", err
	}
	for range 10 {
		name = strconv.FormatInt(time.Now().UnixMicro(), 36) + ".json"
		if err = a.Score.CreateFile(from, "messages/"+to+"/inbox/"+name, body); !errors.Is(err, score.Exists) {
			break
		}
	}
	return name, err
}
