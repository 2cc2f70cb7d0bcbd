package standing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/query/sandbox"
)

func TestWindowsAndTheKindsThatTheyNeed(t *testing.T) {
	_, engine := newEngine(t)
	sold := []string{"sold"}
	for from, want := range map[string]extent{
		"events[rows 3]": {rows: 3},
		"events [Range 1.5 min] e WHERE e.kind = 'sold'":          {span: 90 * time.Second, kinds: sold},
		`"events" AS e [ROWS 1] WHERE seq > 0 AND kind = 'sold'`:  {rows: 1, kinds: sold},
		"events [ROWS 1] WHERE events.kind IN ('sold', 'moved')":  {rows: 1, kinds: []string{"sold", "moved"}},
		"products JOIN events [ROWS 1] USING (gtin)":              {rows: 1},
		"events [ROWS 1] WHERE tag = 'events [ROWS 2]' -- [ROWS]": {rows: 1},

		"events [ROWS 1] WHERE kind = 'sold' AND seq > 0 OR seq < 0":                      {rows: 1},
		"events [ROWS 1] WHERE NOT kind = 'sold'":                                         {rows: 1},
		"events [ROWS 1] WHERE kind = 'sold' IS FALSE":                                    {rows: 1},
		"events [ROWS 1] WHERE seq BETWEEN 0 AND kind = 'sold'":                           {rows: 1},
		"events [ROWS 1] WHERE CASE WHEN 1 AND kind = 'sold' AND 1 THEN 0 ELSE 1 END":     {rows: 1},
		"events [ROWS 1] UNION SELECT 1 FROM (SELECT 'a' kind) WHERE kind = 'sold'":       {rows: 1},
		"events [ROWS 1] e, (SELECT 'sold' kind) AS other WHERE other.kind = 'sold'":      {rows: 1},
		"events [ROWS 1] GROUP BY shelf HAVING count(*) FILTER (WHERE kind = 'sold') > 0": {rows: 1},
	} {
		text := "istream(SELECT 1 FROM " + from + "\n);"
		p, err := parse(text)
		require.NoError(t, err, text)
		require.Equal(t, []extent{want}, p.windows, text)
		require.NoError(t, engine.compile(text), text)
	}
}

func TestMistakesAreNamedWhenDeclared(t *testing.T) {
	_, engine := newEngine(t)
	for text, want := range map[string]string{
		"SELECT 1 FROM events [ROWS 1]": "starts with ISTREAM",
		"ISTREAM()":                     "do not hold the query",
		"ISTREAM(SELECT 1 FROM events [ROWS 1]) LIMIT (1)":             "do not hold the query",
		"ISTREAM(SELECT 1 FROM events)":                                "needs a window",
		"ISTREAM(SELECT 1 FROM events [ROWS 1] JOIN stock)":            "cannot read stock",
		"ISTREAM(SELECT 1 FROM reads)":                                 "reads needs a window",
		"ISTREAM(SELECT 1 FROM reads [ROWS 250001])":                   "too long",
		"ISTREAM(SELECT 1 FROM reads [ROWS 1], events [ROWS 1])":       "both events and reads",
		"ISTREAM(SELECT 1 FROM products)":                              "has no window",
		"ISTREAM(SELECT 1 FROM products [ROWS 1])":                     "does not follow events",
		"ISTREAM(SELECT 1 FROM events [ROWS 0])":                       "out of range",
		"ISTREAM(SELECT 1 FROM events [RANGE 99999999999999 DAYS])":    "out of range",
		"ISTREAM(SELECT 1 FROM events [RANGE 3 MOONS])":                "not a unit of time",
		"ISTREAM(SELECT 1 FROM events [LAST 3])":                       "not a window",
		"ISTREAM(SELECT 1 FROM events [ROWS 1] WHERE kind = 'pickup')": `no event has the kind "pickup"`,
		"ISTREAM(SELECT shelve FROM events [ROWS 1])":                  "no such column: shelve",
		"ISTREAM(SELECT 1 FROM events [ROWS 1], settings)":             "not allowed",
		"ISTREAM(SELECT 1 FROM events [ROWS 1], shelfd.log)":           "not allowed",
		"ISTREAM(DELETE FROM events [ROWS 1])":                         "not allowed",
	} {
		require.ErrorContains(t, engine.compile(text), want, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sweep)
	f.Add("dstream(select * from events e[rows 2] join (events [range 1 h] as f) where e.kind in ('sold') and case when 1 then 2 end)")
	for _, query := range incrementalQueries {
		f.Add("ISTREAM(" + withWindows(query, "[ROWS 9]", "[ROWS 3]") + ")")
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parse(text)
		if err != nil {
			require.True(t, sandbox.IsFault(err), "%v", err)
			return
		}
		if s, ok := p.shapeOf(); ok {
			keys, _ := s.keys(func(string) bool { return false })
			require.NotEmpty(t, p.termsSQL(s, keys, "")+p.oneGroupSQL(s, keys))
		}
		require.NotEmpty(t, p.windows)
		for _, w := range p.windows {
			require.NotEqual(t, w.rows > 0, w.span > 0)
		}
	})
}
