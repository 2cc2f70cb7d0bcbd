package shelves

import (
	"cmp"
	"iter"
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
	sizePoints      = 1
	// maxAttributePoints keeps a long list of like attributes from outweighing the rest.
	maxAttributePoints = 2
	// repeatPoints are lost for each suggestion of the same category, so that a case gets a place among the phones.
	repeatPoints = 2
)

type offer struct {
	product *events.Product
	shelf   *Shelf
	points  int
}

func (o offer) public() Offer {
	shown := *o.product.Summary()
	shown.Picture = o.product.Picture
	shown.WasPrice = o.product.WasPrice
	return Offer{shown, o.shelf.named()}
}

// offers yields each product that a shopper can find now on the chosen shelves, where it belongs.
// A product may come once for each of its shelves.
func (v *view) offers(chosen func(shelf string) bool) iter.Seq[offer] {
	return func(yield func(offer) bool) {
		for _, shelf := range v.shelves {
			if !shelf.Known || !shelf.Role.OnFloor() || !chosen(shelf.ID) {
				continue
			}
			for i := range shelf.Stock {
				line := &shelf.Stock[i]
				stray := shelf.HasPlan && line.Plan == nil
				onSale := line.details.Name != "" && !line.details.Inactive
				if line.Quantity > 0 && onSale && !stray && !yield(offer{product: line.details, shelf: shelf}) {
					return
				}
			}
		}
	}
}

// feature chooses products for the attract screen, those with a picture if there are enough.
func feature(offers iter.Seq[offer]) []Offer {
	var all, pictured []offer
	seen := map[string]bool{}
	for o := range offers {
		if seen[styleOf(o.product)] {
			continue
		}
		seen[styleOf(o.product)] = true
		all = append(all, o)
		if o.product.Picture != "" {
			pictured = append(pictured, o)
		}
	}
	if len(pictured) >= maxSuggested {
		all = pictured
	}
	// Taking every nth product spreads the choice over the shelves.
	featured := make([]Offer, min(len(all), maxFeatured))
	for i := range featured {
		featured[i] = all[i*len(all)/len(featured)].public()
	}
	return featured
}

// styleOf tells styles apart. Products that were imported without one go by their name.
func styleOf(p *events.Product) string { return cmp.Or(p.Style, p.Name) }

// suggest ranks the other styles in stock by how much they have in common with what is in hand.
func suggest(held []lifted, offers iter.Seq[offer]) []Offer {
	var related []offer
	for o := range offers {
		inHand := false
		for i := range held {
			o.points = max(o.points, kinship(&held[i].product, o.product, held[i].shelf == o.shelf.ID))
			inHand = inHand || styleOf(&held[i].product) == styleOf(o.product)
		}
		if o.points > 0 && !inHand {
			related = append(related, o)
		}
	}
	suggested := []Offer{}
	for len(related) > 0 && len(suggested) < maxSuggested {
		best := slices.MaxFunc(related, func(a, b offer) int { return cmp.Compare(a.points, b.points) })
		suggested = append(suggested, best.public())
		related = slices.DeleteFunc(related, func(o offer) bool { return styleOf(o.product) == styleOf(best.product) })
		for i, o := range related {
			if o.product.Category == best.product.Category {
				related[i].points -= repeatPoints
			}
		}
	}
	return suggested
}

func kinship(held, other *events.Product, sameShelf bool) (points int) {
	for name, value := range held.Attributes {
		if value != "" && other.Attributes[name] == value {
			points = min(points+attributePoints, maxAttributePoints)
		}
	}
	if slices.ContainsFunc(held.Options, func(option events.Option) bool { return slices.Contains(other.Options, option) && isSize(option) }) {
		points += sizePoints
	}
	// Such as "Case for …".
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
