package chat_test

import (
	"fmt"
	"strings"
	"testing"

	. "kumquat/core/app/apptest"
	"kumquat/core/llm/llmtest"
)

func TestTwoBotsAndABystanderCannotKeepItTalking(t *testing.T) {
	b := Start(t)
	b.Set("chat.turns_per_minute", 100)
	b.Set("chat.group_sends_per_minute", 100)
	b.Set("chat.max_streak", 10)
	bots, answers := []string{Alice, Bob}, 0
	for ; !strings.Contains(b.Ask(group, bots[answers%2], fmt.Sprint("是吗", answers)).Text, "歇"); answers++ {
		if b.QQ.Group(group, Master, fmt.Sprint("别吵了", answers)); answers > 20 {
			t.Fatal("it is still answering")
		}
	}
	b.QQ.Mention(group, bots[answers%2], "再说说")
	b.Await(groupScope, "再说说", "limited")
	if answers < 11 || b.Ask(group, Master, "我来问").Text != llmtest.DefaultText {
		t.Errorf("it stopped after %d answers, or for everyone", answers)
	}
}

func TestAnAutomaticReplyEndsEvenWhenNothingIsStoredOrAnswered(t *testing.T) {
	const away = "[自动回复] 我现在不在"
	for name, prepare := range map[string]func(*Bot){
		"as usual":  func(*Bot) {},
		"opted out": func(b *Bot) { b.Ask("", Master, "/不要记录我") },
		"no model":  func(b *Bot) { b.Set("models.high", []string{}); b.Set("models.low", []string{}) },
	} {
		b := Start(t)
		prepare(b)
		for range 4 {
			b.Ask("", Master, away)
		}
		if got := b.Ask("", Master, away).Text; !strings.Contains(got, "自动回复") {
			t.Errorf("%s: the fifth got %q", name, got)
		}
		b.QQ.Private(Master, away)
		b.Ask("", Master, "我回来了")
		b.Stop()
		if n := len(b.Model.Requests()); n > 5 {
			t.Errorf("%s: %d requests", name, n)
		}
	}
}

func TestCommandsMayBeRepeatedAtWill(t *testing.T) {
	b := Start(t, "data/plugins/p.js", `command({fullmatch: "抽签", run: () => "上上签"});
		command({fullmatch: "运势", run: (ctx) => ctx.chat("说说我的运势")})`)
	for _, c := range [][2]string{{"抽签", "上上签"}, {"运势", llmtest.DefaultText}} {
		for i := range 8 {
			if got := b.Ask("", Alice, c[0]).Text; got != c[1] {
				t.Fatalf("%s %d got %q", c[0], i, got)
			}
		}
	}
}

func TestListedBotsWaitForAPersonAndMaxStreakCanBeLowered(t *testing.T) {
	b := Start(t)
	b.Set("commands.other_bots", []string{Bob})
	b.Set("chat.max_bot_streak", 1)
	b.Set("chat.max_streak", 2)
	for range 3 { // no limit yet
		b.Ask("4002", Bob, "哔")
	}
	b.Set("chat.turns_per_minute", 100)
	b.Ask(group, Bob, "哔")
	b.QQ.Mention(group, Bob, "哔哔")
	b.Await(groupScope, "哔哔", "limited")
	b.QQ.Group(group, Master, "别人说话了")
	b.Ask(group, Bob, "哔哔哔")
	b.Ask(group, Alice, "一")
	b.Ask(group, Alice, "二")
	if got := b.Ask(group, Alice, "三").Text; !strings.Contains(got, "歇") {
		t.Errorf("notice %q", got)
	}
	for i := range 4 {
		if got := b.Ask("", Alice, fmt.Sprint(i)).Text; got != llmtest.DefaultText {
			t.Errorf("private message %d got %q", i, got)
		}
	}
}
