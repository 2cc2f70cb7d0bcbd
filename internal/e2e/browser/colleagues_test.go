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

// colleague opens a second browser, as a member of staff.
func (s *shop) colleague(t *testing.T, name string) *testrig.Browser {
	var staff struct{ Token string }
	reply := s.Must(http.MethodPost, "/api/v1/tokens", fmt.Sprintf(`{"name":%q,"role":"staff"}`, name))
	require.NoError(t, json.Unmarshal([]byte(reply), &staff))
	b := testrig.OpenBrowser(t)
	b.Open(s.URL("/healthz"))
	b.Eval(fmt.Sprintf("document.cookie = 'shelfd_session=%s; Path=/'", staff.Token))
	return b
}

func TestTwoPeopleEditOnePlan(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	first := s.browser
	second := s.colleague(t, "late shift")
	second.Resize(390, 844)
	planOf := func(aster, birch int) string {
		return fmt.Sprintf(`{"lines":[{"product":%q,"quantity":%d},{"product":%q,"quantity":%d}]}`, gtinOf(1), aster, gtinOf(2), birch)
	}
	s.Must(http.MethodPut, "/api/v1/shelves/phones/plan", planOf(2, 2))
	for _, b := range []*testrig.Browser{first, second} {
		b.Open(s.URL("/?shelf=phones"))
		b.Click("Edit the plan")
	}
	first.Fill("Full at: Aster 5", "5")
	first.Fill("Full at: Birch Mini", "6")
	first.Click("Save")
	first.See("Plan saved")

	second.Fill("Full at: Birch Mini", "9")
	second.Click("Save")
	second.See("Someone else has changed this plan", "it is full at 6. Saving puts yours in its place.")
	require.JSONEq(t, planOf(5, 6), s.Must(http.MethodGet, "/api/v1/shelves/phones/plan", ""))
	second.Click("Save")
	second.See("Plan saved")
	require.JSONEq(t, planOf(5, 9), s.Must(http.MethodGet, "/api/v1/shelves/phones/plan", ""))
}

func TestFinishLeavesAColleagueRestocking(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	first := s.browser
	second := s.colleague(t, "late shift")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(coversShelf, true, tagOf(3, 1))
	second.Open(s.URL("/?shelf=covers"))
	second.See("Make a plan")
	second.Click("Restock")
	second.Click("Start restocking")
	first.Open(s.URL("/"))
	first.See("late shift is restocking: Covers")
	first.Click("Restock")
	first.Click("Start restocking")
	first.See("Restocking: All shelves")
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	require.True(t, s.Expect(events.PickedUp, 1)[0].Restocking)

	first.Click("Finish")
	first.SeeNo("Restocking: All shelves")
	first.See("late shift is restocking: Covers", "0 items", "Nobody is holding anything")
	first.Click("End it for them")
	first.See("If late shift is still at work")
	first.Click("End it for them")
	first.SeeNo("late shift")
}
