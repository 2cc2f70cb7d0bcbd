package federated

import (
	"context"
	"database/sql/driver"
	"fmt"
	"hash/fnv"
	"slices"

	"modernc.org/sqlite/vtab"
)

const (
	keysInFetch = 1000
	// Past maxProbes or maxProbeBytes, fetching the whole table becomes the cheaper way.
	maxProbes     = 100_000
	maxProbeBytes = 8 << 20
)

// term is a constraint on a column, whose value comes with each probe.
type term struct {
	column int
	op     vtab.ConstraintOp
}

// probe is one request for rows: a value for each of an access's terms.
type probe []driver.Value

func (p probe) key() string { return fmt.Sprintf("%#v", []driver.Value(p)) }

// access is one way in which a statement reads a table, and the rows fetched for it.
type access struct {
	table *table
	used  []int
	terms []term
	order []vtab.OrderBy
	// leads is set if it comes before a table that could have given it a key.
	leads bool

	// answers holds nil for the probes in wanted.
	answers    map[string]*batch
	wanted     []probe
	probeBytes int
	// whole, once fetched, answers every probe.
	whole *batch
	// uncut is set once a limit has proved too tight.
	uncut bool
	// fetched keeps probes that come to the same query from sending it twice.
	fetched map[string]*batch
}

// answer gives the batch that holds a probe's rows. If there is none yet, it notes the want.
func (a *access) answer(p probe) *batch {
	if a.whole != nil {
		return a.whole
	}
	key := p.key()
	found, seen := a.answers[key]
	if !seen && !a.hasTooManyProbes() && !a.matchesNothing(p) {
		a.answers[key] = nil
		a.probeBytes += len(key)
		a.wanted = append(a.wanted, p)
	}
	return found
}

func (a *access) hasTooManyProbes() bool {
	return len(a.answers) > maxProbes || a.probeBytes > maxProbeBytes
}

// matchesNothing reports whether the probe compares a column with NULL.
func (a *access) matchesNothing(p probe) bool {
	for i, t := range a.terms {
		if p[i] == nil && (t.op == vtab.OpEQ || isBound(t.op)) {
			return true
		}
	}
	return false
}

func (a *access) wantUncut(p probe) {
	a.uncut = true
	delete(a.answers, p.key())
	a.answer(p)
}

func (a *access) fetchWanted(ctx context.Context, whole bool) (err error) {
	wanted := a.wanted
	a.wanted = nil
	if whole || a.hasTooManyProbes() {
		a.whole, err = a.fetch(ctx, nil)
		return err
	}
	// A limit is each probe's own, so probes that share a query can have none.
	a.uncut = a.uncut || len(wanted) > 1
	// The terms of one query share the source's limit on arguments.
	for probes := range slices.Chunk(wanted, max(1, min(keysInFetch, 30*keysInFetch/max(1, len(a.terms))))) {
		found, err := a.fetch(ctx, probes)
		if err != nil {
			return err
		}
		for _, p := range probes {
			a.answers[p.key()] = found
		}
	}
	return nil
}

func (a *access) fetch(ctx context.Context, probes []probe) (*batch, error) {
	query := a.query(probes)
	key := fmt.Sprintf("%s %q", query.text, query.arguments)
	if found := a.fetched[key]; found != nil {
		return found, nil
	}
	columns := make([]column, len(a.used))
	for i, place := range a.used {
		columns[i] = a.table.columns[place]
	}
	rows, err := a.table.fetch(ctx, query, columns)
	if err != nil {
		return nil, err
	}
	if a.fetched == nil {
		a.fetched = map[string]*batch{}
	}
	a.fetched[key] = &batch{access: a, rows: rows, cut: query.limit > 0 && int64(len(rows)) == query.limit}
	return a.fetched[key], nil
}

// batch is the rows of one fetch.
type batch struct {
	access *access
	rows   []row
	// cut says that a limit may have kept rows back.
	cut bool

	// These are built when first needed.
	all     []int32
	indexes map[int]map[string][]int32
	ids     []int64
}

// matches gives the places of rows among which are all that match the probe.
func (b *batch) matches(p probe) []int32 {
	if b.all == nil {
		b.all = make([]int32, len(b.rows))
		b.indexes = map[int]map[string][]int32{}
		for i := range b.all {
			b.all[i] = int32(i)
		}
	}
	fewest := b.all
	for i, t := range b.access.terms {
		if t.op != vtab.OpEQ || t.column < 0 {
			continue
		}
		if key, ok := b.access.table.indexKey(t.column, p[i]); ok {
			if found := b.index(t.column)[key]; len(found) < len(fewest) {
				fewest = found
			}
		}
	}
	return fewest
}

func (b *batch) index(column int) map[string][]int32 {
	if b.indexes[column] == nil {
		index := map[string][]int32{}
		at := slices.Index(b.access.used, column)
		for i, values := range b.rows {
			if key, ok := b.access.table.indexKey(column, values[at]); ok {
				index[key] = append(index[key], int32(i))
			}
		}
		b.indexes[column] = index
	}
	return b.indexes[column]
}

// rowID is the same for a row in every batch, which SQLite needs to merge the
// branches of an OR. Rows that are alike come in the same batches, and are counted off.
func (b *batch) rowID(place int32) int64 {
	if b.ids == nil {
		alike := map[int64]int64{}
		for _, values := range b.rows {
			hash := fnv.New64a()
			fmt.Fprintf(hash, "%#v", values)
			id := int64(hash.Sum64())
			b.ids = append(b.ids, id^alike[id]<<20)
			alike[id]++
		}
	}
	return b.ids[place]
}
