package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

const backAndDoor = `
[[shelf]]
id = "back"
name = "Back room"
role = "stockroom"
antennas = ["p/3"]
[[shelf]]
id = "door"
name = "Front door"
role = "exit"
antennas = ["p/4"]
`

const backRoomAntenna, doorAntenna = 3, 4

func trailSizes() (sizes []events.Product) {
	for size := 41; size <= 46; size++ {
		sizes = append(sizes, events.Product{Name: "Trail", Variant: fmt.Sprint(size), Price: "229.00"})
	}
	return sizes
}

func (s *shop) liftAndSell(antenna int, tag string) {
	s.reader.Presence(antenna, false, tag)
	s.browser.Await("the lift", fmt.Sprintf(`(await (await fetch('/api/v1/events?kind=picked_up')).text()).includes(%q)`, tag))
	s.Must(http.MethodPost, "/api/v1/sales", fmt.Sprintf(`{"id":%q,"lines":[{"tag":%[1]q}]}`, tag))
}

func (s *shop) switchOn(titles ...string) {
	s.browser.Open(s.URL("/alerts"))
	for _, title := range titles {
		s.browser.Click(title)
		s.browser.Await(title+" to run", fmt.Sprintf(
			`[...document.querySelectorAll('li')].some((li) => li.innerText.includes(%q) && li.querySelector('.badge.good'))`, title))
	}
}

func TestReadyMadeAlertsAreFormsThatRaiseSentencesWhichClear(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+backAndDoor, trailSizes()...)
	b := s.browser
	s.switchOn("Size sold out", "Left unpaid")
	b.Click("Edit Low stock")
	b.Fill("Items left, at most", "1")
	b.See("with its last one of a product")
	b.Click("Advanced: edit as SQL")
	b.See("How to write a rule")
	b.Click("Use the ready-made form instead")
	b.See("with its last one of a product")
	b.Click("Save and switch on")
	b.SeeNo("Items left, at most")
	b.Open(s.URL("/alerts"))
	b.See("with its last one of a product")
	b.SeeNo("Adjusted")

	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2), tagOf(1, 3), tagOf(2, 1), tagOf(3, 1), tagOf(3, 2))
	s.reader.Presence(backRoomAntenna, true, tagOf(2, 2))
	s.Expect(events.Appeared, 7)
	// One size 41 stays in a hand, and so still counts.
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	s.liftAndSell(phonesShelf, tagOf(1, 2))
	s.liftAndSell(phonesShelf, tagOf(2, 1))
	s.liftAndSell(phonesShelf, tagOf(1, 3))
	s.liftAndSell(backRoomAntenna, tagOf(2, 2))
	s.reader.Presence(doorAntenna, true, tagOf(1, 1))
	b.Open(s.URL("/todo"))
	b.See("Trail · 42 is sold out. The last one was from Back room.", "Trail · 41 is sold out. The last one was from Phones.",
		"Phones has run out of Trail · 41.", "Trail · 41 passed Front door, and no sale is known for it.")
	s.Expect(events.Alert, 4)

	s.Kill()
	s.Start()
	b.UseToken(s.Appliance)
	s.reader = testrig.NewPublisher(t, s.BrokerPort)
	b.Open(s.URL("/todo"))
	b.See("Trail · 42 is sold out")
	s.reader.Presence(doorAntenna, false, tagOf(1, 1))
	s.reader.Presence(backRoomAntenna, true, tagOf(2, 3))
	b.SeeNo("Trail · 42 is sold out")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	b.See("Phones is down to 1 of Trail · 41.")
	b.SeeNo("passed Front door")
	s.reader.Presence(phonesShelf, true, tagOf(1, 4))
	b.SeeNo("Trail · 41")
}

func TestManyAlertsLeaveTheRefillsOnAPhonesFirstScreen(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+backAndDoor, trailSizes()...)
	b := s.browser
	s.switchOn("Size sold out", "Low stock", "Left unpaid", "Costly item lifted")
	for size := 1; size <= 6; size++ {
		s.reader.Presence(phonesShelf, true, tagOf(size, 1), tagOf(size, 2))
	}
	s.Expect(events.Appeared, 12)
	s.Must(http.MethodPut, "/api/v1/shelves/phones/plan", `{"lines":[{"product":"`+gtinOf(1)+`","quantity":4}]}`)
	for size := 1; size <= 6; size++ {
		s.liftAndSell(phonesShelf, tagOf(size, 1))
	}
	s.reader.Presence(phonesShelf, false, tagOf(5, 2), tagOf(6, 2))
	s.reader.Presence(doorAntenna, true, tagOf(5, 2), tagOf(6, 2))

	b.Resize(390, 844)
	b.Open(s.URL("/todo"))
	b.See("10 alerts", "Show 4 more")
	const firstRefillShows = `(() => {
		const row = document.querySelector('[data-kind=refill] li'), box = row.getBoundingClientRect();
		return row.contains(document.elementFromPoint(box.left + 5, box.bottom - 5));
	})()`
	b.Await("the first refill on the screen", firstRefillShows)
	b.Click("Show 4 more")
	b.See("Phones is down to 1 of Trail · 41.")
	b.Click("Acknowledge these 6")
	b.See("4 alerts")

	b.Open(s.URL("/todo?lang=ja"))
	b.See("Trail · 46は完売です。最後の 1 点はPhonesにありました。")
	b.Await("the first refill on the screen", firstRefillShows)
	b.Open(s.URL("/alerts?lang=ja"))
	b.Click("高額商品が手に取られた を編集")
	b.Fill("価格の下限", "30000")
	b.See("30,000")
	b.Click("保存")
	b.SeeNo("価格の下限")
	require.Contains(t, s.Must(http.MethodGet, "/api/v1/queries", ""), "= 30000 AND")
}

func TestARuleTakesNamesAndBarcodesAsTheScreensShowThem(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, trailSizes()...)
	b := s.browser
	const rule = "ISTREAM(SELECT shelf, gtin FROM events [ROWS 10] WHERE kind = 'picked_up' AND shelf = '%s' AND gtin = '%s')"
	b.Open(s.URL("/alerts"))
	b.Click("Write an alert")
	b.Fill("Name", "watch")
	b.Fill("Rule", fmt.Sprintf(rule, "Fones", gtinOf(1)[1:]))
	b.See("No shelf is called “Fones”")
	b.Fill("Rule", fmt.Sprintf(rule, "Phones", gtinOf(1)[1:]))
	b.SeeNo("No shelf is called")
	b.Click("Save")
	b.See("Watching")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	b.Open(s.URL("/todo"))
	b.See("Shelf Phones", "Product Trail · 41")
}

func TestARuleOfTheFirstReleaseRunsOnAndCanBecomeAForm(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, trailSizes()...)
	b := s.browser
	saved, err := json.Marshal(map[string]string{"name": "low-stock", "sql": `ISTREAM(
  SELECT e.shelf, coalesce(c.value ->> '$.product.name', c.value ->> '$.product.key') AS product
  FROM events [RANGE 1 HOUR] AS e, json_each(e.body, '$.counts') AS c
  WHERE e.kind = 'stock_count'
    AND e.seq IN (SELECT max(seq) FROM events [RANGE 1 HOUR] WHERE kind = 'stock_count' GROUP BY shelf)
    AND c.value ->> 'quantity' BETWEEN 1 AND 2
)`})
	require.NoError(t, err)
	s.Must(http.MethodPut, "/api/v1/settings/queries/low-stock", string(saved))
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	b.Open(s.URL("/todo"))
	b.See("Phones is low on Trail.")

	b.Open(s.URL("/alerts"))
	b.See("Adjusted")
	b.Click("Edit Low stock")
	b.Click("Use the ready-made form instead")
	b.Fill("Items left, at most", "3")
	b.Click("Save")
	b.SeeNo("Adjusted")
	b.See("with 3 or fewer")
}
