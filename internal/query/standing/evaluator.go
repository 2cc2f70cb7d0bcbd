package standing

import (
	"context"
	"slices"

	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
)

// Evaluation is the way in which a query's result is kept up.
type Evaluation string

// The ways of evaluation.
const (
	// Incremental evaluates only the rows and groups that a change touches.
	Incremental Evaluation = "incremental"
	// Full runs the query over its whole windows at each change.
	Full Evaluation = "full"
)

// bounds place the windows: each holds what follows its low, through one seq. They only move forward.
type bounds struct {
	through int64
	lows    []int64
}

// args are ?1, ?2… of a plan's SQL.
func (b bounds) args() []any {
	args := []any{b.through}
	for _, low := range b.lows {
		args = append(args, low)
	}
	return args
}

// change is the rows that entered a result and those that left it, as JSON objects.
type change struct{ entered, left []string }

func difference(before, after []string) change {
	return change{entered: without(after, before), left: without(before, after)}
}

// evaluator keeps a query's result. It starts with none.
type evaluator interface {
	moveTo(ctx context.Context, to bounds) (change, error)
	rows() []string
	size() resultSize
}

type resultSize struct{ rows, bytes int }

// add counts rows in, or with a sign of -1 out.
func (s *resultSize) add(sign int, rows ...string) {
	for _, row := range rows {
		s.rows += sign
		s.bytes += sign * len(row)
	}
}

func (s resultSize) check() error {
	switch {
	case s.rows > maxResultRows:
		return errTooManyRows()
	case s.bytes > maxResultBytes:
		return sandbox.TooLarge("the result is larger than %d MiB", maxResultBytes>>20)
	}
	return nil
}

func errTooManyRows() error {
	return sandbox.TooLarge("the result has more than %d rows", maxResultRows)
}

// newEvaluator chooses the incremental way wherever it is sure to give the same result.
func (r *relation) newEvaluator(ctx context.Context, p *plan) (evaluator, Evaluation, error) {
	s, ok := p.shapeOf()
	if !ok {
		return &full{relation: r}, Full, nil
	}
	prepare := r.prepareFilter
	if s.core.grouped() {
		prepare = r.prepareGroups
	}
	start, err := prepare(ctx, p, s)
	switch {
	// The query itself compiles, so this is a part that cannot stand alone, such as a WHERE that names a result column.
	case sandbox.IsFault(err):
		return &full{relation: r}, Full, nil
	case err != nil:
		return nil, "", err
	case p.readsProducts:
		return &overProducts{evaluator: start(), start: start, conn: r.conn}, Incremental, nil
	}
	return start(), Incremental, nil
}

// full runs the whole query each time.
type full struct {
	relation *relation
	result   []string
}

func (f *full) moveTo(ctx context.Context, to bounds) (change, error) {
	result, err := f.relation.rows(ctx, f.relation.statement, to.args())
	if err != nil {
		return change{}, err
	}
	before := f.result
	f.result = result
	return difference(before, result), nil
}

func (f *full) rows() []string { return f.result }

func (f *full) size() (size resultSize) {
	size.add(1, f.result...)
	return size
}

// overProducts starts an incremental evaluator afresh when the catalogue changes, since that may touch any row.
type overProducts struct {
	evaluator
	start   func() evaluator
	conn    *sandbox.Conn
	edition string
}

func (o *overProducts) moveTo(ctx context.Context, to bounds) (made change, err error) {
	err = o.conn.WithProducts(ctx, func(edition string) (err error) {
		if edition == o.edition {
			made, err = o.evaluator.moveTo(ctx, to)
			return err
		}
		before := o.rows()
		o.edition = edition
		o.evaluator = o.start()
		_, err = o.evaluator.moveTo(ctx, to)
		made = difference(before, o.rows())
		return err
	})
	return made, err
}

// stretchEvents is how many events one statement of an incremental evaluator takes.
const stretchEvents = 512

// cursor is the last seq that an incremental evaluator has taken from its relation.
type cursor int64

// advance gives take the next stretch of a window, which may reach past the present bounds to save statements.
// A stretch that gives too much is halved, so take must keep nothing when it fails.
func (c *cursor) advance(low, loaded int64, take func(stretch bounds) error) error {
	after := max(int64(*c), low)
	for length := int64(stretchEvents); ; length /= 2 {
		end := min(after+length, loaded)
		err := take(bounds{end, slices.Repeat([]int64{after}, maxWindows)})
		if length == 1 || !fault.HasCode(err, sandbox.CodeTooLarge) {
			*c = cursor(end)
			return err
		}
	}
}
