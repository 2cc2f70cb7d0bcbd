package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestAStylesSizesShowOnTheKioskInFindAndInReports(t *testing.T) {
	t.Parallel()
	var shoes []events.Product
	for _, colour := range []string{"Black", "Moss green", "Red"} {
		for size := 38; size <= 45; size++ {
			shoes = append(shoes, events.Product{
				Name: "Trail Runner", Style: "trail", Variant: fmt.Sprint(colour, " / ", size), Price: "129.00", WasPrice: "159.00",
				Description: "A light shoe for wet ground.",
				Options:     []events.Option{{Name: "Colour", Value: colour}, {Name: "Size", Value: fmt.Sprint(size)}},
			})
		}
	}
	s := openShop(t, strings.Replace(twoShelves, `name = "Covers"`, "name = \"Back room\"\nrole = \"stockroom\"", 1), shoes...)
	b := s.browser
	s.reader.Presence(phonesShelf, true, tagOf(3, 1), tagOf(4, 1), tagOf(4, 2), tagOf(12, 1))
	s.reader.Presence(coversShelf, true, tagOf(4, 3), tagOf(5, 1), tagOf(20, 1))
	b.Resize(1280, 720)
	b.Open(s.URL("/kiosk"))
	s.reader.Presence(phonesShelf, false, tagOf(3, 1))
	b.See("Black / 40", "$159.00", "Ask us")
	const blackRow = "[...document.querySelector('.variants tbody tr').querySelectorAll('td')].map((cell) => cell.%s).join()"
	require.Equal(t, "out,out,here chosen,here,ask,out,out,out", b.Eval(fmt.Sprintf(blackRow, "className")))
	b.SeeNo("You may also like")
	s.reader.Presence(phonesShelf, false, tagOf(4, 1))

	b.Resize(390, 1280)
	b.Open(s.URL("/find?q=trail+black+41"))
	b.Click("Trail Runner · Black / 41")
	b.See("Sizes and colours")
	require.Equal(t, "0,0,0,1 +1,0 +1,0,0,0", b.Eval(fmt.Sprintf(blackRow, "innerText")))

	b.Open(s.URL("/reports"))
	b.See("Trail Runner · Black / 41")
	b.Click("Add up each style's sizes and colours")
	b.Await("the sizes are one row", `/Trail Runner\s+2\s/.test(document.body.innerText)`)
}
