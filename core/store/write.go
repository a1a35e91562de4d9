package store

import (
	"database/sql"
	"errors"
)

// Tx is a transaction, shared with whichever other jobs were waiting.
type Tx struct {
	*pool
	after []func()
}

// Exec runs one statement. See Each for how arguments are stored.
func (tx *Tx) Exec(query string, args ...any) error {
	_, err := tx.exec(query, args...)
	return err
}

// Insert runs one statement and gives the id of the row that it added.
func (tx *Tx) Insert(query string, args ...any) (int64, error) {
	return tx.count(sql.Result.LastInsertId, query, args)
}

// Change runs one statement and gives the number of rows that it changed.
func (tx *Tx) Change(query string, args ...any) (int64, error) {
	return tx.count(sql.Result.RowsAffected, query, args)
}

func (tx *Tx) count(read func(sql.Result) (int64, error), query string, args []any) (int64, error) {
	result, err := tx.exec(query, args...)
	if err != nil {
		return 0, err
	}
	return read(result)
}

// After runs f once the transaction has committed, in commit order and on the
// writer's goroutine: f is brief and waits for no write.
func (tx *Tx) After(f func()) { tx.after = append(tx.after, f) }

// Job changes the database, all or nothing. It is run again when another job of
// its group fails, so it changes memory only through Tx.After.
type Job func(tx *Tx) error

// Write runs the job and waits for its commit, which survives a kill of the process.
func (db *DB) Write(run Job) error { return db.writer.wait(job{run: run}) }

// WriteSync is Write for what the bot confirms to someone: it survives a power cut too.
func (db *DB) WriteSync(run Job) error { return db.writer.wait(job{run: run, synced: true}) }

// Later queues the job for the next commit, at most 20 ms away, and never waits. A failure
// is logged, but for a full disk, which the job waits out in memory.
func (db *DB) Later(run Job) { db.writer.add(job{run: run, lazy: true}) }

// Soon is Later without the delay.
func (db *DB) Soon(run Job) { db.writer.add(job{run: run}) }

// Queue is Later, or Soon if urgent, for a source that must hear of a full disk. If the job meets one,
// onHold runs once, as an After step would, and says whether the job is to wait in memory, if there is room.
// A job that meets damage is lost, and onHold hears that there is none.
func (db *DB) Queue(run Job, urgent bool, onHold func(room bool) bool) {
	db.writer.add(job{run: run, lazy: !urgent, onHold: onHold})
}

// Flush waits until every job queued so far has ended, or is held by a full disk.
func (db *DB) Flush() error {
	if err := db.Write(func(*Tx) error { return nil }); !errors.Is(err, ErrFull) {
		return err
	}
	return nil
}

// Behind reports whether so many jobs are queued that a source of Later jobs should Flush.
func (db *DB) Behind() bool { return db.writer.queued() >= 2*groupSize }
