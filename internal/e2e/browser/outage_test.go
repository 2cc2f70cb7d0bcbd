package browser

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// restart cuts the power, and connects the reader again.
func (s *shop) restart(t *testing.T) {
	s.Kill()
	s.Start()
	s.reader = testrig.NewPublisher(t, s.BrokerPort)
}

func gtinOf(product int) string {
	_, gtin := testrig.SGTIN(product, 1)
	return gtin
}

func (s *shop) plan(shelf string, product, quantity int) {
	s.Must(http.MethodPut, "/api/v1/shelves/"+shelf+"/plan", fmt.Sprintf(`{"lines":[{"product":%q,"quantity":%d}]}`, gtinOf(product), quantity))
}

func TestASaleInAnOutageEndsAsARefill(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+"[detector]\nmissing_after = \"1s\"\n", phoneRange()...)
	b := s.browser
	b.Resize(390, 844)
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2), tagOf(1, 3), tagOf(1, 4))
	s.Expect(events.Appeared, 4)
	s.plan("phones", 1, 4)
	b.Open(s.URL("/todo"))
	b.See("All done")

	s.Kill()
	b.See("There may be more to do")
	s.Start()
	b.See("2 shelves cannot be seen")
	require.NotContains(t, b.Text(), "All done")
	s.Must(http.MethodPost, "/api/v1/sales", fmt.Sprintf(`{"id":"r1","lines":[{"gtin":%q,"quantity":2}]}`, gtinOf(1)))

	s.reader = testrig.NewPublisher(t, s.BrokerPort)
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2))
	b.See("Count not confirmed")
	require.NotContains(t, b.Text(), "All done")
	b.Click("Open")
	b.See("perhaps 4", "2 not confirmed")
	b.Click("Set the count")
	b.Fill("On the shelf: Aster 5", "1")
	b.Click("Save")
	b.See("Aster 5: the reader has confirmed more than that")
	b.Fill("On the shelf: Aster 5", "2")
	b.Click("Save")
	b.See("2 items", "2 to refill", "Found gone", "Nobody is holding anything")

	s.Expect(events.Sold, 3)
	b.Open(s.URL("/todo"))
	b.See("2 of 4 left")
	require.Empty(t, s.Events(events.Missing))
}

const repeatingReader = `
[[reader]]
name = "r"
profile = "generic-json"
topic = "readers/r/#"
`

// readUntil has repeatingReader read the tags until there are so many events of a kind.
func (s *shop) readUntil(kind events.Kind, count int, tags ...string) {
	s.Await("the reads take effect", func() bool {
		for _, tag := range tags {
			s.reader.Send("readers/r/data", fmt.Sprintf(`{"tag":%q,"antenna":1,"rssi_dbm":-54}`, tag))
		}
		return len(s.Events(kind)) >= count
	})
}

func TestAnOpenKioskShowsNothingThatLeftDuringARestart(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+repeatingReader, phoneRange()...)
	b := s.browser
	b.Open(s.URL("/kiosk"))
	b.See("Pick something up")
	s.reader.Presence(phonesShelf, true, tagOf(2, 1))
	s.readUntil(events.Appeared, 3, tagOf(1, 1), "E2000001")

	s.restart(t)
	s.readUntil(events.PickedUp, 1, "E2000001")
	require.True(t, s.Events(events.PickedUp)[0].Unseen)
	s.reader.Presence(phonesShelf, false, tagOf(2, 1))
	b.See("Birch Mini", "Pick up another")
	require.NotContains(t, b.Text(), "Aster")
}

const jamScale = `
[[reader]]
name = "w"
profile = "generic-weight"
topic = "readers/w/#"
[[shelf]]
id = "jam"
name = "Jam"
antennas = ["w/1"]
product = "00614141000012"
item_grams = 250
[[shelf]]
id = "nuts"
name = "Nuts"
antennas = ["w/2"]
product = "00614141000029"
`

func (s *shop) weigh(antenna, grams int) {
	s.reader.Send("readers/w/data", fmt.Sprintf(`{"antenna":%d,"grams":%d}`, antenna, grams))
}

func TestStaffZeroAScaleThatWasEmptiedInAnOutage(t *testing.T) {
	t.Parallel()
	s := openShop(t, jamScale, events.Product{Name: "Plum jam"}, events.Product{Name: "Walnuts"})
	b := s.browser
	s.weigh(1, 1500)
	s.weigh(2, 3000)
	b.Open(s.URL("/?shelf=nuts"))
	b.See("6 items", "This scale cannot count yet", "Zero the scale")
	require.NotContains(t, b.Text(), "Nothing on this shelf")
	require.NotContains(t, b.Text(), "0 items")
	s.plan("jam", 1, 8)
	s.plan("nuts", 2, 5)
	b.See("2 to refill", "? / 5")
	require.NotContains(t, b.Text(), "5 to refill")

	s.restart(t)
	s.weigh(1, 0)
	b.Open(s.URL("/?shelf=jam"))
	b.See("perhaps 6", "Count not confirmed")
	s.Await("the scale is steady", func() bool {
		status, _ := s.Request(http.MethodPut, "/api/v1/shelves/nuts/count", `{"quantity":0}`)
		s.weigh(2, 3000)
		return status == http.StatusNoContent
	})
	b.Click("Zero the scale")
	b.Click("It is empty")
	b.See("0 items", "8 to refill")
	s.weigh(1, 2000)
	b.See("8 items", "As planned")
	s.weigh(1, 0)
	b.See("8 in hand")
	b.SeeNo("As planned")
	b.Open(s.URL("/"))
	b.See("8 in hand")
}
