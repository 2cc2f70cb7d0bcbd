package events

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// SharedAttributes is what all the products have in common, of "brand", "category",
// "variant", "price_band" and their catalogue attributes. It is never nil.
func SharedAttributes(products []Product) map[string]string {
	if len(products) == 0 {
		return map[string]string{}
	}
	shared := products[0].traits()
	for _, p := range products[1:] {
		traits := p.traits()
		maps.DeleteFunc(shared, func(name, value string) bool { return !strings.EqualFold(traits[name], value) })
	}
	return shared
}

func (p Product) traits() map[string]string {
	traits := map[string]string{}
	set := func(name, value string) {
		if value = strings.TrimSpace(value); value != "" {
			traits[name] = value
		}
	}
	for name, value := range p.Attributes {
		set(name, value)
	}
	set("brand", p.Brand)
	set("category", p.Category)
	set("variant", p.Variant)
	set("price_band", priceBand(cmp.Or(p.SalePrice, p.Price), p.Currency))
	return traits
}

// priceBand names the step of the series 1, 2, 5, 10, 20… that a price falls in, such as "20-50 USD".
func priceBand(price, currency string) string {
	amount, err := strconv.ParseFloat(price, 64)
	if err != nil || !(amount > 0 && amount < 1e15) {
		return ""
	}
	low := int64(0)
	for decade := int64(1); ; decade *= 10 {
		for _, high := range [...]int64{decade, 2 * decade, 5 * decade} {
			if amount < float64(high) {
				return fmt.Sprintf("%d-%d %s", low, high, currency)
			}
			low = high
		}
	}
}
