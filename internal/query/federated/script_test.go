package federated

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

var scriptSources = []config.Source{
	{Name: "erp", Tables: []string{"sales.stock"}, Writable: true},
	{Name: "hq", Tables: []string{"stock"}},
}

var refusedScripts = map[string]string{
	"DELETE FROM events":                                  "never the archive",
	"DELETE FROM stock":                                   "never the archive",
	"UPDATE shelfd.log SET seq = 1":                       "never the archive",
	"WITH erp AS (SELECT 1) DELETE FROM erp":              "never the archive",
	"DELETE FROM erp.stock; INSERT INTO temp.stock":       "statement 2: only a source's table",
	"DELETE FROM hq.stock":                                "not writable",
	"DELETE FROM erp.prices":                              "lists no table prices",
	"DROP TABLE erp.stock":                                "only INSERT INTO, UPDATE and DELETE",
	"WITH x AS (SELECT 1) SELECT * FROM x":                "only INSERT INTO, UPDATE and DELETE",
	"BEGIN; DELETE FROM erp.stock":                        "already one transaction",
	"DELETE FROM erp.stock WHERE":                         "a condition was expected",
	"DELETE FROM erp.stock WHER":                          "WHERE was expected",
	"DELETE FROM erp.stock LIMIT 1":                       "WHERE was expected",
	"DELETE FROM erp.stock RETURNING sku":                 "RETURNING",
	"UPDATE erp.stock SET n = WHERE 1":                    "n is given no value",
	"UPDATE erp.stock SET (n, m) = 1":                     "2 columns are given one value",
	"INSERT OR IGNORE INTO erp.stock VALUES (1)":          "not supported",
	"INSERT INTO erp.stock VALUES (1) ON CONFLICT DO":     "not supported",
	"INSERT INTO erp.stock SELECT * FROM sqlite_dbpage":   "sqlite_dbpage",
	"DELETE FROM erp.stock WHERE (1; DELETE FROM events)": "never closed",
	"DELETE FROM erp.stock WHERE 1) OR (1":                "closes nothing",
	" -- nothing":                                         "empty",
}

func TestRefusedScripts(t *testing.T) {
	for text, message := range refusedScripts {
		_, _, err := parseScript(text, scriptSources)
		require.ErrorContains(t, err, message, text)
	}
}

func FuzzScript(f *testing.F) {
	for text := range refusedScripts {
		f.Add(text)
	}
	f.Add(`WITH c AS (SELECT 1) UPDATE erp.stock AS s SET (a, b) = (1, ';'), n = a IS DISTINCT FROM b FROM c WHERE 1 -- x`)
	f.Add(`INSERT INTO ERP."stock" (a) VALUES (1); DELETE FROM erp.stock;`)
	f.Fuzz(func(t *testing.T, text string) {
		script, _, err := parseScript(text, scriptSources)
		if err != nil {
			require.True(t, sandbox.IsFault(err), "%v", err)
			return
		}
		for _, s := range script {
			require.Equal(t, "erp sales.stock", s.source+" "+s.table)
			// No clause can reach out of its place in the SELECT.
			for _, clause := range append(s.values, s.with, s.rows, s.from, s.where) {
				_, err := sandbox.Split("SELECT (" + clause + ")")
				require.True(t, err == nil || len(text) > sandbox.MaxSQLBytes/2, "%q: %v", clause, err)
			}
		}
	})
}
