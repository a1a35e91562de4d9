package store

import (
	"slices"
	"testing"
)

func TestWaitingRemindersOfFormat32FollowTheirTasks(t *testing.T) {
	db := fromFormat32(t, `
		CREATE TABLE cases AS SELECT column1 AS id, column2 AS state, column3 AS outcome, column4 AS waits FROM
			(VALUES (1, 'completed', 'said', 1), (2, 'cancelled', 'said', 1), (3, 'completed', 'undelivered', 0), (4, 'completed', 'said', 0));
		INSERT INTO messages (id, scope, time, user_id, text, bot, outcome) SELECT id, 'group:1', 0, '9', '吃药', 1, outcome FROM cases;
		INSERT INTO outbox SELECT id, 'group:1', id, 0, 0, 0, '[]', 1, 0, '' FROM cases WHERE waits;
		INSERT INTO tasks SELECT id, 'group:1', '', '', '7', '', '', '', '', 0, '', 0, 1, state, 0, 0, 0, 0 FROM cases;
		INSERT INTO task_runs SELECT id, id, 0, 'done', NULL, NULL, id, id FROM cases;
		DROP TABLE cases;`)
	got, err := All[string](db, `SELECT concat_ws(' ', t.state, r.state, outcome, (SELECT source FROM outbox o JOIN line_sources ON line = o.id WHERE o.id = t.id AND source GLOB 'reminder:*'))
		FROM tasks t JOIN task_runs r USING (id) JOIN messages USING (id) ORDER BY t.id`)
	want := []string{"active waiting said reminder:1", "cancelled skipped undelivered", "completed failed undelivered", "completed done said"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q (%v)", got, err)
	}
}
