-- When each erased line was said, so that an older export does not bring it back.
CREATE TABLE erased_lines (
	scope   TEXT NOT NULL,
	time    INTEGER NOT NULL,
	speaker TEXT NOT NULL, -- a check on the id, too short to give that away
	PRIMARY KEY (scope, time, speaker)
) STRICT, WITHOUT ROWID;
