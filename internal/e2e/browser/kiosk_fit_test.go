package browser

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestTheKioskCutsNoDifferenceRowOrPrice(t *testing.T) {
	t.Parallel()
	var products []events.Product
	for _, ending := range []string{"oak", "ash", "elm"} {
		product := events.Product{
			Name: "Hand-finished writing desk with two drawers and a cable tray, in " + ending, Category: "Desks",
			Price: "129999999.00", SalePrice: "119999999.00", Currency: "IDR", Attributes: map[string]string{},
		}
		for _, name := range []string{"material", "colour", "size", "weight", "width", "height", "depth", "warranty"} {
			product.Attributes[name] = strings.Repeat("As in the whole range, ", 5) + "but " + ending
		}
		products = append(products, product)
	}
	s := openShop(t, twoShelves, append(products, events.Product{Name: "Stool", Category: "Desks", Price: "9.00"})...)
	b := s.browser
	b.Resize(1280, 720)
	b.Open(s.URL("/kiosk"))
	b.See("Pick")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(2, 1), tagOf(3, 1), tagOf(4, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1), tagOf(2, 1), tagOf(3, 1))
	b.See("but oak", "but ash", "but elm", "Stool")

	for _, size := range [][2]int64{{1280, 720}, {720, 1280}, {1024, 600}} {
		b.Resize(size[0], size[1])
		b.Await("each text shows its end", "[...document.querySelectorAll('.comparison :is(.value, h2)')].every((e) => e.scrollHeight < e.clientHeight + 6)")
		b.Await("each row is whole", `[...document.querySelectorAll('tr')].every((row) =>
			row.getBoundingClientRect().bottom <= document.querySelector('.comparison').getBoundingClientRect().bottom)`)
		b.Await("each price is on one line", `[...document.querySelectorAll('.big-price')].every((price) =>
			price.scrollWidth <= price.clientWidth && price.querySelector('.amount').getClientRects().length === 1)`)
		require.Contains(t, b.Text(), "but elm")
	}
}
