package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

// unixTime keeps a time as Unix seconds, and the zero time as NULL.
type unixTime struct{ time *time.Time }

func (c unixTime) Scan(value any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(value)
	if seconds.Valid {
		*c.time = time.Unix(seconds.Int64, 0).UTC()
	}
	return err
}

func (c unixTime) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: c.time.Unix(), Valid: !c.time.IsZero()}.Value()
}

// jsonColumn keeps a value as JSON, and a nil map or list as NULL.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Scan(value any) error {
	var text sql.NullString
	if err := text.Scan(value); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.value)
}

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	if err != nil {
		return nil, err
	}
	return sql.NullString{String: string(text), Valid: string(text) != "null"}.Value()
}
