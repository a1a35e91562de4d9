-- A run is 'waiting' until its letter has left the outbox, and its task stays live until then, with a due of 0
-- if that is its last run. A task whose last run sent nothing ends as 'failed'.
CREATE INDEX task_runs_waiting ON task_runs (first_message) WHERE state = 'waiting';

UPDATE task_runs SET state = 'waiting' WHERE EXISTS (SELECT 1 FROM outbox WHERE position BETWEEN first_message AND last_message);
UPDATE task_runs SET state = 'failed', note = json_object('zh', 'QQ 拒绝发送', 'en', 'QQ refused it')
	WHERE state = 'done' AND EXISTS (SELECT 1 FROM messages m WHERE m.id BETWEEN first_message AND last_message AND outcome = 'undelivered');
UPDATE tasks SET state = 'active' WHERE state = 'completed' AND id IN (SELECT task_id FROM task_runs WHERE state IN ('running', 'waiting'));
INSERT OR IGNORE INTO line_sources SELECT 'reminder:' || task_id, o.id
	FROM task_runs r JOIN outbox o ON position BETWEEN first_message AND last_message WHERE r.state = 'waiting';

-- What cancelled and paused tasks still had waiting is not sent.
UPDATE messages SET outcome = 'undelivered' WHERE id IN (SELECT line FROM tasks
	CROSS JOIN line_sources ON source = 'reminder:' || tasks.id WHERE state IN ('cancelled', 'paused'));
DELETE FROM outbox WHERE (SELECT outcome FROM messages m WHERE m.id = outbox.id) = 'undelivered';
UPDATE task_runs SET state = 'skipped', steps = NULL WHERE state IN ('running', 'waiting')
	AND task_id IN (SELECT id FROM tasks WHERE state IN ('cancelled', 'paused'));
