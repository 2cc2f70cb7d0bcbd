package sandbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// maxResultBytes bounds a result as JSON.
const maxResultBytes = 32 << 20

// Statement is a user's SELECT, compiled.
type Statement struct {
	conn     *Conn
	compiled *sql.Stmt
	maxRows  int
}

// Row holds each value as JSON. A blob is hex text.
type Row []json.RawMessage

// Result is what a statement gave.
type Result struct {
	Columns   []string `json:"columns"`
	Rows      []Row    `json:"rows"`
	Truncated bool     `json:"truncated" doc:"There were more rows than the limit"`
}

// Prepare compiles a SELECT that has passed Split and CheckSelect. Its owner
// may have added parameters since; args are sample values for them.
func (c *Conn) Prepare(ctx context.Context, query string, maxRows int, args ...any) (*Statement, error) {
	defer c.asUser()()
	// Compiled alone, a mistake gets a message about the user's own words.
	if err := c.checkProgram(ctx, query, args); err != nil {
		return nil, c.explain(ctx, err)
	}
	// The driver can interrupt only the step to the first row, so all the work is put before it.
	limited := fmt.Sprintf("SELECT * FROM (%s\n) LIMIT %d", query, maxRows+1)
	whole := `WITH "the result" AS MATERIALIZED (` + limited + `) SELECT * FROM "the result"`
	compiled, err := c.conn.PrepareContext(ctx, whole)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return &Statement{c, compiled, maxRows}, nil
}

func (c *Conn) asUser() (end func()) {
	c.guard.active = true
	c.guard.denied = ""
	lift := c.heap.Limit(maxHeapBytes)
	return func() {
		lift()
		c.guard.active = false
	}
}

// Run runs the statement until it ends or ctx does.
func (s *Statement) Run(ctx context.Context, args ...any) (Result, error) {
	defer s.conn.asUser()()
	rows, err := s.compiled.QueryContext(ctx, args...)
	if err != nil {
		return Result{}, s.conn.explain(ctx, err)
	}
	defer rows.Close()
	result, err := s.read(rows)
	return result, s.conn.explain(ctx, err)
}

// Each runs the statement and visits its rows as SQLite gives them. visit must not keep the slice.
func (s *Statement) Each(ctx context.Context, visit func(row []driver.Value) error, args ...any) error {
	defer s.conn.asUser()()
	rows, err := s.compiled.QueryContext(ctx, args...)
	if err != nil {
		return s.conn.explain(ctx, err)
	}
	defer rows.Close()
	return s.conn.explain(ctx, s.visit(rows, visit))
}

func (s *Statement) visit(rows *sql.Rows, visit func(row []driver.Value) error) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	row := make([]driver.Value, len(columns))
	places := make([]any, len(columns))
	for i := range row {
		places[i] = (*any)(&row[i])
	}
	for count := 0; rows.Next(); count++ {
		if count == s.maxRows {
			return TooLarge("the result has more than %d rows", s.maxRows)
		}
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *Statement) read(rows *sql.Rows) (result Result, err error) {
	if result.Columns, err = rows.Columns(); err != nil {
		return Result{}, err
	}
	result.Rows = []Row{}
	places := make([]any, len(result.Columns))
	size := 0
	for rows.Next() {
		result.Truncated = len(result.Rows) == s.maxRows
		if result.Truncated {
			break
		}
		row := make(Row, len(places))
		for i := range row {
			places[i] = (*cell)(&row[i])
		}
		if err := rows.Scan(places...); err != nil {
			return Result{}, err
		}
		for _, value := range row {
			size += len(value) + 1
		}
		if size > maxResultBytes {
			return Result{}, TooLarge("the result is larger than %d MiB", maxResultBytes>>20)
		}
		result.Rows = append(result.Rows, row)
	}
	return result, rows.Err()
}

// Close frees the statement.
func (s *Statement) Close() { s.compiled.Close() }

type cell json.RawMessage

func (c *cell) Scan(value any) (err error) {
	switch typed := value.(type) {
	case int64:
		*c = strconv.AppendInt(nil, typed, 10)
	case float64:
		*c = floatJSON(typed)
	case []byte:
		*c, err = json.Marshal(hex.EncodeToString(typed))
	default:
		*c, err = json.Marshal(typed)
	}
	return err
}

// floatJSON keeps the 15 digits that a float is sure of, so that 0.1 + 0.2 shows as 0.3.
func floatJSON(number float64) []byte {
	if math.IsInf(number, 0) {
		return fmt.Appendf(nil, `"%v"`, number)
	}
	return strconv.AppendFloat(nil, number, 'g', 15, 64)
}

// Object writes the row as a JSON object, keyed by column and in their order.
func (r Row) Object(columns []string) json.RawMessage {
	object := []byte{'{'}
	for i, value := range r {
		if i > 0 {
			object = append(object, ',')
		}
		name, _ := json.Marshal(columns[i]) // text always encodes
		object = append(append(append(object, name...), ':'), value...)
	}
	return append(object, '}')
}

// Texts gives the row's values as plain text. NULL is empty.
func (r Row) Texts() []string {
	texts := make([]string, len(r))
	for i, value := range r {
		if json.Unmarshal(value, &texts[i]) != nil {
			texts[i] = string(value)
		}
	}
	return texts
}
