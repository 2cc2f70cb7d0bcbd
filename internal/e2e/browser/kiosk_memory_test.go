package browser

import (
	"testing"

	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/memory"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

func TestTheKioskKeepsNothingOfPastShoppers(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(2, 1), tagOf(3, 1))
	b.Open(s.URL("/kiosk"))
	afterShoppers := func(count int) memory.GetDOMCountersResult {
		for range count {
			s.reader.Presence(phonesShelf, false, tagOf(1, 1), tagOf(2, 1))
			b.See("Side by side")
			s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(2, 1))
			b.See("Pick something up", "Birch Mini")
		}
		b.Eval("Promise.allSettled(document.getAnimations().map((animation) => animation.finished))")
		_, err := chromedp.Call(b.Context, heapprofiler.CollectGarbage, struct{}{})
		require.NoError(t, err)
		counters, err := chromedp.Call(b.Context, memory.GetDOMCounters, struct{}{})
		require.NoError(t, err)
		return counters
	}
	before := afterShoppers(2)
	after := afterShoppers(15)
	t.Logf("before %+v, after %+v", before, after)
	// A scene that was kept would add about a hundred nodes for each shopper.
	require.Less(t, after.Nodes, before.Nodes+200)
	require.LessOrEqual(t, after.JsEventListeners, before.JsEventListeners)
}
