-- Copies record their sources, and features withdraw them in place of these triggers.
DROP TRIGGER facts_leave_summary;
DROP TRIGGER entities_leave_categories;
DROP TRIGGER traces_forget_fact;
DROP TRIGGER traces_forget_preference;

-- The last line from before sources were recorded. What was stored until then has the source 'upto:' that line.
CREATE TABLE unsourced_lines (upto INTEGER NOT NULL) STRICT;
INSERT INTO unsourced_lines SELECT coalesce(max(id), 0) FROM messages;

-- The model's transcript: one row for each turn that succeeded.
CREATE TABLE new_turns (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	scope   TEXT NOT NULL,
	upto    INTEGER NOT NULL, -- the newest message that the turn had seen
	sources TEXT NOT NULL,    -- those of the record, one to a line
	record  TEXT NOT NULL     -- JSON: what the model was shown and what it wrote
) STRICT;
INSERT INTO new_turns
SELECT id, scope, upto, (SELECT group_concat(value, char(10)) FROM json_each(made)), json_object('steps', json(messages), 'from', json(made))
FROM (SELECT t.*, iif(instr(messages, '"role":"tool"'), json_array('document:*', 'upto:' || u.upto), json_array('upto:' || u.upto)) AS made
	FROM turns t, unsourced_lines u);
DROP TABLE turns;
ALTER TABLE new_turns RENAME TO turns;
CREATE INDEX turns_by_scope ON turns (scope, id);

CREATE TABLE summary_sources (
	scope  TEXT NOT NULL,
	source TEXT NOT NULL,
	PRIMARY KEY (source, scope)
) STRICT, WITHOUT ROWID;
CREATE INDEX summary_sources_by_scope ON summary_sources (scope);
INSERT INTO summary_sources
SELECT scope, 'upto:' || coalesce((SELECT min(upto) FROM turns WHERE scope = c.scope), u.upto) FROM conversations c, unsourced_lines u WHERE summary != '';

-- What each trace that still has its texts has read, one source to a line. Withdrawals read this, and not the large rows.
CREATE TABLE trace_sources (
	scope   TEXT NOT NULL,
	trace   INTEGER NOT NULL,
	sources TEXT NOT NULL,
	PRIMARY KEY (scope, trace)
) STRICT;
INSERT INTO trace_sources
SELECT scope, id, concat_ws(char(10), 'upto:' || u.upto, 'person:' || user_id,
	iif(instr(steps, '"call"'), 'document:*', NULL), iif(instr(words, '偏好'), 'preference:*', NULL))
FROM traces, unsourced_lines u WHERE words IS NOT NULL;
DROP INDEX traces_with_words;
ALTER TABLE traces DROP COLUMN oldest;
DROP TRIGGER traces_unlink;
CREATE TRIGGER traces_unlink AFTER DELETE ON traces BEGIN
	DELETE FROM trace_lines WHERE line IN (SELECT value FROM json_each(old.lines)) AND trace = old.id;
	DELETE FROM trace_sources WHERE scope = old.scope AND trace = old.id;
END;

-- As far as the log can tell, a reply was made from its asker's last question before it, and a question's answer is the next reply to them.
INSERT OR IGNORE INTO line_sources
SELECT 'line:' || question, id FROM (SELECT r.id, (SELECT q.id FROM messages q INDEXED BY messages_by_person
		WHERE iif(q.bot, q.asker, q.user_id) = +r.asker AND q.id < r.id AND q.scope = r.scope AND q.outcome = 'answered' ORDER BY q.id DESC LIMIT 1) AS question
	FROM messages r WHERE r.outcome = 'reply' AND r.asker != '')
WHERE question NOT NULL;
INSERT OR IGNORE INTO line_sources
SELECT 'line:' || id, reply FROM (SELECT q.id, (SELECT r.id FROM messages r INDEXED BY messages_by_time
		WHERE r.scope = q.scope AND r.time BETWEEN q.time AND q.time + 600000 AND r.id > q.id AND r.outcome = 'reply' AND r.asker = q.user_id
		ORDER BY r.time LIMIT 1) AS reply
	FROM messages q WHERE q.outcome = 'answered')
WHERE reply NOT NULL;

-- Reminders and tasks' reports are their owners'.
INSERT OR IGNORE INTO line_sources
SELECT 'person:' || t.user_id, m.id FROM task_runs r JOIN tasks t ON t.id = r.task_id JOIN messages m ON m.id BETWEEN r.first_message AND r.last_message
UNION ALL SELECT 'person:' || t.user_id, m.id FROM task_trees t, json_each(t.letters) l JOIN messages m ON m.id = l.value;

-- Any other line of the bot's, such as a command's output, answers whoever addressed it last within five minutes.
INSERT OR IGNORE INTO line_sources
SELECT 'person:' || asker, id FROM (SELECT r.id, r.segments, (SELECT q.user_id FROM messages q INDEXED BY messages_by_time
		WHERE q.scope = r.scope AND q.time BETWEEN r.time - 300000 AND r.time AND q.id < r.id AND NOT q.bot AND q.outcome != ''
		ORDER BY q.time DESC, q.id DESC LIMIT 1) AS asker
	FROM messages r WHERE r.bot AND r.asker = '' AND r.outcome IN ('said', 'notice', 'undelivered') AND NOT EXISTS (SELECT 1 FROM line_sources WHERE line = r.id))
WHERE asker NOT NULL AND NOT coalesce(segments ->> '$[0].type' = 'at' AND segments ->> '$[0].id' != asker, 0);

-- The private notice that showed an approver a call is made from its caller and their chat.
INSERT OR IGNORE INTO line_sources
SELECT s.value, m.id FROM approvals a CROSS JOIN chats c ON c.scope GLOB 'user_global:*'
	CROSS JOIN messages m INDEXED BY messages_by_time ON m.scope = c.scope AND m.time BETWEEN a.created - 1000 AND a.expires + 3600000,
	json_each(json_array('person:' || (a.caller ->> 'user_id'), 'chat:' || (a.caller ->> 'scope'))) s
WHERE m.outcome = 'notice' AND instr(m.text, a.code) AND s.value NOT NULL;

INSERT OR IGNORE INTO forgotten_lines SELECT line FROM forgotten_lines f CROSS JOIN line_sources ON source = 'line:' || f.message_id;

-- Lines that state a fact which has since been corrected or has ended, and the replies made from them.
CREATE TABLE outdated_lines (message_id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE) STRICT;
INSERT OR IGNORE INTO outdated_lines
SELECT m.id FROM facts f JOIN fact_sources s ON s.fact_id = f.id JOIN messages m ON m.id = s.message_id
WHERE (f.invalid_at != 0 OR f.origin = 'edited') AND NOT EXISTS (SELECT 1 FROM fact_sources WHERE fact_id = f.replaced_by AND message_id = m.id);
INSERT OR IGNORE INTO outdated_lines SELECT line FROM outdated_lines o CROSS JOIN line_sources ON source = 'line:' || o.message_id;
