package shelves

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

// found gives each result's name, and the tag that found it.
func (s *shop) found(text string) (results []string) {
	found, err := s.Find(s.t.Context(), text)
	require.NoError(s.t, err)
	for _, each := range found {
		results = append(results, each.Product.Name+each.Tag)
	}
	return results
}

func TestFindTakesEitherKana(t *testing.T) {
	s := newShop(t, 1)
	_, err := s.archive.AddProducts(t.Context(), events.Product{Name: "ワイヤレスヘッドホン"}, events.Product{Name: "りんごジュース"})
	require.NoError(t, err)
	for _, text := range []string{"へっどほん", "ヘッドホン", "ﾍｯﾄﾞﾎﾝ", "わいやれす ほん"} {
		require.Equal(t, []string{"ワイヤレスヘッドホン"}, s.found(text), text)
	}
	require.Equal(t, []string{"りんごジュース"}, s.found("リンゴじゅーす"))
}

func TestFindTakesATagAsItIsPrintedOrTyped(t *testing.T) {
	const tag = "E2801160600002054CC2096F"
	s := newShop(t, 1)
	s.stock(1, cover, tag, "E2801160600002054CC20970")
	spellings := []string{tag, "e280 1160 6000 0205 4cc2 096f", "…4CC2096F", "...4cc2096f", "4cc2096f", "４ＣＣ２０９６Ｆ"}
	check := func() {
		for _, text := range spellings {
			require.Equal(t, []string{"Cover for Aster 5" + tag}, s.found(text), text)
		}
	}
	check()
	s.lift(1, tag)
	s.sell(tag)
	check()
	require.Empty(t, s.found("…%%%%%%%%"))
	require.Empty(t, s.found("096F"))
}

func TestFindTakesATagThatNoShelfHasSeen(t *testing.T) {
	s := newShop(t, 1)
	tag, gtin := testrig.SGTIN(1, 1)
	_, err := s.archive.AddProducts(t.Context(), events.Product{Name: "Kettle", GTIN: gtin})
	require.NoError(t, err)
	require.NoError(t, s.archive.SetTies(t.Context(), []store.Tie{{Tag: "E2801160AAAA0001", Product: charger}}))
	require.Equal(t, []string{"Kettle" + tag}, s.found(tag))
	require.Equal(t, []string{"ChargerE2801160AAAA0001"}, s.found("AAAA0001"))
}
