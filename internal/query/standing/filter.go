package standing

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"shelfd/internal/query/sandbox"
)

// filter evaluates a query in which each event makes its own rows. An event is evaluated once, as it comes.
type filter struct {
	relation *relation
	// statement is the query, with each row's seq as one more column.
	statement *sandbox.Statement
	cursor    cursor
	// made holds the result, oldest first, and then the rows of events that are yet to come in.
	made   []madeRow
	result resultSize
}

type madeRow struct {
	seq int64
	row string
}

func (r *relation) prepareFilter(ctx context.Context, p *plan, s shape) (start func() evaluator, err error) {
	seq := following(s.core.list, ", "+sandbox.Quote(p.uses[0].alias)+`.seq AS "the seq"`)
	statement, err := r.prepare(ctx, p.render(p.tokens, append(p.windowEdits(inBounds), seq)...), maxResultRows)
	return func() evaluator { return &filter{relation: r, statement: statement} }, err
}

func (f *filter) moveTo(ctx context.Context, to bounds) (change, error) {
	var entered, left []string
	low := to.lows[0]
	for f.result.rows > 0 && f.made[0].seq <= low {
		left = append(left, f.made[0].row)
		f.result.add(-1, f.made[0].row)
		f.made = dropFirst(f.made)
	}
	for len(f.made) > 0 && f.made[0].seq <= low {
		f.made = dropFirst(f.made)
	}
	for {
		for _, next := range f.made[f.result.rows:] {
			if next.seq > to.through {
				break
			}
			entered = append(entered, next.row)
			f.result.add(1, next.row)
		}
		if err := f.result.check(); err != nil || int64(f.cursor) >= to.through {
			return difference(left, entered), err
		}
		if err := f.cursor.advance(low, f.relation.loaded, func(stretch bounds) error { return f.take(ctx, stretch) }); err != nil {
			return change{}, err
		}
	}
}

func (f *filter) take(ctx context.Context, stretch bounds) error {
	result, err := f.relation.run(ctx, f.statement, stretch.args())
	if err != nil {
		return err
	}
	last := len(result.Columns) - 1
	made := make([]madeRow, len(result.Rows))
	for i, row := range result.Rows {
		made[i].row = string(row[:last].Object(result.Columns))
		if made[i].seq, err = strconv.ParseInt(string(row[last]), 10, 64); err != nil {
			return err
		}
	}
	slices.SortStableFunc(made, func(a, b madeRow) int { return cmp.Compare(a.seq, b.seq) })
	f.made = append(f.made, made...)
	return nil
}

func (f *filter) rows() []string {
	rows := make([]string, f.result.rows)
	for i := range rows {
		rows[i] = f.made[i].row
	}
	return rows
}

func (f *filter) size() resultSize { return f.result }

// dropFirst shortens a queue, and lets go of what it dropped.
func dropFirst[T any](queue []T) []T {
	clear(queue[:1])
	return queue[1:]
}
