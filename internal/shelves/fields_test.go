package shelves

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/httpapi"
)

func TestOnlyANameThatPlainlyDescribesGoodsIsShownUnasked(t *testing.T) {
	for name := range strings.SplitSeq("colour,screen_size,battery life,weight (kg),country of origin,noise cancelling,"+
		"素材,画面サイズ,原産国,ｻｲｽﾞ,内容量(ml),spec: grind", ",") {
		require.True(t, describesGoods(name), name)
	}
	for name := range strings.SplitSeq("cost per item,supplier,ek,shipping_weight,supplier model,buyer's remarks,"+
		"markup type,volume discount,storage location,display priority,rate,time,仕入サイズ,値引対応,掛率規格,цена size,", ",") {
		require.False(t, describesGoods(name), name)
	}
}

func (s *shop) choose(field string, shown bool) {
	require.NoError(s.t, s.chooseField(s.t.Context(), httpapi.Body[fieldChoice]{Body: fieldChoice{field, shown}}))
}

func TestAnOpenKioskIsSentOnlyWhatTheManagerShows(t *testing.T) {
	s := stockedShop(t)
	screen := &kiosk{service: s.Service, audience: Audience{Watches: everywhere, Sees: everywhere}}
	sent := func() string {
		scene, err := screen.look(t.Context())
		require.NoError(t, err)
		text, err := json.Marshal(scene)
		require.NoError(t, err)
		return string(text)
	}
	require.NoError(t, catalog.NoteBrandColumn(t.Context(), s.archive, "Vendor"))
	require.NotContains(t, sent(), `"brand"`, "featured")
	s.lift(1, "tablet")
	require.NotContains(t, sent(), `"brand"`, "suggested")
	s.lift(1, "phone1")
	require.NotContains(t, sent(), `"brand"`, "held")
	require.Contains(t, sent(), `"attributes":{"colour":"Blue"}`)

	s.choose("brand", true)
	s.choose("attribute:Cost", true)
	s.choose("attribute:colour", false)
	s.choose("price", false)
	require.Contains(t, sent(), `"brand":"Aster"`)
	require.Contains(t, sent(), `"attributes":{"cost":"310"}`)
	require.NotContains(t, sent(), "price")
	require.Equal(t, "499.00", s.firstShelf().Stock[0].details.Price, "staff still see it")

	s.open(s.archive)
	require.Equal(t, map[string]string{"cost": "310"}, s.scene(everywhere).Held[1].Attributes)
}

func TestTheManagerSeesEachFieldWithExamples(t *testing.T) {
	s := stockedShop(t)
	_, err := s.archive.AddProducts(t.Context(),
		events.Product{Name: "On no shelf", Attributes: map[string]string{"Colour": "Red", "spec: grind": "Fine"}})
	require.NoError(t, err)
	list, err := s.listFields(t.Context())
	require.NoError(t, err)
	require.Equal(t, []listedField{
		{fieldChoice: fieldChoice{"attribute:colour", true}, Attribute: "colour", Examples: []string{"Blue", "Red"}},
		{fieldChoice: fieldChoice{"attribute:cost", false}, Attribute: "cost", Examples: []string{"310"}},
		{fieldChoice: fieldChoice{"attribute:spec: grind", true}, Attribute: "grind", Examples: []string{"Fine"}},
	}, list.Fields[len(mainFields):])
}
