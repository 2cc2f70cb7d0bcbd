package shelves

import (
	"cmp"
	"slices"
	"strings"

	"shelfd/events"
)

// What makes two products related, in points.
const (
	namedPoints     = 5
	categoryPoints  = 4
	brandPoints     = 2
	shelfPoints     = 1
	attributePoints = 1
	// maxAttributePoints keeps a long list of like attributes from outweighing the rest.
	maxAttributePoints = 2
	// repeatPoints are lost for each suggestion of the same category, so that a case gets a place among the phones.
	repeatPoints = 2
)

type offer struct {
	product *product
	shelf   *Shelf
	points  int
}

func (o offer) public() Offer {
	shown := *o.product.Summary()
	shown.Picture = o.product.Picture
	return Offer{shown, o.shelf.named()}
}

// offers lists each product that a shopper can find now on the chosen shelves, where it belongs.
func (m *model) offers(chosen func(shelf string) bool) []offer {
	var offers []offer
	seen := map[events.ProductKey]bool{}
	for _, shelf := range m.view.shelves {
		if !shelf.Known || !chosen(shelf.ID) {
			continue
		}
		for _, line := range shelf.Stock {
			stray := shelf.HasPlan && line.Plan == nil
			if p := m.product(line.Product.Key); line.Quantity > 0 && !stray && p.Name != "" && !p.Inactive && !seen[p.Key] {
				seen[p.Key] = true
				offers = append(offers, offer{product: p, shelf: shelf})
			}
		}
	}
	return offers
}

// suggest ranks what is in stock by how much it has in common with what is in hand.
func (m *model) suggest(lifts []lift, chosen func(shelf string) bool) []Offer {
	var related []offer
	for _, o := range m.offers(chosen) {
		for _, l := range lifts {
			o.points = max(o.points, kinship(m.product(l.product), o.product, l.shelf == o.shelf.ID))
		}
		if o.points > 0 && !slices.ContainsFunc(lifts, func(l lift) bool { return l.product == o.product.Key }) {
			related = append(related, o)
		}
	}
	suggested := []Offer{}
	for len(related) > 0 && len(suggested) < maxSuggested {
		best := slices.MaxFunc(related, func(a, b offer) int { return cmp.Compare(a.points, b.points) })
		suggested = append(suggested, best.public())
		related = slices.DeleteFunc(related, func(o offer) bool { return o == best })
		for i, o := range related {
			if o.product.Category == best.product.Category {
				related[i].points -= repeatPoints
			}
		}
	}
	return suggested
}

func kinship(held, other *product, sameShelf bool) (points int) {
	for name, value := range held.Attributes {
		if value != "" && other.Attributes[name] == value {
			points = min(points+attributePoints, maxAttributePoints)
		}
	}
	// Another variant of it, or "Case for …".
	if held.Name != "" && strings.Contains(other.Name, held.Name) {
		points += namedPoints
	}
	if held.Category != "" && held.Category == other.Category {
		points += categoryPoints
	}
	if held.Brand != "" && held.Brand == other.Brand {
		points += brandPoints
	}
	if sameShelf {
		points += shelfPoints
	}
	return points
}
