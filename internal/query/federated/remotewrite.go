package federated

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb"
	"shelfd/internal/remotedb/wrapper"
)

// serverTime is a form that both servers read. Their sessions are in UTC.
const serverTime = "2006-01-02 15:04:05.999999"

// remoteWrite is an INSERT, UPDATE or DELETE in a source's dialect. Every value is an argument.
type remoteWrite struct {
	dialect   remotedb.Dialect
	text      string
	arguments []any
}

func (w *remoteWrite) bind(c column, value any) (placeholder string, err error) {
	argument, err := c.argument(value)
	w.arguments = append(w.arguments, argument)
	return w.dialect.Placeholder(len(w.arguments)), err
}

// insert takes as many of the rows as one trip holds, and gives their count.
func (w *remoteWrite) insert(table string, columns []column, rows []row) (count int, err error) {
	var names, tuples []string
	for _, c := range columns {
		names = append(names, w.dialect.Quote(c.name))
	}
	size := 0
	for _, values := range rows[:min(len(rows), rowsInTrip, argumentsInTrip/len(columns))] {
		placeholders := make([]string, len(columns))
		for i, c := range columns {
			if placeholders[i], err = w.bind(c, values[i]); err != nil {
				return 0, err
			}
		}
		tuples = append(tuples, "("+strings.Join(placeholders, ", ")+")")
		size += wrapper.Size(values)
		if size > bytesInTrip {
			break
		}
	}
	w.text = fmt.Sprintf("INSERT INTO %s (%s) VALUES %s",
		w.dialect.QuoteTable(table), strings.Join(names, ", "), strings.Join(tuples, ", "))
	return len(tuples), nil
}

// edit writes an UPDATE, or a DELETE if no column is set.
func (w *remoteWrite) edit(table string, set, identity []column, e *edit) error {
	var assignments, conditions []string
	for i, c := range set {
		placeholder, err := w.bind(c, e.values[i])
		if err != nil {
			return err
		}
		assignments = append(assignments, w.dialect.Quote(c.name)+" = "+placeholder)
	}
	for i, c := range identity {
		condition, err := w.is(c, e.identity[i])
		if err != nil {
			return err
		}
		conditions = append(conditions, condition)
	}
	w.text = "DELETE FROM " + w.dialect.QuoteTable(table)
	if len(set) > 0 {
		w.text = "UPDATE " + w.dialect.QuoteTable(table) + " SET " + strings.Join(assignments, ", ")
	}
	w.text += " WHERE " + strings.Join(conditions, " AND ")
	return nil
}

// is gives the condition that finds a value which was fetched from the column.
func (w *remoteWrite) is(c column, value any) (string, error) {
	name := w.dialect.Quote(c.name)
	if value == nil {
		return name + " IS NULL", nil
	}
	placeholder, err := w.bind(c, value)
	moment, isTime := parseTime(value)
	if err != nil || c.class != timestamp || !isTime {
		return name + " = " + placeholder, err
	}
	// A timestamp was cut to the millisecond on its way here.
	end, err := w.bind(c, moment.Add(time.Millisecond).Format(events.TimeLayout))
	return name + " >= " + placeholder + " AND " + name + " < " + end, err
}

func parseTime(value any) (time.Time, bool) {
	written, _ := value.(string)
	moment, err := time.Parse(time.RFC3339, written)
	return moment.UTC(), err == nil
}

// argument turns SQLite's value into one that both servers store alike in the column.
func (c column) argument(value any) (any, error) {
	switch typed := value.(type) {
	case int64:
		if c.class == integer || c.class == bits {
			return typed, nil
		}
		// As a number, MySQL would take it for an enum's place.
		return c.argument(strconv.FormatInt(typed, 10))
	case float64:
		return c.floatArgument(typed)
	case string:
		return c.textArgument(typed)
	case []byte:
		if c.class != blob {
			return nil, c.errCannotTake("a blob")
		}
	}
	return value, nil
}

func (c column) floatArgument(number float64) (any, error) {
	if c.class == float {
		return strconv.FormatFloat(number, 'g', -1, 64), nil
	}
	if number == math.Trunc(number) && math.Abs(number) < maxExactFloat {
		return c.argument(int64(number))
	}
	// The 15 digits that a query shows, so that 0.1 + 0.2 is stored as 0.3.
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64) // it parses what it wrote
	return c.textArgument(strconv.FormatFloat(shown, 'f', -1, 64))
}

func (c column) textArgument(value string) (any, error) {
	switch c.class {
	case blob:
		return []byte(value), nil
	case integer, bits:
		// A decimal such as 7.00 is whole. MySQL would round one that is not.
		whole, fraction, _ := strings.Cut(strings.TrimSpace(value), ".")
		if strings.Trim(fraction, "0") != "" {
			return nil, c.errCannotTake(value)
		}
		if number, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return number, nil
		}
	case date, timestamp:
		if moment, isTime := parseTime(value); isTime {
			return moment.Format(serverTime), nil
		}
	}
	return value, nil
}

func (c column) errCannotTake(what string) error {
	return sandbox.Wrong("the column %s, of type %s, cannot take %s", c.name, c.remoteType, what).
		WithFix("convert it, with round or CAST")
}
