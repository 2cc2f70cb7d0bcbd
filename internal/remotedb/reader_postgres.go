package remotedb

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// readSettings last for one transaction, because behind a pooler the session passes to other programs.
// Values come as text, so the forms of dates and bytes are fixed too.
const (
	readSettings = `SELECT set_config('transaction_read_only', 'on', true), ` + textForms
	textForms    = `set_config('DateStyle', 'ISO', true), set_config('bytea_output', 'hex', true)`
	inUTC        = `set_config('TimeZone', 'UTC', true)`
)

// eachOfPostgres sends the settings and the statement as one batch, which is one transaction and one round trip.
func (r *Reader) eachOfPostgres(
	ctx context.Context, text string, args []any, visit func([]any) error,
) (columns []Column, err error) {
	settings := readSettings
	if r.options.UTC {
		settings += ", " + inUTC
	}
	pooled, err := r.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer pooled.Close()
	err = pooled.Raw(func(driverConn any) error {
		conn := driverConn.(*stdlib.Conn).Conn()
		var batch pgx.Batch
		batch.Queue(settings)
		batch.Queue(text, args...).Query(func(rows pgx.Rows) error {
			if err := rows.Err(); err != nil {
				return err
			}
			columns = postgresColumns(conn.TypeMap(), rows)
			return visitPostgresRows(conn.TypeMap(), rows, visit)
		})
		return conn.SendBatch(ctx, &batch).Close()
	})
	return columns, err
}

func postgresColumns(types *pgtype.Map, rows pgx.Rows) (columns []Column) {
	for _, field := range rows.FieldDescriptions() {
		column := Column{Name: field.Name}
		if known, ok := types.TypeForOID(field.DataTypeOID); ok {
			column.Type = strings.ToUpper(known.Name)
		}
		columns = append(columns, column)
	}
	return columns
}

func visitPostgresRows(types *pgtype.Map, rows pgx.Rows, visit func([]any) error) error {
	fields := rows.FieldDescriptions()
	for rows.Next() {
		row := make([]any, len(fields))
		for i, text := range rows.RawValues() {
			var err error
			if row[i], err = postgresValue(types, fields[i].DataTypeOID, text); err != nil {
				return err
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// postgresValue leaves as the server's text whatever Go has no type for.
func postgresValue(types *pgtype.Map, oid uint32, text []byte) (any, error) {
	if text == nil {
		return nil, nil
	}
	switch oid {
	case pgtype.BoolOID, pgtype.ByteaOID, pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID,
		pgtype.Float4OID, pgtype.Float8OID, pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		known, _ := types.TypeForOID(oid)
		return known.Codec.DecodeDatabaseSQLValue(types, oid, pgtype.TextFormatCode, text)
	}
	return string(text), nil
}
