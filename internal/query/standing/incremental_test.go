package standing

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
)

var seedFlag = flag.Uint64("seed", 1, "the seed of the random logs")

// In these queries {w} is a window and {short} a shorter one.
var incrementalQueries = []string{
	"SELECT * FROM events {w} WHERE quantity > 1",
	"SELECT shelf, quantity + 1 FROM events {w} e WHERE kind = 'picked_up' -- a comment\n",
	"SELECT DISTINCT shelf, kind FROM events {w}",
	"SELECT e.shelf, p.name, p.price FROM products p JOIN events {w} e ON p.key = product_key WHERE p.price > 9.5",
	"SELECT shelf, name FROM events {w} LEFT JOIN products ON key = product_key",
	"SELECT count(*), sum(quantity), total(quantity), avg(quantity), min(tag), count(tag) FROM events {w} WHERE kind = 'sold'",
	"SELECT shelf, kind, count(DISTINCT tag) n FROM events {w} GROUP BY 1, kind HAVING n > 1",
	"SELECT shelf, tag, max(quantity) FROM events {w} GROUP BY shelf",
	"SELECT shelf, tag FROM events {w} GROUP BY shelf HAVING count(*) FILTER (WHERE kind = 'sold') >= 2",
	"SELECT upper(shelf) AS place, sum(quantity * 0.1), sum(tag), sum(quantity || '') FROM events {w} GROUP BY place",
	"SELECT lower(tag) AS shelf, count(*) FROM events {w} GROUP BY shelf",
	"SELECT count(*) FROM events {w} GROUP BY iif(seq % 2, quantity, quantity * 1.0)",
	"SELECT max(iif(seq % 3, quantity, tag)), min(iif(seq % 2, quantity * 0.5, shelf)) FROM events {w}",
	"SELECT brand, sum(amount), decimal_sum(price) FROM events {w} JOIN products ON key = product_key GROUP BY brand",
	"SELECT c.value ->> '$.product.key' k, sum(c.value ->> 'quantity'), max(c.value ->> 'quantity') " +
		"FROM events {w}, json_each(body, '$.counts') c WHERE shelf = 'a' OR shelf = 'b' GROUP BY k",
	`SELECT shelf FROM (SELECT shelf, count(*) FROM events {w} GROUP BY 1) WHERE "count(*)" > 3`,
	"SELECT name, n FROM (SELECT product_key, count(*) n FROM events {w} GROUP BY 1) JOIN products ON key = product_key",
	"SELECT shelf, kind FROM events {short} WHERE seq IN (SELECT min(seq) FROM events {w} GROUP BY tag)",
	"SELECT shelf, kind FROM events {w} WHERE seq IN (SELECT max(seq) FROM events {short} GROUP BY tag HAVING count(*) > 1)",
	"SELECT tag FROM (SELECT max(seq) AS seq, tag FROM events {w} GROUP BY tag) WHERE seq NOT IN (SELECT seq FROM events {short})",
}

func withWindows(query, window, short string) string {
	return strings.NewReplacer("{w}", window, "{short}", short).Replace(query)
}

func TestQueriesThatMixRowsKeepTheFullWay(t *testing.T) {
	_, engine := newEngine(t)
	for _, query := range []string{
		"SELECT shelf FROM events {w} ORDER BY seq DESC LIMIT 1",
		"SELECT shelf FROM events {w} UNION SELECT 'a'",
		"SELECT row_number() OVER () FROM events {w}",
		"SELECT group_concat(tag) FROM events {w} GROUP BY shelf",
		"SELECT sum(DISTINCT quantity) FROM events {w}",
		"SELECT DISTINCT count(*) FROM events {w} GROUP BY shelf",
		"SELECT (SELECT count(e.seq)) FROM events {w} e",
		"SELECT shelf FROM events {w} GROUP BY (1)",
		"SELECT count(*) FROM events {w} GROUP BY shelf COLLATE NOCASE",
		"SELECT max(price) FROM events {w} JOIN products USING (gtin)",
		"SELECT count(*) FROM events {w} JOIN products USING (gtin) GROUP BY price",
		"SELECT name FROM products LEFT JOIN events {w} USING (gtin) WHERE seq IS NULL",
		"SELECT name FROM events {w} RIGHT JOIN products USING (gtin)",
		"SELECT name FROM products WHERE gtin IN (SELECT gtin FROM events {w})",
		"SELECT a.tag FROM events {w} a JOIN events {w} b USING (tag)",
		"SELECT tag FROM events {w} WHERE tag NOT IN (SELECT tag FROM events {short})",
		"SELECT tag FROM events {w} WHERE seq NOT IN (SELECT max(seq) FROM events {w} GROUP BY shelf)",
		"SELECT tag FROM events {w} WHERE seq IN (SELECT max(seq) - 1 FROM events {w} GROUP BY shelf)",
		"SELECT tag FROM events {w} e WHERE seq IN (SELECT max(seq) FROM events {w} WHERE tag = e.tag GROUP BY shelf)",
		"SELECT count(*) FROM (SELECT shelf FROM events {w} GROUP BY shelf)",
		"SELECT lower(shelf) AS place, count(*) FROM events {w} WHERE place = 'a' GROUP BY 1",
		`SELECT lower(shelf) AS place, count(*) FROM events {w} WHERE "place" = 'a' GROUP BY 1`,
		"SELECT shelf FROM events {w} WHERE time < datetime('now')",
		"SELECT shelf FROM events {w} WHERE random() > 0",
		"WITH reads AS (SELECT tag FROM events {w}) SELECT * FROM reads",
	} {
		trial, err := engine.Try(t.Context(), "ISTREAM("+withWindows(query, "[ROWS 9]", "[ROWS 3]")+")", 1)
		require.NoError(t, err, query)
		require.Equal(t, Full, trial.Evaluation, query)
	}
}

// An aggregate that we took for a plain function would make a grouped query look like a filter.
func TestEveryAggregateFunctionIsKnown(t *testing.T) {
	_, engine := newEngine(t)
	conn, err := engine.archive.Open(t.Context(), "products")
	require.NoError(t, err)
	defer conn.Close()
	var names []string
	require.NoError(t, conn.Each(t.Context(), "SELECT name FROM pragma_function_list WHERE type <> 's'", func(rows *sql.Rows) error {
		names = append(names, "")
		return rows.Scan(&names[len(names)-1])
	}))
	onlyWithOver := strings.Fields("row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value")
	require.Contains(t, names, "sum")
	require.Subset(t, slices.Concat(aggregateFunctions, onlyWithOver), names)
}

func TestAJoinSeeksEachEventsProduct(t *testing.T) {
	for _, on := range []string{"ON key = product_key", "USING (gtin)"} {
		m := newRig(t, "ISTREAM(SELECT name FROM events [ROWS 9] JOIN products "+on+" WHERE price > 5)").runner.machine
		var steps string
		query := "EXPLAIN QUERY PLAN " + m.plan.renderAlone(m.plan.tokens)
		require.NoError(t, m.relation.conn.Each(t.Context(), query, func(rows *sql.Rows) error {
			var step string
			err := rows.Scan(new(int), new(int), new(int), &step)
			steps += step + "\n"
			return err
		}, m.bounds().args()...))
		require.Regexp(t, `^SEARCH temp.held (?s:.*)SEARCH catalog USING INDEX catalog_(key|gtin)`, steps)
	}
}

func randomEvent(dice *rand.Rand) events.Event {
	kinds := []events.Kind{
		events.PickedUp, events.PickedUp, events.PutBack, events.Sold, events.Moved, events.Missing, events.StockCount, events.ReaderDown,
		events.Left,
	}
	product := func() *events.Product { return events.SKUKey(fmt.Sprint("P", dice.IntN(4))).Product() }
	event := events.Event{
		Kind: kinds[dice.IntN(len(kinds))], Shelf: string(rune('a' + dice.IntN(3))), Quantity: dice.IntN(4), Reader: "r",
		Tag: []string{"", "1", "2.5", "T3", "T4"}[dice.IntN(5)], Product: product(),
	}
	event.Paid = new(dice.IntN(2) == 0)
	event.Remaining = &events.Remaining{Shelf: event.Shelf, OnShelf: dice.IntN(4), Empty: dice.IntN(4) == 0, InShop: new(dice.IntN(3))}
	if event.Kind == events.StockCount {
		for range dice.IntN(4) {
			event.Counts = append(event.Counts, events.Count{Product: product(), Quantity: dice.IntN(4)})
		}
	}
	return event
}

// Each query runs both ways on one random log, through restarts and changes to the catalogue.
func TestTheIncrementalWayAlertsAsTheFullWayDoes(t *testing.T) {
	queries := slices.Clone(incrementalQueries)
	examples, err := Examples()
	require.NoError(t, err)
	for _, example := range examples {
		// Thresholds that a short log reaches.
		lower := strings.NewReplacer(">= 10 AND sum(kind = 'sold') = 0", ">= 2 AND sum(kind = 'sold') < 2", ">= 200", ">= 20", ">= 5", ">= 3")
		queries = append(queries, strings.TrimSuffix(strings.TrimPrefix(lower.Replace(example.SQL), "ISTREAM("), ")"))
	}
	for seed, query := range queries {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dice := rand.New(rand.NewPCG(uint64(seed), *seedFlag))
			windows := [][2]string{{"[ROWS 20]", "[ROWS 6]"}, {"[RANGE 15 MINUTES]", "[RANGE 4 MINUTES]"}}[dice.IntN(2)]
			streams := []stream{inserted, deleted, inserted, deleted, whole}
			compareWays(t, dice, streams[seed%len(streams)], withWindows(query, windows[0], windows[1]))
		})
	}
}

func compareWays(t *testing.T, dice *rand.Rand, kind stream, text string) {
	incremental := newRig(t, fmt.Sprintf("%s(%s)", kind, text))
	// A LIMIT of none changes nothing but the way.
	full := &rig{t: t, store: incremental.store, engine: incremental.engine}
	full.query = &query{Query: config.Query{Name: "full", SQL: fmt.Sprintf("%s(%s LIMIT -1)", kind, text)}}
	full.crash()
	defer func() { full.runner.close() }()
	require.Equal(t, Incremental, incremental.runner.machine.evaluation, text)
	require.Equal(t, Full, full.runner.machine.evaluation, text)

	stock := func(sku int) {
		_, err := full.store.AddProducts(t.Context(), events.Product{
			SKU: fmt.Sprint("P", sku), Name: fmt.Sprint("N", dice.IntN(9)), Brand: fmt.Sprint("B", dice.IntN(2)),
			Price: []string{"9.50", "20", "100.125"}[dice.IntN(3)],
		})
		require.NoError(t, err)
	}
	stock(0)
	stock(1)
	alerts := 0
	const steps = 30
	for step := range steps {
		batch := make([]events.Event, 1+dice.IntN(6))
		// A burst is evaluated in strides.
		if step == steps-5 && kind != whole {
			batch = make([]events.Event, 230)
		}
		for i := range batch {
			batch[i] = randomEvent(dice)
		}
		if step == steps-1 {
			incremental.pass(time.Hour)
		}
		incremental.pass(time.Duration(dice.IntN(200)) * time.Second).add(batch...)
		if dice.IntN(10) == 0 {
			stock(dice.IntN(3))
		}
		if dice.IntN(8) == 0 {
			// Both stop at the same place, as a checkpoint is not made for every event.
			for _, r := range []*rig{incremental, full} {
				require.NoError(t, r.runner.commit(t.Context(), r.runner.machine.checkpoint()))
				r.crash()
			}
		}
		got := incremental.alerts()
		full.read = incremental.read
		want := full.alerts()
		incremental.read = full.read
		require.ElementsMatch(t, want, got, "step %d of %s(%s)", step, kind, text)
		alerts += len(got)
	}
	require.NotZero(t, alerts, text)
}
