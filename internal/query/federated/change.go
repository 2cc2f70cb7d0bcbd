package federated

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb/wrapper"
)

const (
	// maxChangeBytes bounds the rows that one statement changes.
	maxChangeBytes = 32 << 20
	// rowsInTrip go to a source at once, within its limit on arguments.
	rowsInTrip      = 1000
	argumentsInTrip = 30_000
	bytesInTrip     = 1 << 20
)

// change carries out one statement: it selects the rows here, and sends the source a change for each.
type change struct {
	statement
	target *table
	// set are the columns that get values.
	set []column
}

// edit is an UPDATE or DELETE of the rows that have one identity. There is one row, if the table has a key.
type edit struct {
	identity, values row
	// rowIDs tell rows that are alike from one row that a join gives twice.
	rowIDs map[int64]bool
}

// apply gives how many rows the statement changed.
func (r *run) apply(ctx context.Context, s statement) (int, error) {
	r.forget()
	c := change{statement: s, target: r.tableOf(s)}
	if err := c.findColumns(); err != nil {
		return 0, err
	}
	if s.verb == Insert {
		return c.insert(ctx)
	}
	identity := c.target.identity()
	if len(identity) == 0 {
		return 0, c.errNoKey()
	}
	edits, err := c.edits(ctx, identity)
	if err != nil {
		return 0, err
	}
	return c.send(ctx, identity, edits)
}

func (c *change) label() string { return c.source + "." + localName(c.table) }

func (c *change) findColumns() error {
	if c.verb == Insert && len(c.columns) == 0 {
		c.set = c.target.columns
	}
	for _, name := range c.columns {
		at := slices.IndexFunc(c.target.columns, func(known column) bool { return strings.EqualFold(known.name, name) })
		switch {
		case at < 0:
			return sandbox.Wrong("%s has no column %s", c.label(), name).WithFix("correct its name")
		case slices.Contains(c.set, c.target.columns[at]):
			return sandbox.Wrong("the column %s is named twice", name).WithFix("remove one")
		}
		c.set = append(c.set, c.target.columns[at])
	}
	return nil
}

// identity gives the columns that find a row again at its source: a key, or else all that compare exactly.
func (t *table) identity() []column {
	for _, key := range t.statistics.Keys {
		parts := slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return !slices.Contains(key, c.name) })
		// MySQL may have given the table a key that it does not show.
		if len(parts) == len(key) {
			return parts
		}
	}
	return slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool {
		return c.class == opaque || c.class == float || c.class == blob
	})
}

func (c *change) errNoKey() error {
	return notAllowed("the rows of "+c.label()+" cannot be changed one by one",
		"give the table a primary key, and check that no trigger or cascade changes its other rows")
}

func numbered(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("c", i))
	}
	return names
}

// selectRows runs a SELECT, and keeps its values as SQLite gives them.
func (r *run) selectRows(ctx context.Context, query string) (rows []row, err error) {
	compiled, err := r.conn.Prepare(ctx, query, MaxRows)
	if err != nil {
		return nil, err
	}
	defer compiled.Close()
	err = r.passes(ctx, func() error {
		rows = nil
		size := 0
		return compiled.Each(ctx, func(values []driver.Value) error {
			kept := make(row, len(values))
			for i, value := range values {
				kept[i] = value
			}
			rows = append(rows, kept)
			size += wrapper.Size(kept)
			if size > maxChangeBytes {
				return sandbox.TooLarge("the statement changes more than %d MiB of rows", maxChangeBytes>>20)
			}
			return nil
		})
	})
	return rows, err
}

func (c *change) insert(ctx context.Context) (int, error) {
	// The name is for SQLite's message about a wrong number of values.
	name := sandbox.Quote(c.label())
	rows, err := c.target.run.selectRows(ctx, fmt.Sprintf("%sSELECT * FROM (WITH %s (%s) AS (%s) SELECT * FROM %[2]s)",
		c.with, name, strings.Join(numbered(len(c.set)), ", "), c.rows))
	if err != nil {
		return 0, err
	}
	for left := rows; len(left) > 0; {
		trip := remoteWrite{dialect: c.target.source.Dialect}
		count, err := trip.insert(c.table, c.set, left)
		if err != nil {
			return 0, err
		}
		if _, err := c.target.source.Run(ctx, trip.text, [][]any{trip.arguments}); err != nil {
			return 0, c.target.source.failure(err)
		}
		left = left[count:]
	}
	return len(rows), nil
}

// selectTargets gives each row's rowid, its identity and its new values.
func (c *change) selectTargets(ctx context.Context, identity []column) ([]row, error) {
	qualifier := sandbox.Quote(c.source) + "." + sandbox.Quote(localName(c.table))
	from := " FROM " + c.from + qualifier
	if c.alias != "" {
		qualifier = sandbox.Quote(c.alias)
		from += " AS " + qualifier
	}
	// An aggregate among the values would fold all rows into one. In a WHERE, SQLite refuses it.
	values := strings.Join(append([]string{"0", "0"}, c.values...), ", ")
	check, err := c.target.run.conn.Prepare(ctx, c.with+"SELECT 1"+from+" WHERE coalesce("+values+")", 1)
	if err != nil {
		return nil, err
	}
	check.Close()
	selected := []string{qualifier + "._rowid_"}
	for _, part := range identity {
		selected = append(selected, qualifier+"."+sandbox.Quote(part.name))
	}
	return c.target.run.selectRows(ctx, c.with+"SELECT "+strings.Join(append(selected, c.values...), ", ")+from+c.where)
}

func (c *change) edits(ctx context.Context, identity []column) (edits []*edit, err error) {
	rows, err := c.selectTargets(ctx, identity)
	if err != nil {
		return nil, err
	}
	known := map[string]*edit{}
	for _, selected := range rows {
		rowID, _ := selected[0].(int64)
		next := &edit{selected[1 : 1+len(identity)], selected[1+len(identity):], map[int64]bool{}}
		key := fmt.Sprintf("%#v", next.identity)
		earlier := known[key]
		switch {
		case earlier == nil:
			known[key] = next
			edits = append(edits, next)
		case fmt.Sprintf("%#v", earlier.values) == fmt.Sprintf("%#v", next.values):
		case earlier.rowIDs[rowID]:
			// SQLite would pick one by chance, such as the count of one shelf out of three.
			return nil, sandbox.Wrong("the row %v of %s would get both %v and %v", next.identity, c.label(), earlier.values, next.values).
				WithFix("make FROM give one row for each, with GROUP BY in a subquery")
		default:
			return nil, c.errNoKey()
		}
		known[key].rowIDs[rowID] = true
	}
	return edits, nil
}

// send checks that each edit meets exactly the rows that were selected for it.
func (c *change) send(ctx context.Context, identity []column, edits []*edit) (changed int, err error) {
	for len(edits) > 0 {
		text, runs, err := c.nextTrip(identity, edits)
		if err != nil {
			return 0, err
		}
		matched, err := c.target.source.Run(ctx, text, runs)
		if err != nil {
			return 0, c.target.source.failure(err)
		}
		for i, count := range matched {
			if count != int64(len(edits[i].rowIDs)) {
				return 0, c.errNoKey()
			}
			changed += int(count)
		}
		edits = edits[len(runs):]
	}
	return changed, nil
}

// nextTrip gives the arguments of the first edits that share a statement.
func (c *change) nextTrip(identity []column, edits []*edit) (text string, runs [][]any, err error) {
	for _, next := range edits[:min(len(edits), rowsInTrip)] {
		write := remoteWrite{dialect: c.target.source.Dialect}
		if err := write.edit(c.table, c.set, identity, next); err != nil {
			return "", nil, err
		}
		if len(runs) > 0 && write.text != text {
			break
		}
		text = write.text
		runs = append(runs, write.arguments)
	}
	return text, runs, nil
}
