-- What people had erased, withdrawn, forgotten or opted out of, so that a restore does not undo it. See package deed.
CREATE TABLE deeds (
	kind    TEXT NOT NULL,
	subject TEXT NOT NULL,
	detail  TEXT NOT NULL,
	serial  INTEGER NOT NULL,
	PRIMARY KEY (kind, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX deeds_by_serial ON deeds (serial);
