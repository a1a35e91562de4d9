-- What each of the bot's lines was made from, such as 'line:12' or 'person:10001'.
CREATE TABLE line_sources (
	source TEXT NOT NULL,
	line   INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
	PRIMARY KEY (source, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX line_sources_by_line ON line_sources (line);
