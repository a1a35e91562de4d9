package kanban_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	. "kumquat/core/app/apptest"
	"kumquat/core/llm/llmtest"
)

// tireless calls a tool for as long as it may.
func tireless(req llmtest.Request) llmtest.Answer {
	if req.Has(`"tool_choice":"none"`) {
		return llmtest.Say("只查到这些")
	}
	return llmtest.CallTool("get_current_date", "{}")
}

func TestADelegationStaysWithinItsTurnsCallsInTheBackground(t *testing.T) {
	b := Start(t)
	b.Set("subagents.wait_seconds", 1)
	b.Set("subagents.max_steps", 100)
	release := make(chan struct{})
	b.Model.Script(llmtest.CallTool("create_subagent", `{"task":"查"}`), llmtest.After(release, llmtest.CallTool("get_current_date", "{}")), llmtest.Say("稍等"))
	b.Model.SetDefault(func(ctx context.Context, w http.ResponseWriter, req llmtest.Request) {
		if req.Has("之前交代的后台任务") {
			llmtest.Say(retold)(ctx, w, req)
		} else {
			tireless(req)(ctx, w, req)
		}
	})
	b.Ask("", Alice, "查一下")
	close(release)
	if hears(b, retold); len(b.Model.Requests()) > 60 {
		t.Errorf("%d calls", len(b.Model.Requests()))
	}
}

func TestALongTaskIsNotHeldToATurnsCalls(t *testing.T) {
	b := Start(t)
	const three = `{"goal":"出游","subtasks":[{"goal":"甲","agent":"code"},{"goal":"乙","agent":"code"},{"goal":"丙","agent":"code"}]}`
	begin(b, Alice, three, func(_ string, req llmtest.Request) llmtest.Answer { return tireless(req) })
	await(b, "completed")
	if made := len(slices.Concat(requestsOf(b.Model, "甲"), requestsOf(b.Model, "乙"), requestsOf(b.Model, "丙"))); made != 3*31 {
		t.Errorf("%d calls", made)
	}
}
