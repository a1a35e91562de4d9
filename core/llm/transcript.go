package llm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// wireMessage is a message as providers take it. Raw fields keep empty apart from absent.
type wireMessage struct {
	Role      Role            `json:"role"`
	Content   any             `json:"content"`
	Calls     []wireCall      `json:"tool_calls,omitempty"`
	CallID    string          `json:"tool_call_id,omitempty"`
	Reasoning json.RawMessage `json:"reasoning_content,omitempty"`
	Details   json.RawMessage `json:"reasoning_details,omitempty"`
	Encrypted json.RawMessage `json:"encrypted_content,omitempty"`

	text     string
	pictures []Picture
}

type wireCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

const (
	noResult        = `{"error":"no result"}`
	borrowedCall    = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
	picturePlace    = "[image]"
	beforeFirstLine = "…"
)

// transcript lays the messages out as the strictest provider demands: one
// system message, then a user's, roles alternating, each call followed by its result.
type transcript []wireMessage

func (x *exchange) transcript(q quirks) transcript {
	messages := x.req.Messages
	out := make(transcript, 0, len(messages)+2)
	system := x.req.System
	if x.req.Schema != nil { // a provider may ignore response_format, and json_object carries no schema
		system = strings.TrimSpace(system + "\n\n" + schemaPrompt(x.req.Schema))
	}
	out.add(wireMessage{Role: "system", text: system})
	for i := range messages {
		m := &messages[i]
		text := m.Text
		if !q.has(noTools | skipTools) {
			text = m.withSpare()
		}
		switch {
		case m.Role == Assistant:
			end := i + 1
			for end < len(messages) && messages[end].Role == ToolResult {
				end++
			}
			out.addAssistant(m, messages[i+1:end], x.id, q)
		case m.Role == ToolResult: // added with its call
		case len(m.Pictures) == 0:
			out.add(wireMessage{Role: User, text: text})
		case x.sees && !q.has(skipPictures):
			out.add(wireMessage{Role: User, text: cmp.Or(text, picturePlace), pictures: m.Pictures})
		default:
			out.add(wireMessage{Role: User, text: cmp.Or(text, picturePlace)})
		}
	}
	for i := range out {
		out[i].setContent()
	}
	return out
}

func (t *transcript) add(m wireMessage) {
	if len(m.Calls) == 0 && strings.TrimSpace(m.text) == "" {
		return
	}
	last := len(*t) - 1
	switch {
	case m.Role == Assistant && (last < 0 || (*t)[last].Role == "system"):
		*t = append(*t, wireMessage{Role: User, text: beforeFirstLine})
	case last >= 0 && m.Role != ToolResult && (*t)[last].Role == m.Role:
		m.text = (*t)[last].text + "\n\n" + m.text
		m.pictures = slices.Concat((*t)[last].pictures, m.pictures)
		*t = (*t)[:last]
	}
	*t = append(*t, m)
}

func (t *transcript) addAssistant(m *Message, results []Message, model string, q quirks) {
	if q.has(noTools | skipTools) { // calls cannot be replayed without tools, so their results become talk
		t.add(wireMessage{Role: Assistant, text: m.Text})
		for _, call := range m.Calls {
			t.add(wireMessage{Role: User, text: call.Name + call.Arguments + " → " + resultOf(call, results, q)})
		}
		return
	}
	w := wireMessage{Role: Assistant, text: m.Text}
	own := m.Echo != nil && m.Echo.Model == model
	if own {
		w.echo(m.Echo.Fields, q)
	}
	if w.Reasoning == nil && q.has(addReasoning) {
		w.Reasoning = json.RawMessage(`""`)
	}
	for i, call := range m.Calls {
		c := wireCall{ID: call.ID, Type: "function"}
		c.Function.Name, c.Function.Arguments = call.onWire()
		switch {
		case q.has(noSignature):
		case own && call.Extra != nil:
			c.Extra = call.Extra
		case i == 0 && q.has(addSignature):
			c.Extra = json.RawMessage(borrowedCall)
		}
		w.Calls = append(w.Calls, c)
	}
	t.add(w)
	for _, call := range m.Calls {
		t.add(wireMessage{Role: ToolResult, CallID: call.ID, text: resultOf(call, results, q)})
	}
}

func (w *wireMessage) echo(fields map[string]json.RawMessage, q quirks) {
	if !q.has(noReasoning) {
		w.Reasoning = fields["reasoning_content"]
	}
	if !q.has(noDetails) {
		w.Details = fields["reasoning_details"]
	}
	if !q.has(noEncrypted) {
		w.Encrypted = fields["encrypted_content"]
	}
	var thought string
	if raw := fields["thought"]; raw != nil && json.Unmarshal(raw, &thought) == nil {
		w.text = thought + w.text
	}
}

func resultOf(call Call, results []Message, q quirks) string {
	i := slices.IndexFunc(results, func(m Message) bool { return m.CallID == call.ID })
	if i < 0 {
		return noResult
	}
	text := results[i].Text
	if strings.TrimSpace(text) == "" || q.has(objectResults) && !isObject(text) {
		return string(canonical(object{"result": text}))
	}
	return text
}

func (w *wireMessage) setContent() {
	if !utf8.ValidString(w.text) {
		w.text = string([]rune(w.text)) // as it will read once stored
	}
	if w.Content = &w.text; len(w.pictures) == 0 {
		return
	}
	parts := []object{{"type": "text", "text": w.text}}
	for _, p := range w.pictures {
		parts = append(parts, object{"type": "image_url",
			"image_url": object{"url": "data:" + p.Type + ";base64," + base64.StdEncoding.EncodeToString(p.Data)}})
	}
	w.Content = parts
}

// canonical encodes a value that came from JSON, in the form that storing it leaves unchanged.
func canonical(value any) json.RawMessage {
	raw, _ := json.Marshal(value)
	return raw
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}
