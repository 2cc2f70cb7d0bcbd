package standing_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestAQueryDeclaredThroughTheAPIAlertsOnceThroughKills(t *testing.T) {
	shop := testrig.Serve(t, testrig.PresenceReader)
	const path, query = "/api/v1/settings/queries/new", `{"name": "new", "sql": "ISTREAM(SELECT %s FROM events [ROWS 3] WHERE kind = 'appeared')"}`
	status, reply := shop.Request(http.MethodPut, path, fmt.Sprintf(query, "tog"))
	require.Equal(t, http.StatusUnprocessableEntity, status)
	require.Contains(t, reply, "no such column: tog")
	shop.Must(http.MethodPut, path, fmt.Sprintf(query, "tag"))

	var want []string
	for turn := range 4 {
		publisher := testrig.NewPublisher(t, shop.BrokerPort)
		for serial := range 20 {
			tag, _ := testrig.SGTIN(turn, serial)
			publisher.Presence(1, true, tag)
			want = append(want, tag)
			if len(want) == 1 {
				shop.Expect(events.Alert, 1)
			}
		}
		shop.Kill()
		shop.Start()
	}
	var got []string
	for _, alert := range shop.Expect(events.Alert, len(want)) {
		var row struct{ Tag string }
		require.NoError(t, json.Unmarshal(alert.Row, &row))
		got = append(got, row.Tag)
	}
	require.Equal(t, want, got)
	require.Contains(t, shop.Must(http.MethodGet, "/api/v1/queries", ""), `"state":"running"`)
	require.Contains(t, shop.Must(http.MethodPost, "/api/v1/queries/try", `{"sql": "ISTREAM(SELECT tag FROM events [ROWS 1] WHERE kind = 'appeared')"}`), `"total":80`)
}

func TestAWrongQueryInTheConfigIsFoundAtItsLine(t *testing.T) {
	shop := testrig.NewAppliance(t, "[[query]]\nname = \"typo\"\nsql = \"ISTREAM(SELECT shelve FROM events [ROWS 1])\"\n")
	_, message, status := shop.Try("serve")
	require.Equal(t, 1, status)
	require.Regexp(t, `\.toml.*\d+.*in the query typo, no such column: shelve`, message)
}
