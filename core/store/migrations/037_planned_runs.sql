-- When a run was due, so that one which a wrong clock set off early can be run again on time. 0 once it has been put back.
ALTER TABLE task_runs ADD COLUMN due INTEGER NOT NULL DEFAULT 0;
