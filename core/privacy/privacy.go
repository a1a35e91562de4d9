// Package privacy lets people see and erase what is kept about them, and opt out.
// It also clears chats and applies the owner's retention.
package privacy

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"kumquat/core/chat"
	"kumquat/core/graph"
	"kumquat/core/inbox"
	"kumquat/core/message"
	"kumquat/core/outbox"
	"kumquat/core/search"
	"kumquat/core/store"
)

// batchSize keeps one job short, since replies wait behind it.
const batchSize = 32

const retryAfter = time.Minute

// Parts is what a Keeper works with.
type Parts struct {
	DB       *store.DB
	Inbox    *inbox.Inbox
	Outbox   *outbox.Outbox
	Chat     *chat.Chat
	Graph    *graph.Graph
	Index    *search.Index
	Settings func() Settings
	Zone     func() *time.Location
	Language func() string
	Log      *slog.Logger
}

// Counts says how many rows of each kind, such as "messages" or "facts", an erasure covers.
type Counts map[string]int

// Hook is one feature's share of erasing a person or a scope. It runs once the lines have gone,
// and again if a kill interrupts the erasure.
type Hook[Key any] struct {
	Erase func(*store.Tx, Key) error

	// The rest are optional.
	Count func(Key, Counts) error // adds to a dry run
	// Trim is for an Erase that could keep replies waiting. Before the lines go, it runs until it changes no row.
	Trim func(*store.Tx, Key) (rows int64, err error)
	// Finish runs after Erase has committed, and not on the writer.
	Finish func()
}

// Keeper runs erasures and knows who has opted out.
type Keeper struct {
	Parts

	// Hooks are set before the bot starts.
	OnPerson []Hook[string]
	OnScope  []Hook[message.Scope]

	wake, tidy chan struct{}

	mu       sync.RWMutex
	optedOut map[string]bool
	asked    map[string]time.Time // by user: erasures that await their confirmation
	advanced chan struct{}        // closed when an erasure ends or fails
	failure  error                // of the newest attempt
}

// New loads the opt-outs.
func New(parts Parts) (*Keeper, error) {
	k := &Keeper{
		Parts: parts, wake: make(chan struct{}, 1), tidy: make(chan struct{}, 1), advanced: make(chan struct{}),
		optedOut: map[string]bool{}, asked: map[string]time.Time{},
		OnPerson: []Hook[string]{graphHook(parts.DB, parts.Graph.ErasePerson, graph.CountPerson)},
		OnScope:  []Hook[message.Scope]{graphHook(parts.DB, parts.Graph.EraseScope, graph.CountScope)},
	}
	return k, store.Each(k.DB, func(id string) { k.optedOut[id] = true }, "SELECT user_id FROM opt_outs")
}

// OptedOut reports whether the person's lines are not to be kept.
func (k *Keeper) OptedOut(userID string) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.optedOut[userID]
}

func (k *Keeper) setOptedOut(userID string, out bool) error {
	return k.DB.WriteSync(func(tx *store.Tx) error {
		tx.After(func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.optedOut[userID] = out
		})
		if out {
			return tx.Exec("INSERT OR IGNORE INTO opt_outs VALUES (?, ?)", userID, time.Now())
		}
		return tx.Exec("DELETE FROM opt_outs WHERE user_id = ?", userID)
	})
}

// Run carries out erasures, those that a kill interrupted first, and retention, until ctx ends.
func (k *Keeper) Run(ctx context.Context) error {
	for err := errors.Join(k.eraseAll(ctx), k.expire(ctx)); ; {
		var retry <-chan time.Time
		if err = errors.Join(err, k.checkSpeakers(ctx)); err != nil && ctx.Err() == nil {
			k.Log.Error("cannot erase data; trying again in a minute", "error", err)
			retry = time.After(retryAfter)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-k.tidy: // this ends the wait for a retry, so it must retry too
			err = errors.Join(k.eraseAll(ctx), k.expire(ctx))
		case <-k.wake:
			err = k.eraseAll(ctx)
		case <-retry:
			err = k.eraseAll(ctx)
		}
	}
}

// inBatches gives short jobs the ids that a query finds. The search runs on a reader, so no write waits for it.
// The query's ?1 is the id to go on from and its ?2 the size of a batch.
func (k *Keeper) inBatches(ctx context.Context, job func(*store.Tx, []int64) error, query string, args ...any) error {
	for after := int64(0); ctx.Err() == nil; {
		ids, err := store.All[int64](k.DB, query, append([]any{after, batchSize}, args...)...)
		if len(ids) == 0 || err != nil {
			return err
		}
		if err := k.DB.WriteStep(func(tx *store.Tx) error { return job(tx, ids) }); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
	return ctx.Err()
}

const amongIDs = "id IN (SELECT value FROM json_each(?))"

// onLines makes a job of inbox.Erase or inbox.Expire.
func onLines(remove func(*store.Tx, ...*inbox.Line) error) func(*store.Tx, []int64) error {
	return func(tx *store.Tx, ids []int64) error {
		lines, err := inbox.Lines(tx, amongIDs, ids)
		if err != nil {
			return err
		}
		return remove(tx, lines...)
	}
}

func execAll(tx *store.Tx, arg any, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, arg); err != nil {
			return err
		}
	}
	return nil
}
