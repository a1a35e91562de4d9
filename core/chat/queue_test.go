package chat_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "kumquat/core/app/apptest"
	"kumquat/core/llm/llmtest"
)

// slowly holds back the answers to questions that say 慢, until release is closed.
func slowly(b *Bot) (release chan struct{}) {
	release = make(chan struct{})
	b.Set("chat.turns_per_minute", 0)
	b.Model.SetDefault(func(ctx context.Context, w http.ResponseWriter, req llmtest.Request) {
		if strings.Contains(req.Messages[len(req.Messages)-1].Text, "慢") {
			llmtest.After(release, llmtest.Say("终于好了"))(ctx, w, req)
		} else {
			llmtest.Say("马上")(ctx, w, req)
		}
	})
	return release
}

func TestOneMembersSlowTurnsLeaveSlotsForOthers(t *testing.T) {
	b := Start(t)
	release := slowly(b)
	for i := range 10 {
		b.QQ.Mention(fmt.Sprint(500+i), Alice, "慢慢想")
	}
	b.Model.Wait(5)
	for _, where := range []string{"", "509"} { // in the second, her own turn is first in line
		if got := b.Ask(where, Bob, "在吗").Text; !strings.Contains(got, "马上") {
			t.Errorf("in %q he got %q", where, got)
		}
	}
	close(release)
	for range 10 {
		if got := b.QQ.Next().Text; !strings.Contains(got, "终于好了") {
			t.Errorf("she got %q", got)
		}
	}
}

func TestAMasterNeedsNoFreeSlot(t *testing.T) {
	b := Start(t)
	b.Set("chat.max_running", 1)
	release := slowly(b)
	b.QQ.Private(Alice, "慢慢想")
	b.Model.Wait(1)
	b.QQ.Mention(group, Bob, "我也慢慢等")
	if got := b.Ask(group, Master, "在吗").Text; !strings.Contains(got, "马上") || len(b.Model.Requests()) != 2 {
		t.Errorf("the master got %q after %d requests", got, len(b.Model.Requests()))
	}
	close(release)
	b.Model.Wait(3)
}

func TestATurnWithItsSubagentsMakesAtMost60CallsAndIsAnswered(t *testing.T) {
	delegate := func(arguments string, times int) llmtest.Answer {
		var calls []string
		for i := range times {
			calls = append(calls, fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":"create_subagent","arguments":%q}}`, i, arguments))
		}
		return llmtest.Stream(`{"choices":[{"delta":{"tool_calls":[`+strings.Join(calls, ",")+`]},"finish_reason":"tool_calls"}]}`, "[DONE]")
	}
	for name, main := range map[string]llmtest.Answer{
		"one after another":  delegate(`{"task":"再查"}`, 1),
		"forty at once":      delegate(`{"task":"再查"}`, 40),
		"a capability agent": delegate(`{"task":"再查","agent_profile":"research"}`, 1),
		"a plugin's agent":   llmtest.CallTool("ponder", "{}"),
		"its own many steps": llmtest.CallTool("get_current_date", "{}"),
	} {
		t.Run(name, func(t *testing.T) {
			b := Start(t, "data/plugins/deep.js", `tool({ name: "ponder", description: "深思", run: (_, ctx) => agent({ prompt: "想", tools: ["get_current_date"], max_steps: 100 }).run("想", ctx) });`)
			b.Set("chat.max_steps", 100)
			b.Model.SetDefault(func(ctx context.Context, w http.ResponseWriter, req llmtest.Request) {
				switch {
				case req.Has(`"tool_choice":"none"`):
					llmtest.Say("目前只查到这些")(ctx, w, req)
				case slices.Contains(req.Tools, "create_subagent"):
					main(ctx, w, req)
				default:
					llmtest.CallTool("get_current_date", "{}")(ctx, w, req)
				}
			})
			got := b.Ask("", Master, "帮我查一下").Text
			if b.QQ.Quiet(moment); got != "目前只查到这些" || len(b.Model.Requests()) > 60 || len(b.Model.Requests()) < 45 {
				t.Errorf("%q after %d calls", got, len(b.Model.Requests()))
			}
		})
	}
}
