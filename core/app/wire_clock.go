package app

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"kumquat/core/atomicfile"
	"kumquat/core/clock"
)

// clockFile is in the cache since it belongs to this device: no backup holds it.
func (a *App) clockFile() string { return filepath.Join(a.dataDir, "cache", "clock.json") }

func (a *App) openClock() {
	var memory clock.Memory
	if saved, err := os.ReadFile(a.clockFile()); err == nil {
		_ = json.Unmarshal(saved, &memory) // without it the device is believed, as on a first run
	}
	device := a.options.DeviceTime
	if device == nil {
		device = time.Now
	}
	a.clock = clock.New(device, memory)
}

func (a *App) wireClock() {
	a.every("1m", "clock", func() error { a.clock.Now(); return nil }) // notices a step while nothing else asks
	a.onRun("clock", func(ctx context.Context) error {
		for ctx.Err() == nil {
			a.alerts.Clock(a.clock.Reading())
			a.schedules.Wake()
			select {
			case <-a.clock.Changed():
			case <-time.After(time.Hour):
			case <-ctx.Done():
			}
			a.attempt("clock", a.saveClock)
		}
		return nil
	})
}

func (a *App) saveClock() error {
	content, err := json.Marshal(a.clock.Memory())
	if err == nil {
		err = os.MkdirAll(filepath.Dir(a.clockFile()), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(a.clockFile(), content, 0o600)
}

func (a *App) sureOfTime() bool { return a.clock.Reading().Sure() }
