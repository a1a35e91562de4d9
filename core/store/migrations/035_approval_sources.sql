ALTER TABLE approvals ADD COLUMN sources TEXT NOT NULL DEFAULT '[]'; -- JSON
CREATE INDEX approvals_open ON approvals (id) WHERE progress IN ('', 'started');
ALTER TABLE task_holds ADD COLUMN approval INTEGER NOT NULL DEFAULT 0;

-- A waiting call named no approval. Those that it may be have its caller, its tool and its arguments.
CREATE TABLE held_approvals AS
SELECT a.id, h.tree, h.subtask, h.step, s.state IN ('pending', 'running', 'waiting_approval') AS wanted
FROM task_holds h
JOIN task_trees t ON t.id = h.tree
JOIN subtasks s ON s.tree = h.tree AND s.number = h.subtask
JOIN (SELECT id, caller, iif(json_valid(payload), payload, '{}') AS payload FROM approvals WHERE state = 'pending' AND action = 'tool') a
	ON a.caller ->> 'scope' = t.scope AND a.caller ->> 'user_id' = t.user_id AND a.payload ->> 'name' = h.tool
WHERE h.result = '' AND NOT EXISTS (
	SELECT 1 FROM json_each(iif(json_valid(h.arguments), h.arguments, '{}')) given
	JOIN json_each(a.payload, '$.arguments') used ON used.key = given.key AND used.type = given.type
	WHERE used.atom != given.atom);

-- Where that leaves a doubt, or the subtask has ended, the approval is withdrawn.
UPDATE task_holds SET approval = m.id FROM held_approvals m
WHERE (m.tree, m.subtask, m.step) = (task_holds.tree, task_holds.subtask, task_holds.step) AND m.wanted
	AND (SELECT count(*) FROM held_approvals o WHERE o.id = m.id OR (o.tree, o.subtask, o.step) = (m.tree, m.subtask, m.step)) = 1;
UPDATE approvals SET action = 'task_call', sources = json_array('task:' || h.tree) FROM task_holds h WHERE h.approval = approvals.id;
UPDATE approvals SET state = 'withdrawn', progress = 'done', payload = '' WHERE action = 'tool' AND id IN (SELECT id FROM held_approvals);
UPDATE approvals SET sources = json_array('task:' || (payload ->> 'Tree')) WHERE action = 'respawn' AND state = 'pending';

DROP TABLE held_approvals;
DELETE FROM task_holds WHERE (tree, subtask) IN (SELECT tree, number FROM subtasks WHERE state IN ('completed', 'failed', 'cancelled'));
ALTER TABLE task_holds DROP COLUMN arguments;
