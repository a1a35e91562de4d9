package app

import "context"

// Housekeep runs every piece of housekeeping now, and waits for what it writes.
func (a *App) Housekeep() error {
	for _, c := range a.chores {
		a.do(c)
	}
	return a.db.Flush()
}

// Keep adds lasting work to a running bot.
func (a *App) Keep(ctx context.Context, run func(context.Context) error) { a.keep(ctx, "test", run) }
