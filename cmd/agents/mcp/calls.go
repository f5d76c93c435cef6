package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// openCall is a request that has yet to be answered. The SDK knows it by an id of this server's own, since it rounds a large number.
type openCall struct {
	id        json.RawMessage // the client's
	cancelled bool
	reply     *reply
}

// reply gathers the answers to one line, which is a request or a batch of them.
type reply struct {
	batch   bool
	open    int
	answers [][]byte
}

// admit turns a request into a message for the SDK, or answers it and returns nil. It needs the lock.
func (l *lines) admit(data []byte, to *reply) jsonrpc.Message {
	var given struct{ ID json.RawMessage }
	_ = json.Unmarshal(data, &given) // what is no object has no id
	message, err := jsonrpc.DecodeMessage(data)
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case err != nil || !isRequest: // this server asks nothing, so no response is due
		to.answers = append(to.answers, refusal(usableID(given.ID), jsonrpc.CodeInvalidRequest, `a request is one object, with "jsonrpc": "2.0" and a "method"`))
		return nil
	case request.Method == "notifications/cancelled":
		return l.cancel(request)
	case request.IsCall() && request.Method != "subscriptions/listen": // which lasts as long as the session
		l.calls++
		request.ID, _ = jsonrpc.MakeID(fmt.Sprint("ragtime-", l.calls)) // any string is an id
		l.pending[request.ID] = &openCall{id: given.ID, reply: to}
		to.open++
	}
	return request
}

// cancel marks the call that a notification names, which then gets no answer.
func (l *lines) cancel(request *jsonrpc.Request) jsonrpc.Message {
	var params struct{ RequestID json.RawMessage }
	_ = json.Unmarshal(request.Params, &params) // it then names no call
	for id, call := range l.pending {
		if bytes.Equal(call.id, params.RequestID) {
			call.cancelled, request.Params = true, fmt.Appendf(nil, `{"requestId":%q}`, id.Raw())
		}
	}
	return request
}

// answer puts the client's id back in the SDK's response to a call. It needs the lock.
func (l *lines) answer(call *openCall, response []byte) error {
	var members map[string]json.RawMessage
	err := json.Unmarshal(response, &members)
	if err == nil && !call.cancelled {
		members["id"] = call.id
		response, err = json.Marshal(members)
		call.reply.answers = append(call.reply.answers, response)
	}
	if call.reply.open--; err != nil {
		return err
	}
	return l.send(call.reply)
}

// send writes a reply once it is whole, unless there is nothing in it. It needs the lock.
func (l *lines) send(r *reply) error {
	if r.open > 0 || len(r.answers) == 0 {
		return nil
	}
	line := bytes.Join(r.answers, []byte(","))
	if r.batch {
		line = slices.Concat([]byte("["), line, []byte("]"))
	}
	_, err := l.out.Write(append(line, '\n'))
	return err
}

// refusal is written here, since the SDK leaves out an id that is null.
func refusal(id json.RawMessage, code int, why string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, why)
}

// usableID is null for what is no string and no number.
func usableID(id json.RawMessage) json.RawMessage {
	if len(id) > 0 && bytes.ContainsAny(id[:1], `"-0123456789`) {
		return id
	}
	return json.RawMessage("null")
}
