package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"kumquat/core/adapter"
	"kumquat/core/message"
	"kumquat/core/mishap"
	"kumquat/core/wait"
)

// retryAfter is the wait after a fault that no Wake may follow, such as a full disk.
const retryAfter = 15 * time.Second

// A refused part that insists is retried after 3, 6 and 12 seconds. Its chat waits meanwhile.
const (
	maxRefusals  = 3
	refusalPause = 3 * time.Second
)

// queue holds one chat's parts in order. It and its goroutine exist only while it has some.
type queue struct {
	parts []*part // guarded by Outbox.mu
	wake  chan struct{}
}

func (q *queue) signal() { wait.Wake(q.wake) }

// enqueue hands committed parts to their chats' goroutines.
func (o *Outbox) enqueue(parts []*part) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.phase != running && o.phase != closing {
		return // they stay stored for Start
	}
	for _, p := range parts {
		scope := p.to.Scope
		q := o.queues[scope]
		if q == nil {
			q = &queue{wake: make(chan struct{}, 1)}
			o.queues[scope] = q
			o.workers.Go(func() { mishap.Keep(o.ctx, o.log, "outbox", func() { o.work(scope, q) }) })
		} else if q.parts[len(q.parts)-1].outlasts(p) {
			q.signal() // it may have to be dropped before the sleeper's alarm
		}
		q.parts = append(q.parts, p)
	}
}

func (o *Outbox) work(scope message.Scope, q *queue) {
	o.mu.Lock()
	p := q.parts[0]
	o.mu.Unlock()
	for p != nil {
		to, via := o.reach(p.to)
		if o.ctx.Err() != nil || via == nil && !o.isRunning() {
			o.unmark(p)
			return
		}
		if p.expired() {
			o.drop(p, errExpired)
			p = o.advance(scope, q)
		} else if via == nil {
			o.sleep(q, p, Never)
		} else if wait := o.delay(p, to); wait > 0 {
			o.sleep(q, p, wait)
		} else if instead, done := o.send(p, to, via); done {
			p = o.advance(scope, q, instead...)
		} else if o.isRunning() {
			pause := retryAfter
			if wait := time.Until(p.retryAt); wait > 0 {
				pause = wait
			}
			o.sleep(q, p, pause)
		} else {
			o.unmark(p)
			return
		}
	}
}

// advance replaces the first part with any others, and gives the new first. With none, the queue ends.
func (o *Outbox) advance(scope message.Scope, q *queue, instead ...*part) *part {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.advanced != nil {
		close(o.advanced)
		o.advanced = nil
	}
	q.parts[0] = nil
	if q.parts = slices.Insert(q.parts[1:], 0, instead...); len(q.parts) == 0 {
		delete(o.queues, scope)
		return nil
	}
	return q.parts[0]
}

// reach completes an address. The adapter is nil unless the chat can be spoken to now.
func (o *Outbox) reach(to message.Address) (message.Address, adapter.Adapter) {
	if to.Adapter == "" {
		route, known := o.chats.Route(to.Scope)
		if !known {
			return to, nil
		}
		to.Adapter, to.Account = route.Adapter, route.Account
	}
	via := o.adapters[to.Adapter]
	if via == nil || !via.Online(to.Account) || o.chats.Muted(to) {
		return to, nil
	}
	return to, via
}

// delay says how long the part must still wait. If not at all, its send is counted.
func (o *Outbox) delay(p *part, to message.Address) time.Duration {
	if wait := time.Until(p.retryAt); wait > 0 {
		return wait
	}
	settings := o.settings()
	if p.follows && settings.TypingDelay && o.isRunning() {
		if wait := time.Until(o.LastSpoke(to.Scope).Add(typingTime(p.segments))); wait > 0 {
			return wait
		}
	}
	return o.pacer.delay(to, settings, true)
}

// sleep waits for a Wake, but no longer than wait or than any part may live.
// It first drops the expired parts behind the first.
func (o *Outbox) sleep(q *queue, first *part, wait time.Duration) {
	o.unmark(first)
	var expired []*part
	o.mu.Lock()
	q.parts = slices.DeleteFunc(q.parts, func(p *part) bool {
		if p != first && p.expired() {
			expired = append(expired, p)
			return true
		}
		if !p.expires.IsZero() {
			wait = min(wait, time.Until(p.expires))
		}
		return false
	})
	o.mu.Unlock()
	for _, p := range expired {
		o.drop(p, errExpired)
	}
	var alarm <-chan time.Time
	if wait != Never {
		alarm = time.After(wait)
	}
	select {
	case <-q.wake:
	case <-alarm:
	case <-o.ctx.Done():
	}
}

// send makes one attempt. It reports whether the part is done with, and what to send in its place.
func (o *Outbox) send(p *part, to message.Address, via adapter.Adapter) (instead []*part, done bool) {
	if err := o.mark(p); err != nil {
		o.log.Error("a message waits because the outbox cannot be written", "scope", to.Scope, "error", err)
		return nil, false
	}
	if !p.started {
		return nil, true // erased from the log
	}
	var id string
	o.speak(to.Scope) // a reply can come before the receipt
	err := mishap.Catch(func() (err error) { id, err = o.handOver(p, to, via); return err })
	o.speak(to.Scope)
	switch {
	case err == nil:
		o.pacer.report(to, false)
		o.delivered(p, to, id)
	case errors.Is(err, adapter.ErrOffline):
		return nil, false
	case p.insist && o.ctx.Err() != nil: // it stays stored as started, as after a kill
	case errors.Is(err, adapter.ErrUnconfirmed), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		o.unconfirmed(p, err)
	default:
		o.pacer.report(to, true)
		if p.merged {
			return o.replace(p, err), true
		}
		if p.insist && p.refusals < maxRefusals {
			p.retryAt = time.Now().Add(refusalPause << p.refusals)
			p.refusals++
			return nil, false
		}
		o.drop(p, err)
	}
	return nil, true
}

func (o *Outbox) speak(scope message.Scope) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.spoke[scope] = time.Now()
}
