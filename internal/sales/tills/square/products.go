package square

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"shelfd/internal/catalog/importer"
	"shelfd/store"
)

type objectsReply struct {
	page
	Objects []object `json:"objects"`
}

// object is anything in Square's catalogue. Its type says which of its parts is filled in.
type object struct {
	ID         string   `json:"id"`
	Type       string   `json:"type"`
	Deleted    bool     `json:"is_deleted"`
	Everywhere *bool    `json:"present_at_all_locations"`
	PresentAt  []string `json:"present_at_location_ids"`
	AbsentAt   []string `json:"absent_at_location_ids"`

	Item      item      `json:"item_data"`
	Variation variation `json:"item_variation_data"`
	Category  struct {
		Name string `json:"name"`
	} `json:"category_data"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_data"`
}

type item struct {
	Name        string      `json:"name"`
	Description string      `json:"description_plaintext"`
	Type        string      `json:"product_type"`
	Archived    bool        `json:"is_archived"`
	Images      []string    `json:"image_ids"`
	Reporting   reference   `json:"reporting_category"`
	Categories  []reference `json:"categories"`
	Variations  []object    `json:"variations"`
}

type reference struct {
	ID string `json:"id"`
}

type variation struct {
	terms
	Name      string   `json:"name"`
	SKU       string   `json:"sku"`
	UPC       string   `json:"upc"`
	Images    []string `json:"image_ids"`
	Overrides []struct {
		terms
		Location string `json:"location_id"`
	} `json:"location_overrides"`
}

// terms are what a location may set for itself.
type terms struct {
	Pricing string `json:"pricing_type"`
	Price   *money `json:"price_money"`
	Tracked *bool  `json:"track_inventory"`
}

// money is in the currency's smallest unit.
type money struct {
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
}

func (m money) text() string {
	unit, err := currency.ParseISO(m.Currency)
	if err != nil {
		return ""
	}
	digits, _ := currency.Standard.Rounding(unit)
	return decimal.New(m.Amount, -int32(digits)).StringFixed(int32(digits))
}

func (o object) soldAt(location string) bool {
	if o.Everywhere == nil || *o.Everywhere {
		return !slices.Contains(o.AbsentAt, location)
	}
	return slices.Contains(o.PresentAt, location)
}

// isGoods leaves out gift cards, appointments, tickets and the like.
func (i item) isGoods() bool { return i.Type == "" || i.Type == "REGULAR" || i.Type == "FOOD_AND_BEV" }

func (v variation) termsAt(location string) terms {
	for _, own := range v.Overrides {
		if own.Location == location {
			return terms{cmp.Or(own.Pricing, v.Pricing), cmp.Or(own.Price, v.Price), cmp.Or(own.Tracked, v.Tracked)}
		}
	}
	return v.terms
}

// library is what items refer to by id.
type library struct {
	location           string
	categories, images map[string]string
	stock              map[string]int
	countedAt          time.Time
}

// Products gives each variation that the location has.
func (c *Client) Products(ctx context.Context, take func(importer.Record) error) error {
	stock, err := c.stock(ctx)
	if err != nil {
		return err
	}
	all := library{
		location: c.location, categories: map[string]string{}, images: map[string]string{}, stock: stock, countedAt: time.Now(),
	}
	err = c.list(ctx, "CATEGORY,IMAGE", func(o object) error {
		all.categories[o.ID] = o.Category.Name
		all.images[o.ID] = o.Image.URL
		return nil
	})
	if err != nil {
		return err
	}
	return c.list(ctx, "ITEM", func(o object) error {
		if o.Deleted || !o.Item.isGoods() || !o.soldAt(c.location) {
			return nil
		}
		for _, v := range o.Item.Variations {
			if v.Deleted || !v.soldAt(c.location) {
				continue
			}
			if err := take(all.product(o.Item, v)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Client) list(ctx context.Context, types string, visit func(object) error) error {
	return c.api.Pages(func(cursor string) (string, error) {
		query := url.Values{"types": {types}}
		if cursor != "" {
			query.Set("cursor", cursor)
		}
		answer, _, err := call[objectsReply](ctx, c, "/v2/catalog/list?"+query.Encode(), nil)
		if err != nil {
			return "", err
		}
		for _, o := range answer.Objects {
			if err := visit(o); err != nil {
				return "", err
			}
		}
		return answer.Cursor, nil
	})
}

func (l library) product(parent item, o object) importer.Record {
	v := o.Variation
	p := importer.Record{
		Ref: o.ID, Style: parent.Name, Name: parent.Name, Variant: v.Name, Barcode: v.UPC, SKU: v.SKU,
		Description: parent.Description, Inactive: parent.Archived,
	}
	p.Category = l.categories[parent.Reporting.ID]
	for _, category := range parent.Categories {
		p.Category = cmp.Or(p.Category, l.categories[category.ID])
	}
	for _, image := range slices.Concat(v.Images, parent.Images) {
		p.PictureURL = cmp.Or(p.PictureURL, l.images[image])
	}
	here := v.termsAt(l.location)
	if here.Price != nil && here.Pricing != "VARIABLE_PRICING" {
		p.Price = here.Price.text()
		p.Currency = here.Price.Currency
	}
	quantity, counted := l.stock[o.ID]
	if here.Tracked == nil && counted || here.Tracked != nil && *here.Tracked {
		p.Book = store.BookStock{Quantity: int64(quantity), At: l.countedAt}
	}
	return p
}

type countsRequest struct {
	LocationIDs []string `json:"location_ids"`
	States      []string `json:"states"`
	Cursor      string   `json:"cursor,omitempty"`
	Limit       int      `json:"limit"`
}

type countsReply struct {
	page
	Counts []struct {
		Variation string `json:"catalog_object_id"`
		Quantity  string `json:"quantity"`
	} `json:"counts"`
}

func (c *Client) stock(ctx context.Context) (map[string]int, error) {
	stock := map[string]int{}
	request := countsRequest{LocationIDs: []string{c.location}, States: []string{"IN_STOCK"}, Limit: objectsPerLookUp}
	return stock, c.api.Pages(func(cursor string) (string, error) {
		request.Cursor = cursor
		answer, _, err := post[countsReply](ctx, c, "/v2/inventory/counts/batch-retrieve", request)
		for _, counted := range answer.Counts {
			stock[counted.Variation], _ = count(counted.Quantity) // of a weight, the whole units
		}
		return answer.Cursor, err
	})
}
