// Package shop is the demo's imagined store: its range, where each item is, and
// the people who move them. It knows nothing of radios or of the clock.
package shop

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shelfd/events"
	"shelfd/events/epc"
)

// Currency is that of every price.
const Currency = "USD"

//go:embed store.toml
var storeFile []byte

// Shelf is a shelf, its antenna and its plan.
type Shelf struct {
	ID      string      `toml:"id"`
	Name    string      `toml:"name"`
	Role    events.Role `toml:"role"`
	Reader  string      `toml:"reader"`
	Antenna int         `toml:"antenna"`
	// ItemGrams is set on a shelf that is weighed.
	ItemGrams float64    `toml:"item_grams"`
	Spares    int        `toml:"spares"`
	Products  []*Product `toml:"product"`
}

// Weighed reports whether the shelf is a scale, whose goods have no tags.
func (s *Shelf) Weighed() bool { return s.ItemGrams > 0 }

// Product is one line of the range.
type Product struct {
	Name        string            `toml:"name"`
	Variant     string            `toml:"variant"`
	Options     []events.Option   `toml:"options"`
	Brand       string            `toml:"brand"`
	Category    string            `toml:"category"`
	Price       string            `toml:"price"`
	SalePrice   string            `toml:"sale_price"`
	Description string            `toml:"description"`
	Attributes  map[string]string `toml:"attributes"`
	Look        Look              `toml:"look"`
	Full        int               `toml:"full"`
	Appeal      int               `toml:"appeal"`

	home   *Shelf
	number int
}

// Layout is the shop floor's shelves, and the places around them.
type Layout struct {
	Shelves   []*Shelf `toml:"shelf"`
	Stockroom *Shelf   `toml:"stockroom"`
	Exit      *Shelf   `toml:"exit"`
}

// Places lists all that has an antenna.
func (l Layout) Places() []*Shelf { return append(slices.Clone(l.Shelves), l.Stockroom, l.Exit) }

func loadLayout() (Layout, error) {
	var file Layout
	if err := toml.Unmarshal(storeFile, &file); err != nil {
		return file, fmt.Errorf("read the demo's range: %w", err)
	}
	for i, shelf := range file.Shelves {
		for j, product := range shelf.Products {
			product.home = shelf
			product.number = 100*(i+1) + j + 1
		}
	}
	return file, nil
}

// Key is the product's GTIN.
func (p *Product) Key() events.ProductKey { return events.ProductKey(epc.GTINOf(p.tag(0))) }

// RefillBelow is the stock under which staff are asked for more.
func (p *Product) RefillBelow() int { return p.Full/2 + 1 }

// Listing is the product as a catalogue holds it.
func (p *Product) Listing() events.Product {
	listing := events.Product{
		Key: p.Key(), GTIN: p.Key().GTIN(), SKU: strings.ToUpper(p.Brand[:3]) + "-" + strconv.Itoa(p.number),
		Name: p.Name, Variant: p.Variant, Brand: p.Brand, Category: p.Category, Description: p.Description,
		Price: p.Price, SalePrice: p.SalePrice, Currency: Currency, Attributes: p.Attributes, Options: p.Options,
	}
	if len(p.Options) > 0 {
		listing.Style = p.Name
	}
	return listing
}

// tag is an SGTIN-96 of the company prefix that GS1 uses in its examples.
func (p *Product) tag(serial int) string {
	const header, filter, partition, company = 0x30, 1, 5, 614141
	high := uint32(header<<24 | filter<<21 | partition<<18 | company>>6)
	return fmt.Sprintf("%08X%016X", high, uint64(company&63)<<58|uint64(p.number)<<38|uint64(serial))
}

// chanceOfSale falls with the price, and an offer lifts it.
func (p *Product) chanceOfSale() float64 {
	price, _ := strconv.ParseFloat(cmp.Or(p.SalePrice, p.Price), 64) // a test reads every price
	chance := 0.02 + 0.55/(1+price/90)
	if p.SalePrice != "" {
		chance += 0.15
	}
	return chance
}

// Weighed reports whether the product is sold from a scale, and so has no tags.
func (p *Product) Weighed() bool { return p.home.Weighed() }
