package app

import (
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"
)

func TestHousekeepingRunsSoonAfterEveryStart(t *testing.T) {
	for interval, want := range map[string][]time.Duration{
		"3m":  {3 * time.Minute, 6 * time.Minute},
		"6h":  {firstRound, firstRound + 6*time.Hour},
		"24h": {firstRound, firstRound + 24*time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := &App{cron: cron.New(), log: slog.New(slog.DiscardHandler)}
			began, ran := time.Now(), make(chan time.Duration)
			a.every(interval, "test", func() error { ran <- time.Since(began); return nil })
			a.cron.Start()
			defer a.cron.Stop()
			if got := []time.Duration{<-ran, <-ran}; !slices.Equal(got, want) {
				t.Errorf("every %s ran after %v", interval, got)
			}
		})
	}
}
