package federated

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite/vtab"

	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb"
)

// remoteQuery is a SELECT in a source's dialect.
// Text travels in arguments; only numbers and dates that we wrote are in the SQL.
type remoteQuery struct {
	dialect   remotedb.Dialect
	text      string
	arguments []string
	limit     int64
	estimate  int64
}

func (q remoteQuery) boundValues() []any {
	values := make([]any, len(q.arguments))
	for i, argument := range q.arguments {
		values[i] = argument
	}
	return values
}

// query writes a SELECT whose rows include all that match any of the probes. With none, it is the whole table.
func (a *access) query(probes []probe) remoteQuery {
	q := remoteQuery{dialect: a.table.source.Dialect}
	names := []string{"1"}
	if len(a.used) > 0 {
		names = nil
	}
	for _, place := range a.used {
		names = append(names, q.dialect.Quote(a.table.columns[place].name))
	}
	q.text = "SELECT " + strings.Join(names, ", ") + " FROM " + q.dialect.QuoteTable(a.table.name)
	if conditions := a.conditions(&q, probes); len(conditions) > 0 {
		q.text += " WHERE " + strings.Join(conditions, " AND ")
	}
	if len(a.order) > 0 {
		q.text += " ORDER BY " + a.ordering()
	}
	if len(probes) == 1 && !a.uncut {
		q.limit = a.rowsNeeded(probes[0])
	}
	if q.limit > 0 {
		q.text += fmt.Sprint(" LIMIT ", q.limit)
	}
	if a.table.locks {
		q.text += " FOR UPDATE"
	}
	q.estimate = a.estimate(len(probes), q.limit)
	return q
}

func (a *access) conditions(q *remoteQuery, probes []probe) (conditions []string) {
	for i, t := range a.terms {
		if len(probes) == 0 || !a.table.narrows(t) || a.table.run.collates {
			continue
		}
		values := make([]driver.Value, len(probes))
		for n, p := range probes {
			values[n] = p[i]
		}
		if condition := q.condition(a.table.columns[t.column], t.op, values); condition != "" {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

// ordering puts NULL first, as SQLite and MySQL do.
func (a *access) ordering() string {
	dialect := a.table.source.Dialect
	keys := make([]string, len(a.order))
	for i, by := range a.order {
		direction := ""
		nulls := " NULLS FIRST"
		if by.Desc {
			direction = " DESC"
			nulls = " NULLS LAST"
		}
		if dialect == remotedb.MySQL {
			nulls = ""
		}
		keys[i] = dialect.Quote(a.table.columns[by.Column].name) + direction + nulls
	}
	return strings.Join(keys, ", ")
}

// rowsNeeded is the limit and the offset together, or zero for all rows.
func (a *access) rowsNeeded(p probe) (needed int64) {
	for i, t := range a.terms {
		count, _ := p[i].(int64)
		switch {
		case t.op != vtab.OpLIMIT && t.op != vtab.OpOFFSET:
		case count > MaxRows || count <= 0 && t.op == vtab.OpLIMIT:
			return 0
		default:
			needed += max(0, count)
		}
	}
	return needed
}

// condition gives SQL that is true wherever the constraint holds for any of the values, or nothing if there is none.
func (q *remoteQuery) condition(c column, op vtab.ConstraintOp, values []driver.Value) string {
	name := q.dialect.Quote(c.name)
	switch {
	case op == vtab.OpISNULL && c.class != float: // SQLite takes a NaN for NULL
		return name + " IS NULL"
	case op == vtab.OpISNOTNULL:
		return name + " IS NOT NULL"
	case op == vtab.OpLIKE:
		return q.like(name, values)
	case c.class == text:
		return q.oneOfTexts(c, values)
	case c.class == integer || c.class == decimal:
		return compareNumbers(name, c, op, values)
	case c.class == boolean:
		return compareNumbers("CAST("+name+" AS integer)", c, op, values)
	case c.class == date || c.class == timestamp:
		return withinDays(name, op, values)
	}
	return ""
}

func (q *remoteQuery) bind(argument string) string {
	q.arguments = append(q.arguments, argument)
	return q.dialect.Placeholder(len(q.arguments))
}

func (q *remoteQuery) oneOfTexts(c column, values []driver.Value) string {
	texts, ok := distinct(values, sendable)
	if !ok {
		return ""
	}
	name := q.dialect.Quote(c.name)
	switch {
	case q.dialect == remotedb.MySQL && !isASCII(strings.Join(texts, "")):
		// MySQL refuses to compare a column with a character that its set lacks.
		name = "CONVERT(" + name + " USING utf8mb4)"
	case q.dialect == remotedb.Postgres && (c.remoteType == "UUID" || c.remoteType == "CHAR"):
		name = "CAST(" + name + " AS text)"
	}
	for i, argument := range texts {
		texts[i] = q.bind(argument)
	}
	return name + " IN (" + strings.Join(texts, ", ") + ")"
}

// like ignores the case of ASCII letters, as SQLite does.
func (q *remoteQuery) like(name string, values []driver.Value) string {
	patterns, ok := distinct(values, sendable)
	if !ok || len(patterns) != 1 || !isASCII(patterns[0]) || strings.Contains(patterns[0], `\`) {
		return ""
	}
	pattern := q.bind(strings.ToLower(patterns[0]))
	if q.dialect == remotedb.MySQL {
		return "LOWER(CONVERT(" + name + " USING utf8mb4)) LIKE " + pattern
	}
	return "lower(CAST(" + name + ` AS text) COLLATE "C") LIKE ` + pattern
}

func compareNumbers(name string, c column, op vtab.ConstraintOp, values []driver.Value) string {
	numbers, ok := distinct(values, func(value driver.Value) (string, bool) { return literal(c, value) })
	if !ok {
		return ""
	}
	least := slices.MinFunc(numbers, sandbox.CompareDecimals)
	greatest := slices.MaxFunc(numbers, sandbox.CompareDecimals)
	switch op {
	case vtab.OpGT:
		return name + " > " + least
	case vtab.OpGE:
		return name + " >= " + least
	case vtab.OpLT:
		return name + " < " + greatest
	case vtab.OpLE:
		return name + " <= " + greatest
	}
	return name + " IN (" + strings.Join(numbers, ", ") + ")"
}

// withinDays narrows to whole days, the part of a time's text on which every server agrees.
func withinDays(name string, op vtab.ConstraintOp, values []driver.Value) string {
	days, ok := distinct(values, dayOf)
	if !ok {
		return ""
	}
	last, _ := time.Parse(time.DateOnly, days[len(days)-1]) // dayOf has checked it
	from := name + " >= '" + days[0] + "'"
	before := name + " < '" + last.AddDate(0, 0, 1).Format(time.DateOnly) + "'"
	switch op {
	case vtab.OpGT, vtab.OpGE:
		return from
	case vtab.OpLT, vtab.OpLE:
		return before
	}
	return from + " AND " + before
}

func dayOf(value driver.Value) (string, bool) {
	written, _ := value.(string)
	day, err := time.Parse(time.DateOnly, written[:min(len(written), len(time.DateOnly))])
	return day.Format(time.DateOnly), err == nil && day.Year() > 1000 && day.Year() < 9999
}

func isBound(op vtab.ConstraintOp) bool {
	return op == vtab.OpLT || op == vtab.OpLE || op == vtab.OpGT || op == vtab.OpGE
}

// distinct writes the values, sorted and once each. It fails if any cannot be written.
func distinct(values []driver.Value, write func(driver.Value) (string, bool)) (texts []string, ok bool) {
	texts = make([]string, len(values))
	for i, value := range values {
		texts[i], ok = write(value)
		if !ok {
			return nil, false
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts), true
}
