package store

import (
	"context"
	"database/sql"
	"errors"
)

const maxCachedStatements = 256

// Tx is the transaction given to a Write. Statements are prepared once and kept.
// After one fails, every later one fails too: SQLite may have rolled back by
// itself, and would commit each further statement alone.
type Tx struct {
	writer *writer
	head   int64
	err    error
}

// Row is the result of QueryRow.
type Row struct {
	tx  *Tx
	row *sql.Row
}

// Exec runs one statement.
//
// Deprecated: for shelfd's own use. The tables change from one format to the next.
func (tx *Tx) Exec(query string, args ...any) (result sql.Result, err error) {
	if statement := tx.prepare(query); statement != nil {
		result, tx.err = statement.Exec(args...)
	}
	return result, tx.err
}

// Query runs one statement that returns rows. Close them before running it again.
func (tx *Tx) Query(query string, args ...any) (rows *sql.Rows, err error) {
	if statement := tx.prepare(query); statement != nil {
		rows, tx.err = statement.Query(args...)
	}
	return rows, tx.err
}

// QueryRow runs one statement that returns at most one row.
func (tx *Tx) QueryRow(query string, args ...any) Row {
	if statement := tx.prepare(query); statement != nil {
		return Row{tx, statement.QueryRow(args...)}
	}
	return Row{tx: tx}
}

// Scan copies the row's columns, or returns sql.ErrNoRows, which leaves the transaction usable.
func (r Row) Scan(into ...any) error {
	if r.row == nil {
		return r.tx.err
	}
	err := r.row.Scan(into...)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		r.tx.err = err
	}
	return err
}

func (tx *Tx) prepare(query string) (statement *sql.Stmt) {
	if tx.err == nil {
		statement, tx.err = tx.writer.prepare(query)
	}
	return statement
}

func (tx *Tx) run(work func(*Tx) error) error {
	if err := work(tx); err != nil {
		return err
	}
	return tx.err
}

func (w *writer) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := w.statements[query]; ok {
		return statement, nil
	}
	statement, err := w.conn.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	w.statements[query] = statement
	return statement, nil
}

func (w *writer) exec(query string) error {
	statement, err := w.prepare(query)
	if err == nil {
		_, err = statement.Exec()
	}
	return err
}

func (w *writer) forgetStatements() {
	for _, statement := range w.statements {
		statement.Close()
	}
	clear(w.statements)
}
