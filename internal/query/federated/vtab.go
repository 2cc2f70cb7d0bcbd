package federated

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"modernc.org/sqlite/vtab"

	"shelfd/internal/remotedb"
)

const moduleName = "remote"

// module hands SQLite the tables that requests have offered. A driver can have only one of a name.
type module struct{ offered sync.Map }

// offer gives the word by which CREATE VIRTUAL TABLE finds the table.
func (m *module) offer(t *table) string {
	t.word = "t" + rand.Text()
	m.offered.Store(t.word, t)
	return t.word
}

func (m *module) withdraw(t *table) { m.offered.Delete(t.word) }

func (m *module) Create(ctx vtab.Context, args []string) (vtab.Table, error) {
	return m.Connect(ctx, args)
}

func (m *module) Connect(ctx vtab.Context, args []string) (vtab.Table, error) {
	found, _ := m.offered.Load(args[len(args)-1])
	t, ok := found.(*table)
	if !ok {
		return nil, fmt.Errorf("%s is not a table; name one as source.table", moduleName)
	}
	declarations := make([]string, len(t.columns))
	for i, c := range t.columns {
		declarations[i] = c.declaration()
	}
	return t, ctx.Declare("CREATE TABLE x (" + strings.Join(declarations, ", ") + ")")
}

// table is one remote table within one request.
type table struct {
	run        *run
	source     *source
	name, word string
	columns    []column
	statistics remotedb.Statistics
	// locks keeps others from changing the rows that are fetched, until the transaction ends.
	locks    bool
	accesses []*access
}

// BestIndex claims the constraints that can narrow a fetch. It omits none, so
// SQLite checks every row again, and a source may give more rows than match.
func (t *table) BestIndex(info *vtab.IndexInfo) error {
	a := &access{table: t, used: t.usedColumns(info.ColUsed), answers: map[string]*batch{}}
	isLimit := func(c vtab.Constraint) bool { return c.Op == vtab.OpLIMIT && c.Usable }
	limited := slices.ContainsFunc(info.Constraints, isLimit) && t.canOrder(info.OrderBy)
	for i, c := range info.Constraints {
		claimed := term{c.Column, c.Op}
		// SQLite offers its limit only to a table that takes every other constraint.
		if !c.Usable || !limited && !t.narrows(claimed) {
			continue
		}
		info.Constraints[i].ArgIndex = len(a.terms)
		a.terms = append(a.terms, claimed)
	}
	if limited {
		a.order = info.OrderBy
		info.OrderByConsumed = len(info.OrderBy) > 0
	}
	a.price(info)
	info.IdxNum = int64(len(t.accesses))
	t.accesses = append(t.accesses, a)
	return nil
}

func (t *table) usedColumns(mask uint64) (used []int) {
	const lastBit = 63 // it stands for every later column too
	for i := range t.columns {
		if mask>>min(i, lastBit)&1 == 1 {
			used = append(used, i)
		}
	}
	return used
}

func (t *table) narrows(by term) bool {
	if by.column < 0 || by.op == vtab.OpLIMIT || by.op == vtab.OpOFFSET {
		return false
	}
	switch class := t.columns[by.column].class; by.op {
	case vtab.OpEQ, vtab.OpISNULL, vtab.OpISNOTNULL:
		return true
	case vtab.OpLT, vtab.OpLE, vtab.OpGT, vtab.OpGE:
		return class == integer || class == decimal || class == date || class == timestamp
	case vtab.OpLIKE:
		return class == text
	}
	return false
}

// canOrder reports whether the source sorts as SQLite would. Text is left out, since collations differ.
func (t *table) canOrder(order []vtab.OrderBy) bool {
	for i, by := range order {
		if by.Column < 0 {
			return false
		}
		// A timestamp loses digits here, which makes ties that a later column would have to break.
		class := t.columns[by.Column].class
		if class != integer && class != decimal && class != date && (class != timestamp || i < len(order)-1) {
			return false
		}
	}
	return true
}

func (t *table) Open() (vtab.Cursor, error) { return &cursor{table: t}, nil }
func (t *table) Disconnect() error          { return nil }
func (t *table) Destroy() error             { return nil }

// cursor walks fetched rows.
type cursor struct {
	table  *table
	access *access
	probe  probe
	batch  *batch
	// left holds the places in the batch of the current row and those to come.
	left []int32
}

func (c *cursor) Filter(plan int, _ string, values []vtab.Value) error {
	c.access = c.table.accesses[plan]
	c.probe = slices.Clone(values)
	c.left = nil
	c.batch = c.access.answer(c.probe)
	if c.batch != nil {
		c.left = c.batch.matches(c.probe)
	}
	return nil
}

func (c *cursor) Next() error {
	c.left = c.left[1:]
	return nil
}

func (c *cursor) Eof() bool { //nolint:revive // the driver's name
	// SQLite wants more than its limit let us fetch: it must have rejected some rows.
	if len(c.left) == 0 && c.batch != nil && c.batch.cut {
		c.access.wantUncut(c.probe)
	}
	return len(c.left) == 0
}

func (c *cursor) Column(column int) (vtab.Value, error) {
	if at, fetched := slices.BinarySearch(c.access.used, column); fetched {
		return c.batch.rows[c.left[0]][at], nil
	}
	return nil, fmt.Errorf("the column %s was not fetched", c.table.columns[column].name)
}

func (c *cursor) Rowid() (int64, error) { return c.batch.rowID(c.left[0]), nil }
func (c *cursor) Close() error          { return nil }
