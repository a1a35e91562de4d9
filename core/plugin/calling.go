package plugin

import (
	"context"
	"errors"
	"slices"
	"sync"

	"kumquat/core/llm"
)

// calling binds what a plugin's tool does to the turn or task that called it. A nil one binds to nothing.
type calling struct {
	calls     llm.Allowance
	calledOff context.Context // ends if that work was cancelled while it waited for the tool
}

// bind has work under ctx draw on the caller's model calls, and end if the caller is cancelled.
func (c *calling) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	if c == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(c.calls.On(ctx))
	stop := context.AfterFunc(c.calledOff, cancel)
	return ctx, func() { stop(); cancel() }
}

// callings are those of one instance's tools that are running.
type callings struct {
	mu      sync.Mutex
	running []*calling
}

// begin gives the calling of the work under ctx, and what to call when the tool is no longer waited for.
func (cs *callings) begin(ctx context.Context) (c *calling, end func()) {
	calledOff, callOff := context.WithCancel(context.Background())
	c = &calling{llm.AllowanceOf(ctx), calledOff}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.running = append(cs.running, c)
	return c, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			callOff()
		}
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.running = slices.DeleteFunc(cs.running, func(other *calling) bool { return other == c })
	}
}

// newest is the best guess at whom an agent works for that was given no ctx.
func (cs *callings) newest() *calling {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.running) == 0 {
		return nil
	}
	return cs.running[len(cs.running)-1]
}
