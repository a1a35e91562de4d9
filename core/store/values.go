package store

// EachValue visits the text in every column that has one of these names, whatever its table. It reads all of them.
func (db *DB) EachValue(columns []string, visit func(string)) error {
	queries, err := All[string](db, `SELECT format('SELECT DISTINCT "%w" FROM "%w" WHERE typeof("%w") = ''text''', c.name, t.name, c.name)
		FROM sqlite_schema t JOIN pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0 AND c.name IN (SELECT value FROM json_each(?))`, columns)
	for _, query := range queries {
		if err == nil {
			err = Each(db, visit, query)
		}
	}
	return err
}
