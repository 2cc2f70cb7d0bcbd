package remotedb

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Statistics are what a server's own planner believes about a table.
type Statistics struct {
	// Rows is zero if the server does not say.
	Rows float64
	// Distinct counts the values of each column that the server has counted.
	Distinct map[string]float64
	// Keys are the sets of columns that are unique, the primary key first.
	Keys [][]string
}

const (
	// The planner takes a table that was never analysed for at least ten pages.
	postgresShare = `SELECT least(1, greatest(1, pg_relation_size(oid)) / 81920.0) FROM pg_class
		WHERE oid = to_regclass($1) AND relkind = 'r' AND reltuples < 0`
	postgresDistinct = `SELECT s.attname, s.n_distinct FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = c.relname WHERE c.oid = to_regclass($1)`
	postgresKeys = `SELECT i.indexrelid, a.attname FROM pg_index i JOIN pg_attribute a
		ON a.attrelid = i.indrelid AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])
		WHERE i.indrelid = to_regclass($1) AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
		ORDER BY NOT i.indisprimary, 1, a.attnum`

	mysqlTableIs = `table_schema = coalesce(nullif(?, ''), database()) AND table_name = ?`
	// A cardinality of 0 or 1 is also what a table has until InnoDB first counts it.
	mysqlDistinct = `SELECT column_name, cardinality FROM information_schema.statistics
		WHERE ` + mysqlTableIs + ` AND seq_in_index = 1 AND cardinality > 1`
	mysqlKeys = `SELECT index_name, column_name FROM information_schema.statistics
		WHERE ` + mysqlTableIs + ` AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`
)

var plannedRows = regexp.MustCompile(` rows=(\d+) `)

func mysqlTableName(name string) []any {
	if schema, table, qualified := strings.Cut(name, "."); qualified {
		return []any{schema, table}
	}
	return []any{"", name}
}

// Statistics asks about a table or view. It reads none of its rows.
func (r *Reader) Statistics(ctx context.Context, table string) (Statistics, error) {
	s := Statistics{Distinct: map[string]float64{}}
	name := mysqlTableName(table)
	distinct := mysqlDistinct
	keys := mysqlKeys
	estimate := r.mysqlRows
	if r.dialect == Postgres {
		name = []any{r.dialect.QuoteTable(table)}
		distinct = postgresDistinct
		keys = postgresKeys
		estimate = r.postgresRows
	}
	var lastIndex string
	_, err := r.eachText(ctx, keys, name, func(row []string) {
		if row[0] != lastIndex {
			lastIndex = row[0]
			s.Keys = append(s.Keys, nil)
		}
		s.Keys[len(s.Keys)-1] = append(s.Keys[len(s.Keys)-1], row[1])
	})
	if err != nil {
		return s, err
	}
	// MySQL names no column for the part of a key that is an expression.
	s.Keys = slices.DeleteFunc(s.Keys, func(key []string) bool { return slices.Contains(key, "") })
	if s.Rows, err = estimate(ctx, r.dialect.QuoteTable(table)); err != nil {
		return s, err
	}
	_, err = r.eachText(ctx, distinct, name, func(row []string) {
		count := number(row[1])
		if count < 0 { // PostgreSQL's way to give a share of the rows
			count *= -s.Rows
		}
		s.Distinct[row[0]] = count
	})
	return s, err
}

// postgresRows asks the planner, which also knows views and partitions, and how far a table has grown.
func (r *Reader) postgresRows(ctx context.Context, table string) (rows float64, err error) {
	_, err = r.eachText(ctx, "EXPLAIN SELECT * FROM "+table, nil, func(line []string) {
		if match := plannedRows.FindStringSubmatch(line[0]); match != nil && rows == 0 {
			rows = number(match[1])
		}
	})
	if err != nil {
		return 0, err
	}
	_, err = r.eachText(ctx, postgresShare, []any{table}, func(row []string) { rows *= number(row[0]) })
	return max(1, rows), err
}

// mysqlRows asks the planner, because MySQL keeps the count in information_schema for a day.
func (r *Reader) mysqlRows(ctx context.Context, table string) (rows float64, err error) {
	var steps [][]string
	columns, err := r.eachText(ctx, "EXPLAIN FORMAT=TRADITIONAL SELECT * FROM "+table, nil,
		func(step []string) { steps = append(steps, step) })
	at := slices.IndexFunc(columns, func(c Column) bool { return c.Name == "rows" })
	if at < 0 {
		return 0, err
	}
	for _, step := range steps {
		rows = max(1, rows, number(step[at]))
	}
	return rows, err
}

func (r *Reader) eachText(ctx context.Context, query string, args []any, visit func([]string)) ([]Column, error) {
	return r.Each(ctx, query, args, func(row []any) error {
		texts := make([]string, len(row))
		for i, value := range row {
			var text sql.NullString
			_ = text.Scan(value) // every value of a driver's has a text
			texts[i] = text.String
		}
		visit(texts)
		return nil
	})
}

// number is zero for a figure that the server left out.
func number(text string) float64 {
	parsed, _ := strconv.ParseFloat(text, 64)
	return parsed
}
