package llm

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"kumquat/embed"
)

// Relay is the one listed tool through which a Message's Spare tools are called. Nothing
// outside this package sees such a call: it is unwrapped as it comes, and wrapped again in replay.
const Relay = "call_tool"

// RelayTool describes Relay. Its arguments are text, since some providers refuse an object with no properties.
var RelayTool = sync.OnceValue(func() *Tool {
	t, err := newTool(Relay, Relay, "调用〔备用工具〕里的工具", json.RawMessage(
		`{"properties":{"name":{"type":"string"},"arguments":{"type":"string","description":"JSON 对象"}},"required":["name"]}`))
	if err != nil {
		panic(err)
	}
	return t
})

// noName stands for the tool of a relayed call that names none.
const noName = "unnamed"

type relayed struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// unwrap turns a call of Relay into the call that it carries.
func (r *Request) unwrap(call *Call) {
	var inner relayed
	call.Relayed = true
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.DisallowUnknownFields() // or the tool would run without arguments that were put beside its name
	err := decoder.Decode(&inner)
	if inner.Name == "" {
		call.Name, call.Broken = noName, true
		return
	}
	call.Name, _ = r.registeredName(inner.Name)
	call.Arguments, call.Broken = normalArguments(string(inner.Arguments))
	call.Broken = call.Broken || err != nil
}

// onWire gives a call's name and arguments as the model wrote them.
func (c Call) onWire() (name, arguments string) {
	if name, arguments = wireName(c.Name), c.Arguments; arguments == "" {
		arguments = "{}"
	}
	if !c.Relayed {
		return name, arguments
	}
	return Relay, string(plainJSON(relayed{name, plainJSON(arguments)}))
}

// Brief describes a spare tool in a message, where that costs no cached prefix.
type Brief struct {
	Name string `json:"name"`
	Line string `json:"line"`
}

// DescribeSpare adds to the last message those of these tools that no message describes as they are now.
func DescribeSpare(messages []Message, tools []*Tool) {
	for _, tool := range tools {
		brief, last := Brief{tool.name, tool.brief()}, &messages[len(messages)-1]
		if !slices.ContainsFunc(messages, func(m Message) bool { return slices.Contains(m.Spare, brief) }) {
			last.Spare = append(last.Spare, brief)
		}
	}
}

// withSpare gives a user's message as a model that can call tools reads it.
func (m *Message) withSpare() string {
	if len(m.Spare) == 0 {
		return m.Text
	}
	lines := []string{m.Text, embed.Prompt("spare_tools")}
	for _, brief := range m.Spare {
		lines = append(lines, brief.Line)
	}
	return strings.Join(lines, "\n")
}

// brief puts a tool on one line, as in: get_weather 查天气 {"city":{"type":"string"}} 必填["city"].
func (t *Tool) brief() string {
	var tool struct {
		Function struct {
			Description string
			Parameters  struct{ Properties, Required json.RawMessage }
		}
	}
	_ = json.Unmarshal(t.wire, &tool) // NewTool wrote it
	f := tool.Function
	line := t.wireName + " " + strings.Join(strings.Fields(f.Description), " ") + " " + string(f.Parameters.Properties)
	if f.Parameters.Required != nil {
		line += " 必填" + string(f.Parameters.Required)
	}
	return line
}
