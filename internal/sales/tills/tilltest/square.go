package tilltest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Square starts a Square account. Order 1001 has the id O1001, and its first refund is the order O1001R1.
func Square(t testing.TB) *Service { return serve(t, (*Service).square) }

func squareError(status int, category, code, detail string) (int, object) {
	return status, object{"errors": []object{{"category": category, "code": code, "detail": detail}}}
}

func squarePage(key string, all []object, cursor string) (int, object) {
	reply := object{}
	page, next := paged(all, cursor)
	if len(page) > 0 {
		reply[key] = page
	}
	if next != "" {
		reply["cursor"] = next
	}
	return http.StatusOK, reply
}

func (s *Service) square(r *http.Request, text []byte) (int, object) {
	if r.Header.Get("Authorization") != "Bearer "+Token {
		return squareError(http.StatusUnauthorized, "AUTHENTICATION_ERROR", "UNAUTHORIZED", "This request could not be authorized.")
	}
	body := gjson.ParseBytes(text)
	switch r.Method + " " + r.URL.Path {
	case "GET /v2/locations":
		return http.StatusOK, object{"locations": []object{
			{"id": Harbour, "name": "Harbour", "status": "ACTIVE"},
			{"id": HighStreet, "name": "High Street", "status": "ACTIVE"},
			{"id": "103", "name": "Closed down", "status": "INACTIVE"},
		}}
	case "POST /v2/orders/search":
		return s.searchSquare(body)
	case "POST /v2/catalog/batch-retrieve":
		found := []object{}
		for _, p := range s.products {
			if slices.ContainsFunc(body.Get("object_ids").Array(), func(id gjson.Result) bool { return id.Str == p.ID }) {
				found = append(found, squareVariation(p))
			}
		}
		return http.StatusOK, object{"objects": found}
	case "GET /v2/catalog/list":
		return squarePage("objects", s.squareCatalog(strings.Split(r.FormValue("types"), ",")), r.FormValue("cursor"))
	case "POST /v2/inventory/counts/batch-retrieve":
		var counts []object
		for _, p := range s.products {
			counts = append(counts, object{
				"catalog_object_id": p.ID, "catalog_object_type": "ITEM_VARIATION", "state": "IN_STOCK",
				"location_id": body.Get("location_ids.0").Str, "quantity": strconv.Itoa(p.Stock),
			})
		}
		return squarePage("counts", counts, body.Get("cursor").Str)
	}
	return squareError(http.StatusNotFound, "INVALID_REQUEST_ERROR", "NOT_FOUND", "Resource not found.")
}

func (s *Service) searchSquare(body gjson.Result) (int, object) {
	field := strings.ToLower(body.Get("query.sort.sort_field").Str)
	since := body.Get("query.filter.date_time_filter." + field + ".start_at")
	if !since.Exists() || body.Get("query.sort.sort_order").Str != "ASC" {
		return squareError(http.StatusBadRequest, "INVALID_REQUEST_ERROR", "BAD_REQUEST", "Sort by the field that is filtered.")
	}
	var all []object
	for _, o := range s.orders {
		for i, step := range o.steps {
			if step.Location == body.Get("location_ids.0").Str {
				all = append(all, o.square(i))
			}
		}
	}
	return squarePage("orders", changedSince(all, field, since.Time()), body.Get("cursor").Str)
}

// square makes an order of each step, as Square does.
func (o *order) square(index int) object {
	step := o.steps[index]
	id := fmt.Sprintf("O%d", o.number)
	made := object{
		"id": id, "location_id": step.Location, "state": "COMPLETED", "version": 4, "customer_id": Customer,
		"created_at": step.Time, "updated_at": o.updated[index], "closed_at": o.updated[index],
		"tenders": []object{{"type": "CASH", "created_at": step.Time, "customer_id": Customer}},
	}
	if len(step.Sold) > 0 {
		made["line_items"] = squareLines(step.Sold)
	}
	if step.Online {
		made["fulfillments"] = []object{{"type": "PICKUP"}}
	}
	if o.waiting() {
		made["state"] = "OPEN"
		made["version"] = 3
		delete(made, "closed_at")
	}
	if index > 0 {
		made["id"] = fmt.Sprintf("%sR%d", id, index)
		made["returns"] = []object{{"uid": "r", "source_order_id": id, "return_line_items": squareLines(step.Returned)}}
	} else if o.cancelled {
		made["state"] = "CANCELED"
		made["version"] = 5
	}
	return made
}

func squareLines(lines []Line) (made []object) {
	for i, l := range lines {
		made = append(made, object{
			"uid": strconv.Itoa(i), "catalog_object_id": l.Product.ID, "name": l.Product.Name, "item_type": "ITEM",
			"variation_name": cmp.Or(l.Product.Variant, "Regular"), "quantity": strconv.Itoa(l.Quantity), "note": Customer,
		})
	}
	return made
}

// squareVariation has the product's price at HighStreet only.
func squareVariation(p Product) object {
	return object{"type": "ITEM_VARIATION", "id": p.ID, "item_variation_data": object{
		"item_id": "I" + p.ID, "name": cmp.Or(p.Variant, "Regular"), "sku": p.SKU, "upc": p.Barcode,
		"pricing_type": "FIXED_PRICING", "price_money": object{"amount": 99999, "currency": "USD"},
		"location_overrides": []object{
			{"location_id": HighStreet, "track_inventory": true, "price_money": object{"amount": p.Cents, "currency": "USD"}},
		},
	}}
}

func (s *Service) squareCatalog(types []string) []object {
	all := []object{{"type": "CATEGORY", "id": "C1", "category_data": object{"name": "Kitchen"}}}
	for _, p := range s.products {
		item := object{
			"name": p.Name, "product_type": "REGULAR", "reporting_category": object{"id": "C1"}, "variations": []object{squareVariation(p)},
		}
		if p.Picture != "" {
			item["image_ids"] = []string{"P" + p.ID}
			all = append(all, object{"type": "IMAGE", "id": "P" + p.ID, "image_data": object{"url": p.Picture}})
		}
		all = append(all, object{"type": "ITEM", "id": "I" + p.ID, "present_at_all_locations": true, "item_data": item})
	}
	return slices.DeleteFunc(all, func(o object) bool { return !slices.Contains(types, fmt.Sprint(o["type"])) })
}
