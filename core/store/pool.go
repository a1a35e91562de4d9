package store

import (
	"database/sql"
	"strings"
	"sync"
	"time"
)

// pool is a set of connections that prepares each statement once. Statements
// are therefore constants: pass a list as one argument and read it with json_each.
type pool struct {
	conns      *sql.DB
	statements sync.Map // query → *sql.Stmt
	path       string
	now        func() time.Time
	health     *health // nil until the database is open
	stuckLog   int64   // the size of a write-ahead log that trimLog could not empty
}

func openPool(path string, size int, pragmas ...string) (*pool, error) {
	conns, err := openSQLite(path, pragmas...)
	if err != nil {
		return nil, err
	}
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	return &pool{conns: conns, path: path}, nil
}

// Now is the time of day that rows are stamped and judged by. The device's own clock may be wrong.
func (p *pool) Now() time.Time { return p.now() }

func (p *pool) statement(query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := p.conns.Prepare(query)
	if err != nil {
		return nil, p.noted(err)
	}
	if known, raced := p.statements.LoadOrStore(query, stmt); raced {
		return known.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (p *pool) exec(query string, args ...any) (sql.Result, error) {
	stmt, err := p.statement(query)
	if err != nil {
		return nil, err
	}
	if args, err = columns(args); err != nil {
		return nil, err
	}
	result, err := stmt.Exec(args...)
	return result, p.noted(err)
}

func (p *pool) query(query string, args []any) (*sql.Rows, error) {
	stmt, err := p.statement(query)
	if err != nil {
		return nil, err
	}
	if args, err = columns(args); err != nil {
		return nil, err
	}
	return stmt.Query(args...)
}

func (p *pool) rollback() error {
	_, err := p.conns.Exec("ROLLBACK")
	if err != nil && strings.Contains(err.Error(), "no transaction is active") {
		return nil // SQLite rolls back by itself on a full disk
	}
	return err
}
