package chat

import (
	"context"
	"errors"
	"slices"
	"time"

	"kumquat/core/agent"
	"kumquat/core/inbox"
	"kumquat/core/llm"
	"kumquat/core/message"
	"kumquat/core/mishap"
	"kumquat/core/store"
	"kumquat/core/tool"
	"kumquat/core/trace"
	"kumquat/core/wait"
)

// turn is one speaker's messages and the work of answering them.
type turn struct {
	questions []*inbox.Line
	steps     []llm.Message // done before an interruption
	calls     llm.Allowance // from its first start
	cancel    context.CancelCauseFunc

	// Guarded by Chat.mu.
	upto   int64   // the newest line that the turn has read; zero until it has
	erased []int64 // lines that left the log while it ran
}

// play runs the turn and reports whether it ended. One that was interrupted is still pending.
func (c *Chat) play(ctx context.Context, conv *conversation, t *turn) (ended bool) {
	ctx = llm.OnBehalfOf(ctx, t.questions[0].Caller)
	err := mishap.Catch(func() error { return c.answer(ctx, conv, t) })
	if err == nil {
		return true
	}
	if ctx.Err() != nil {
		return false
	}
	to, class, outcome := t.questions[0].Address, llm.ClassOf(err), inbox.Failed
	notice, tell := failureNotice(class), true
	c.Log.Warn("a turn failed", "chat", to.Scope, "error", err)
	switch class {
	case llm.Filter:
		outcome = inbox.Filtered
	case llm.OverBudget:
		outcome = inbox.OverBudget
		notice, tell = c.BudgetNotice(t.questions[0].Caller)
	case llm.Balance, llm.BadConfig:
		c.OnFault(err)
	default:
	}
	return c.insist(ctx, t.questions[0], func(tx *store.Tx) error {
		if err := settle(tx, outcome, t.questions...); err != nil || !tell {
			return err
		}
		return c.notify(tx, t.questions[0], notice)
	})
}

// insist stores the end of a failed turn, waiting out a full disk. It gives up only if the turn is interrupted.
func (c *Chat) insist(ctx context.Context, question *inbox.Line, end store.Job) (stored bool) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		err := c.DB.Write(end)
		if err == nil {
			return true
		}
		if pause == time.Second && errors.Is(err, store.ErrFull) {
			c.Inbox.OnDiskFull(question)
		}
		c.Log.Error("cannot store a failed turn; check the disk space", "retry_in", pause, "error", err)
		if !wait.For(ctx, pause) {
			return false
		}
	}
}

func (c *Chat) answer(ctx context.Context, conv *conversation, t *turn) (err error) {
	asker, settings := t.questions[0].Caller, c.Settings()
	if outcome := c.obstacle(t.questions[0]); outcome != inbox.Pending {
		return c.DB.Write(func(tx *store.Tx) error { return settle(tx, outcome, t.questions...) })
	}
	ctx, end := c.beginTrace(ctx, t)
	defer func() { end(err) }()
	past, err := c.historyOf(conv)
	if err != nil {
		return err
	}
	role := c.Persona.Role(asker)
	request := role.request("chat")
	in, err := c.gather(ctx, t, past.cursor(), c.Model.TakesPictures(request))
	if err != nil {
		return err
	}
	run := &agent.Run{
		Request:  request,
		Gate:     c.gate(role, in.asked),
		Session:  c.Tools.Open(t.questions[len(t.questions)-1], tool.Main).Continue(past.forTools(asker.UserID)),
		MaxSteps: settings.MaxSteps,
		Steps:    t.steps,
		Save:     func(steps []llm.Message) error { return c.saveDraft(ctx, t, steps) },
	}
	run.Session.See(in.overheard + in.asked)
	run.Session.Vouch(in.asked) // with what it quotes and forwards, which the log lacks
	shown := view{history: past, input: in}
	hints, err := c.scaffold(t, shown, run.Session)
	if err != nil {
		return err
	}
	trace.Add(ctx, trace.Step{Kind: trace.Prompt, Input: shown.question() + hints})
	shown.blocks = c.blocks(ctx, &Turn{Session: run.Session, Question: in.said, shown: shown}) + hints
	var reply string
	for {
		run.Messages = shown.messages()
		reply, err = agent.Do(ctx, c.Model, run)
		if err == nil {
			break
		}
		if t.steps = run.Steps; !shown.narrow(llm.ClassOf(err), func() bool { return c.lastWasRefused(asker.Scope) }) {
			return err
		}
		trace.Add(ctx, trace.Step{Kind: trace.Retry, Failure: string(llm.ClassOf(err))})
		c.Log.Info("trying the turn again with less context", "chat", asker.Scope, "error", err)
	}
	if err := c.commit(ctx, t, shown, run, reply); err != nil {
		t.steps = run.Steps[:len(run.Steps)-1]
		return err
	}
	c.foldIfLong(conv, past)
	return nil
}

// lastWasRefused asks the log, since a quiet chat leaves memory between its turns.
func (c *Chat) lastWasRefused(scope message.Scope) bool {
	last, err := inbox.Lines(c.DB, "scope = ? AND outcome IN ('answered', 'silent', 'filtered') ORDER BY id DESC LIMIT 1", scope)
	if err != nil {
		c.Log.Warn("cannot read how the last turn ended", "error", err)
	}
	return len(last) > 0 && last[0].Outcome == inbox.Filtered
}

// obstacle checks again what may have changed while the question waited.
func (c *Chat) obstacle(question *inbox.Line) inbox.Outcome {
	if refusal := c.Inbox.Refusal(question); refusal != inbox.Talk {
		return refusal
	}
	switch {
	case !c.Settings().Enabled:
		return inbox.Off
	case c.Inbox.Muted(question.Address) || c.Hushed(question.Scope):
		return inbox.Muted
	default:
		return inbox.Pending
	}
}

func (c *Chat) saveDraft(ctx context.Context, t *turn, steps []llm.Message) error {
	return c.DB.Write(func(tx *store.Tx) error {
		if errors.Is(context.Cause(ctx), errErased) {
			steps = WithoutResults(steps)
		}
		return tx.Exec("REPLACE INTO drafts SELECT id, ? FROM messages WHERE id = ?", steps, t.questions[0].ID)
	})
}

// commit ends a turn in one transaction: history, reply and outcome go together or not at all.
func (c *Chat) commit(ctx context.Context, t *turn, shown view, run *agent.Run, reply string) error {
	past := shown.history
	done := newPastTurn(shown.input.upto, slices.Concat([]llm.Message{{Role: llm.User, Text: shown.question()}}, run.Steps))
	letters, listed, sent := c.letters(ctx, run.Session, reply), run.Session.Kept(), 0
	err := c.DB.Write(func(tx *store.Tx) error {
		if context.Cause(ctx) == errErased { //nolint:errorlint // the very cause that Erase gave
			return errErased
		}
		if err := past.save(tx, &done, listed, shown.dropped); err != nil {
			return err
		}
		if shown.input.cutAt > 0 {
			if err := c.notify(tx, t.questions[0], tooLong(shown.input.cutAt)); err != nil {
				return err
			}
		}
		sent = 0
		for _, letter := range letters {
			if sent == 0 {
				var err error
				if letter, err = pointBack(tx, letter, run.Session.Line); err != nil {
					return err
				}
			}
			receipt, err := c.Outbox.Track(tx, letter)
			if err != nil {
				return err
			}
			if receipt.First > 0 {
				sent++
				tx.After(func() { trace.Link(ctx, receipt.First, receipt.Last) })
			}
		}
		if sent == 0 && !run.Session.Delivered() {
			return settle(tx, inbox.Silent, t.questions...)
		}
		return settle(tx, inbox.Answered, t.questions...)
	})
	if err != nil {
		return err
	}
	past.add(done, listed, shown.dropped)
	for _, tell := range c.AfterReply {
		if sent > 0 {
			tell(run.Session.Line, letters[0].Text)
		}
	}
	return nil
}

func settle(tx *store.Tx, outcome inbox.Outcome, questions ...*inbox.Line) error {
	if err := tx.Exec("DELETE FROM drafts WHERE question = ?", questions[0].ID); err != nil {
		return err
	}
	return inbox.Settle(tx, outcome, questions...)
}
