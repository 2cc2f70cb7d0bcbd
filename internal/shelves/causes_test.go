package shelves

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func (s *shop) raise(query, row string) {
	s.announce(events.Event{Kind: events.Alert, Query: query, Row: json.RawMessage(row)})
}

func (s *shop) alerted() (queries []string) {
	for _, task := range s.todo().Tasks {
		if task.Kind == Alert {
			queries = append(queries, task.Query)
		}
	}
	require.Len(s.t, queries, s.todo().Counts.Alert)
	return queries
}

func TestStockAlertsClearWithTheStockAndStayCleared(t *testing.T) {
	s := newShop(t, 2, "", events.RoleStockroom)
	const row = `{"shelf":"s1","at_most":1,"product":"Aster 5","product_key":"sku:phone"}`
	for _, query := range []string{"low-stock", "low-stock", "empty-shelf", "size-sold-out", "own"} {
		s.raise(query, row)
	}
	require.Equal(t, []string{"own", "size-sold-out", "empty-shelf", "low-stock"}, s.alerted())
	s.stock(2, phone, "A")
	require.Equal(t, []string{"own", "empty-shelf", "low-stock"}, s.alerted())
	s.stock(1, phone, "B")
	require.Equal(t, []string{"own", "low-stock"}, s.alerted())
	require.Equal(t, new(1), s.todo().Tasks[1].Left)
	s.stock(1, phone, "C")
	require.Equal(t, []string{"own"}, s.alerted())

	s.pass(time.Minute)
	require.NoError(t, s.retireAlerts(t.Context()))
	s.lift(1, "B", "C")
	s.sell("B")
	s.sell("C")
	s.open(s.archive)
	require.Equal(t, []string{"own"}, s.alerted())
}

func TestAlertsAboutHandsClearWhenAllIsBackAndNotWhenItIsLost(t *testing.T) {
	s := newShop(t, 1)
	s.stock(1, phone, "A", "B")
	s.lift(1, "A", "B")
	s.raise("sweep", `{"shelf":"s1"}`)
	s.raise("held-long", `{"shelf":"s1","tag":"A"}`)
	// As the first release wrote them.
	s.raise("costly-item", `{"shelf":"s1","product":"Aster 5","price":"499.00","event":"x-1"}`)
	s.raise("low-stock", `{"shelf":"s1","product":"Aster 5"}`)
	s.pass(5 * time.Second)
	s.put(1, "A")
	require.Equal(t, []string{"low-stock", "costly-item", "sweep"}, s.alerted())
	s.stock(1, phone, "C", "D")
	s.pass(missingAfter + time.Minute)
	s.raise("losses", `{"shelf":"s1"}`)
	require.Equal(t, []string{"losses", "low-stock", "sweep"}, s.alerted())
	s.put(1, "B")
	require.Equal(t, []string{"low-stock"}, s.alerted(), "its level is unknown")
}

func TestAnAlertAboutAMomentLapses(t *testing.T) {
	s := newShop(t, 1)
	s.raise("selling-fast", `{"product_key":"sku:phone"}`)
	s.raise("own", `{"product_key":"sku:phone"}`)
	require.NoError(t, s.retireAlerts(t.Context()))
	require.Len(t, s.alerted(), 2)
	s.pass(3 * time.Hour)
	require.NoError(t, s.retireAlerts(t.Context()))
	require.Equal(t, []string{"own"}, s.alerted())
}
