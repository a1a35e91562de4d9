-- The [access] settings as they have been. Each row holds from its earliest until the next is noticed.
CREATE TABLE access_periods (
	id       INTEGER PRIMARY KEY,
	earliest INTEGER NOT NULL, -- before noticed, if the change was made while the bot was down
	noticed  INTEGER NOT NULL,
	access   TEXT NOT NULL     -- JSON
) STRICT;

-- The ids under which the bot's other accounts heard a line.
CREATE TABLE copies (
	line        INTEGER NOT NULL,
	account     TEXT NOT NULL,
	scope       TEXT NOT NULL,
	external_id TEXT NOT NULL,
	time        INTEGER NOT NULL,
	PRIMARY KEY (line, account)
) STRICT, WITHOUT ROWID;
CREATE INDEX copies_by_external_id ON copies (scope, account, external_id);
CREATE TRIGGER messages_copies AFTER DELETE ON messages WHEN EXISTS (SELECT 1 FROM copies WHERE line = old.id) BEGIN
	REPLACE INTO tombstones (scope, account, external_id, time)
		SELECT scope, account, external_id, time FROM copies WHERE line = old.id AND account != '' AND external_id != '';
	DELETE FROM copies WHERE line = old.id;
END;

-- A call from a group that is switched off has neither a name nor a text, and is no memory.
DROP VIEW episodes;
CREATE VIEW episodes AS
SELECT id AS ref, scope AS space, iif(bot, '', name) AS title, iif(caption = '', text, text || ' ' || caption) AS text,
	json_array('by:' || user_id, 'day:' || (time / 86400000)) AS tags, user_id, bot, time, outcome, external_id
FROM messages WHERE outcome NOT IN ('notice', 'decision', 'blocked', 'undelivered') AND (name != '' OR bot OR messages.text != '');
