package federated

import (
	"math"
	"slices"

	"modernc.org/sqlite/vtab"
)

const (
	// unknownRows is the size of a table whose source gives none.
	unknownRows = 1_000_000
	// rowCost is that of a fetched row, where one of SQLite's own costs about 1.
	rowCost = 10
	// boundShare is the share of the rows that a range or a pattern is taken to keep.
	boundShare = 1.0 / 3

	// flagValues is MySQL's own guess for a column with no index.
	flagValues = 10

	// indexedRows are enough for SQLite to index a local table that comes after a remote one.
	indexedRows = 500
	// scanRows keeps the scan of even a tiny table dearer than asking it by key.
	scanRows = 1000
)

func (t *table) size() float64 {
	if t.statistics.Rows == 0 {
		return unknownRows
	}
	return t.statistics.Rows
}

// rowsPerProbe estimates how many rows the source gives for one value of each term.
func (a *access) rowsPerProbe() (rows float64, keyed bool) {
	t := a.table
	rows = t.size()
	var equal []string
	for _, by := range a.terms {
		switch {
		case !t.narrows(by) || t.run.collates || by.op == vtab.OpISNOTNULL:
		case by.op != vtab.OpEQ:
			rows *= boundShare
		case t.columns[by.column].isSent() && !slices.Contains(equal, t.columns[by.column].name):
			equal = append(equal, t.columns[by.column].name)
			rows /= a.distinct(t.columns[by.column].name)
		}
	}
	for _, key := range t.statistics.Keys {
		if !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(equal, name) }) {
			return 1, true
		}
	}
	return max(1, rows), len(equal) > 0
}

// distinct guesses for a column that the source has not counted. In an access that would
// come before its join, it is likely a flag. In any other, it is likely what the join is on.
func (a *access) distinct(column string) float64 {
	if counted := a.table.statistics.Distinct[column]; counted >= 1 {
		return counted
	}
	if a.leads {
		return flagValues
	}
	return math.Sqrt(a.table.size())
}

// price makes SQLite choose the order of a join that fetches the fewest rows.
func (a *access) price(info *vtab.IndexInfo) {
	a.leads = slices.ContainsFunc(info.Constraints, func(c vtab.Constraint) bool {
		return c.Op == vtab.OpEQ && !c.Usable && !slices.Contains(a.terms, term{c.Column, c.Op})
	})
	rows, keyed := a.rowsPerProbe()
	info.EstimatedRows = int64(rows)
	// Of two ways that fetch as much, the one with more terms finds its rows sooner.
	tieBreak := 1 + 1/float64(1+len(a.terms))
	if !a.table.run.readsLocal {
		info.EstimatedCost = rows * rowCost * tieBreak
		return
	}
	// SQLite takes every local table for a million rows, and would rather fetch as many than
	// ask for each. A cost that grows steeply has the local side go first, whose keys are few.
	info.EstimatedRows = max(info.EstimatedRows, indexedRows)
	if !keyed {
		rows += scanRows
	}
	info.EstimatedCost = math.Pow(rows, 4) * rowCost * tieBreak
}

// estimate is how many rows a fetch should give. With no probes it is the whole table.
func (a *access) estimate(probes int, limit int64) int64 {
	rows := a.table.size()
	if perProbe, _ := a.rowsPerProbe(); probes > 0 {
		rows = min(rows, perProbe*float64(probes))
	}
	if limit > 0 {
		rows = min(rows, float64(limit))
	}
	return int64(math.Round(rows))
}
