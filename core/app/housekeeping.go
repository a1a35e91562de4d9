package app

import (
	"time"

	"github.com/robfig/cron/v3"
)

// firstRound is how soon after the start all housekeeping has run once, so that a bot which is often restarted does it too.
const firstRound = 5 * time.Minute

// every adds housekeeping, at an interval such as "5m".
func (a *App) every(interval, part string, run func() error) {
	pause, err := time.ParseDuration(interval)
	if err != nil {
		panic(err)
	}
	a.cron.Schedule(&rounds{next: min(pause, firstRound), pause: pause}, cron.FuncJob(func() { a.attempt(part, run) }))
}

// rounds is a cron.Schedule whose first pause may be shorter than the rest.
type rounds struct{ next, pause time.Duration }

func (r *rounds) Next(now time.Time) time.Time {
	at := now.Add(r.next)
	r.next = r.pause
	return at
}
