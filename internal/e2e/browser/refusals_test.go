package browser

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestRefusalsAreInThePagesWords(t *testing.T) {
	t.Parallel()
	b := testrig.OpenBrowser(t)
	box := testrig.Serve(t, testrig.PresenceReader)
	b.UseToken(box)
	refusal := func() string { return b.Eval("document.querySelector('dialog [data-fault]').innerText") }

	b.Open(box.URL("/readers"))
	b.Click("Add a reader")
	b.Choose("Model", "m100")
	b.Fill("Name", "till")
	b.Fill("Port", "/nowhere/tty")
	b.Click("More settings")
	b.Fill("Power (dBm)", "35")
	b.Click("Add")
	b.See("Power (dBm): ")
	require.NotContains(t, refusal(), "power_dbm")
	require.Equal(t, "power_dbm", b.Eval("document.querySelector('[aria-invalid]').name"))

	b.Open(box.URL("/readers?lang=ja"))
	b.Click("リーダーを追加")
	b.Choose("機種", "generic-json")
	b.Fill("名前", "p")
	b.Click("追加")
	b.See("名前：「p」という名前のリーダーはすでにあります。")
	b.Fill("名前", "q")
	b.Fill("トピック", "a/#/b")
	b.Click("追加")
	b.See("このトピックは使えません。")
	require.NotRegexp(t, "[a-z]", refusal())

	b.Open(box.URL("/alerts?lang=en"))
	b.Click("Write an alert")
	b.Fill("Name", "mine")
	for rule, want := range map[string]string{
		"SELECT shelve FROM events [ROWS 5]":                   "There is no column called shelve.",
		"SELECT shelf, FROM events [ROWS 5]":                   "The SQL cannot be read at “FROM”.",
		"SELECT shelf FROM events [ROWS 5] WHERE count(*) > 1": "count() cannot be used there.",
	} {
		b.Fill("Rule", "ISTREAM("+rule+")")
		b.Click("Save")
		b.See(want)
		require.NotRegexp(t, `SQLite|query\.sql|no such|syntax|misuse`, refusal())
	}
}
