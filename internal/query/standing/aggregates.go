package standing

import (
	"slices"
	"strings"

	"shelfd/internal/query/sandbox"
)

// aggregateFunctions are all that SQLite knows here.
var aggregateFunctions = []string{
	"avg", "count", "decimal_sum", "max", "min", "sum", "total",
	"geopoly_group_bbox", "group_concat", "string_agg", "median", "percentile", "percentile_cont", "percentile_disc",
	"json_group_array", "json_group_object", "jsonb_group_array", "jsonb_group_object",
}

// aggregate is one call of an aggregate function.
type aggregate struct {
	function               string
	distinct               bool
	call, argument, filter sandbox.Tokens
	// nested marks one in a subquery. Only its columns tell whose rows it adds up.
	nested bool
}

func aggregatesIn(tokens sandbox.Tokens) (found []aggregate) {
	subqueryEnd := 0
	for i, token := range tokens {
		if !tokens.At(i + 1).Is("(") {
			if token.Is("(") && tokens.At(i+1).Is("SELECT", "WITH", "VALUES") {
				subqueryEnd = max(subqueryEnd, closing(tokens, i))
			}
			continue
		}
		if !slices.ContainsFunc(aggregateFunctions, token.Names) {
			continue
		}
		end := closing(tokens, i+1)
		a := aggregate{function: strings.ToLower(token.Text), argument: tokens[i+2 : end], nested: i < subqueryEnd}
		if a.picksARow() && len(commaSeparated(a.argument)) > 1 {
			continue
		}
		if a.argument.At(0).Is("DISTINCT", "ALL") {
			a.distinct = a.argument[0].Is("DISTINCT")
			a.argument = a.argument[1:]
		}
		if tokens.At(end+1).Is("FILTER") && tokens.At(end+2).Is("(") && tokens.At(end+3).Is("WHERE") {
			start := end + 4
			end = closing(tokens, end+2)
			a.filter = tokens[start:end]
		}
		a.call = tokens[i : end+1]
		found = append(found, a)
	}
	return found
}

func (b block) aggregates() []aggregate {
	var found []aggregate
	for _, c := range b.columns {
		found = append(found, aggregatesIn(c.expression)...)
	}
	return append(found, aggregatesIn(b.having)...)
}

// grouped reports whether a row of the result may stand for several that came in.
func (b block) grouped() bool { return b.distinct || len(b.groupBy) > 0 || len(b.aggregates()) > 0 }

// picksARow marks min and max. They stay in the SQL, which is shown the row that they would pick.
func (a aggregate) picksARow() bool { return a.function == "min" || a.function == "max" }

// newTally gives nil for an aggregate that cannot be kept up row by row.
func (a aggregate) newTally() tally {
	switch {
	case a.nested, (a.distinct || a.picksARow()) && mentionsPrice(a.argument):
		return nil
	case a.function == "min":
		return &extreme{sign: -1}
	case a.function == "max":
		return &extreme{sign: 1}
	case a.function == "count" && a.distinct:
		return distinctCount{}
	case a.distinct:
		return nil
	case a.function == "count":
		return new(count)
	case a.function == "decimal_sum":
		return &decimalSum{places: map[int32]int{}}
	case a.function == "sum", a.function == "total", a.function == "avg":
		return &sum{function: a.function}
	}
	return nil
}

// mentionsPrice finds text that SQLite compares as a number, and we would not.
func mentionsPrice(tokens sandbox.Tokens) bool {
	return slices.ContainsFunc(tokens, func(t sandbox.Token) bool {
		return isName(t) && strings.HasSuffix(strings.ToLower(t.Text), "price")
	})
}

// termSQL is what one row gives to an aggregate. NULL gives nothing.
func (p *plan) termSQL(a aggregate) string {
	term := p.renderAlone(a.argument)
	if term == "" || term == "*" {
		term = "1"
	}
	if a.filter != nil {
		term = "CASE WHEN " + p.renderAlone(a.filter) + " THEN " + term + " END"
	}
	// The sum of one row is that row's value, made a number by SQLite's own rules.
	switch a.function {
	case "sum", "total", "avg":
		return `(SELECT sum("the term") FROM (SELECT ` + term + ` AS "the term"))`
	case "decimal_sum":
		return "decimal_add(" + term + ", 0)"
	}
	return term
}
