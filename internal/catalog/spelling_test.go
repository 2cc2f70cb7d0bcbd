package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestATieOrASaleFindsItsTagHoweverItIsSpelled(t *testing.T) {
	shop := testrig.NewAppliance(t, testrig.PresenceReader)
	shop.Run("catalog", "import", file(t, products))
	reader := testrig.NewPublisher(t, shop.Start().BrokerPort)
	for i, c := range []struct{ typed, sent, id string }{
		{"abc123", "abc123", "ABC123"},
		{"04-A3-1B-22", "04:a3:1b:22", "04A31B22"},
		{"0006572982", "1F00644BB6", "1F00644BB6"},
		{"1234567", "0012D687", "0012D687"},
	} {
		shop.Run("catalog", "tie", c.typed, "JAM")
		reader.Presence(1, true, c.sent)
		appeared := shop.Expect(events.Appeared, i+1)[i]
		require.Equal(t, c.id, appeared.Tag)
		require.Equal(t, "Jam", appeared.Product.Name)

		shop.Must("POST", "/api/v1/sales", `{"id":"`+c.id+`","lines":[{"tag":"`+c.typed+`"}]}`)
		require.Equal(t, c.id, shop.Expect(events.Sold, i+1)[i].Tag)
		shop.Run("catalog", "untie", c.id)
	}
	require.Empty(t, shop.Run("catalog", "ties", "--json"))
}
