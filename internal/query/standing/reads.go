package standing

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/query/sandbox"
)

const (
	// ringReads is how far a query may fall behind the readers. Past that it misses reads, for they never wait.
	ringReads = 1 << 17
	// maxWindowReads is lower than for events, since these windows are all in memory.
	maxWindowReads = 250_000
)

// ring holds the latest reads for as long as a query watches them.
type ring struct {
	watchers atomic.Int32
	newest   atomic.Int64
	grown    wait.Signal

	mutex sync.Mutex
	// reads has the read with each seq at seq % ringReads.
	reads []read
}

type read struct {
	reader, tag string
	unixNano    int64
	// measure is a weight in grams, or a tag's strength in dBm if it has one.
	measure         float64
	antenna         int32
	weight, hasRSSI bool
}

// Observe offers a reader's report to the queries that watch reads. It never waits for one.
func (e *Engine) Observe(report events.Report) {
	if e.reads.watchers.Load() > 0 {
		e.reads.add(e.clock().Wall, report)
	}
}

func (r *ring) add(now time.Time, report events.Report) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.reads == nil {
		return
	}
	seq := r.newest.Load()
	for i := range report.Reads {
		from := &report.Reads[i]
		weight := from.Kind == events.ReadWeight
		tagIsThere := from.Kind == events.ReadSeen || from.Kind == events.ReadPresent || from.Kind == events.ReadTap
		if from.Stale || from.Retained || !weight && !tagIsThere {
			continue
		}
		measure := from.RSSI
		if weight {
			measure = from.Grams
		}
		seq++
		r.reads[seq%ringReads] = read{
			report.Reader, from.Tag, now.UnixNano(), measure, int32(max(from.Antenna, 1)), weight, from.HasRSSI && !weight,
		}
	}
	if r.newest.Swap(seq) < seq {
		r.grown.Fire()
	}
}

// watch keeps the ring filled until stop is called.
func (r *ring) watch() (stop func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.watchers.Add(1) == 1 {
		r.reads = make([]read, ringReads)
	}
	return sync.OnceFunc(func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.watchers.Add(-1) == 0 {
			r.reads = nil
		}
	})
}

// copyTo appends the reads that follow after, up to through. The first ones may have been overwritten.
func (r *ring) copyTo(page []read, after, through int64) []read {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for seq := max(after, r.newest.Load()-ringReads) + 1; seq <= through; seq++ {
		page = append(page, r.reads[seq%ringReads])
	}
	return page
}

// readField is a column of the table reads. value gives nil for NULL.
type readField struct {
	name, sqlType string
	value         func(*read) any
}

var readFields = []readField{
	{"time", "TEXT", func(r *read) any { return events.Time{Time: time.Unix(0, r.unixNano)}.String() }},
	{"reader", "TEXT", func(r *read) any { return r.reader }},
	{"antenna", "INTEGER", func(r *read) any { return int64(r.antenna) }},
	{"tag", "TEXT", func(r *read) any { return sqlrows.OrNull(r.tag) }},
	{"rssi_dbm", "REAL", func(r *read) any { return r.measureIf(r.hasRSSI) }},
	{"grams", "REAL", func(r *read) any { return r.measureIf(r.weight) }},
}

func (r *read) measureIf(has bool) any {
	if !has {
		return nil
	}
	return r.measure
}

// readsInput gives one query the reads.
type readsInput struct {
	ring *ring
	// columns are those that the query uses.
	columns []readField
	insert  string
	missed  *atomic.Int64
	page    []read
}

func newReadsInput(r *ring, p *plan, missed *atomic.Int64) *readsInput {
	in := &readsInput{ring: r, missed: missed}
	names := []string{"seq"}
	for _, c := range readFields {
		if p.readsColumn(c.name) {
			in.columns = append(in.columns, c)
			names = append(names, c.name)
		}
	}
	in.insert = "INSERT INTO temp.held (" + strings.Join(names, ", ") + ") VALUES ROWS"
	return in
}

func (in *readsInput) head() int64 { return in.ring.newest.Load() }

func (in *readsInput) beyond(seq int64) <-chan struct{} {
	grown := in.ring.grown.Next()
	if in.head() <= seq {
		return grown
	}
	closed := make(chan struct{})
	close(closed)
	return closed
}

func (in *readsInput) open(ctx context.Context, archive *sandbox.Archive) (*sandbox.Conn, error) {
	conn, err := archive.OpenInMemory(ctx, "products")
	if err != nil {
		return nil, err
	}
	columns := "seq INTEGER PRIMARY KEY"
	for _, c := range readFields {
		columns += ", " + c.name + " " + c.sqlType
	}
	return withTable(ctx, conn, columns)
}

func (in *readsInput) load(ctx context.Context, conn *sandbox.Conn, after, through int64) ([]arrival, error) {
	in.page = in.ring.copyTo(slices.Grow(in.page[:0], int(through-after)), after, through)
	first := through - int64(len(in.page)) + 1
	in.missed.Add(first - 1 - after)
	arrivals := make([]arrival, len(in.page))
	insert := sqlrows.NewBatch(in.insert)
	row := make([]any, 1+len(in.columns))
	for i := range in.page {
		r := &in.page[i]
		arrivals[i] = arrival{seq: first + int64(i), stamp: time.Unix(0, r.unixNano)}
		row[0] = arrivals[i].seq
		for j, c := range in.columns {
			row[1+j] = c.value(r)
		}
		insert.Add(row...)
	}
	return arrivals, conn.Insert(ctx, insert)
}
