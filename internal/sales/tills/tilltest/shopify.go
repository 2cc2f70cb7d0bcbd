package tilltest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Shopify starts a Shopify store. Order 1001 has the name #1001.
// It reads no more of a query than its root field, and answers with all that it knows of each object.
func Shopify(t testing.TB) *Service { return serve(t, (*Service).shopify) }

func globalID(kind string, id int) string { return fmt.Sprintf("gid://shopify/%s/%d", kind, id) }

func shopifyLocation(id string) object { return object{"id": "gid://shopify/Location/" + id} }

func connection(all []object, cursor string) object {
	page, next := paged(all, cursor)
	return object{"nodes": page, "pageInfo": object{"hasNextPage": next != "", "endCursor": cmp.Or(next, "last")}}
}

func (s *Service) shopify(r *http.Request, text []byte) (int, object) {
	if r.URL.Path == "/admin/oauth/access_token" {
		return s.grant(text)
	}
	if !strings.HasSuffix(r.URL.Path, "/graphql.json") {
		return http.StatusNotFound, object{"errors": "Not Found"}
	}
	if token := r.Header.Get("X-Shopify-Access-Token"); token != Token && token != s.granted() {
		return http.StatusUnauthorized, object{"errors": "[API] Invalid API key or access token (unrecognized login or wrong password)"}
	}
	return http.StatusOK, object{"data": s.shopifyData(gjson.GetBytes(text, "query").Str, gjson.GetBytes(text, "variables"))}
}

func (s *Service) granted() string { return fmt.Sprintf("granted-%d", s.grants) }

func (s *Service) grant(body []byte) (int, object) {
	form, _ := url.ParseQuery(string(body)) // a broken form names no client
	if form.Get("grant_type") != "client_credentials" || form.Get("client_id") != ClientID || form.Get("client_secret") != ClientSecret {
		return http.StatusBadRequest, object{"error": "invalid_client", "error_description": "Client authentication failed"}
	}
	return http.StatusOK, object{"access_token": s.granted(), "scope": "read_orders,read_products", "expires_in": 86399}
}

func (s *Service) shopifyData(query string, variables gjson.Result) object {
	after := variables.Get("after").Str
	id, _ := strconv.Atoi(path.Base(variables.Get("id").Str)) // not every query has one
	var all []object
	switch {
	case strings.Contains(query, " locations("):
		all = []object{shopifyLocation(Harbour), shopifyLocation("104"), shopifyLocation(HighStreet)}
		for i, name := range []string{"Harbour", "Warehouse", "High Street"} {
			all[i]["name"] = name
		}
		return object{"locations": connection(all, after)}
	case strings.Contains(query, " orders("):
		since, _ := time.Parse("updated_at:>='2006-01-02T15:04:05Z'", variables.Get("search").Str) // Shopify ignores what it cannot read
		for _, o := range s.orders {
			all = append(all, o.shopify(""))
		}
		return object{"orders": connection(changedSince(all, "updatedAt", since), after)}
	case strings.Contains(query, " order("):
		return object{"order": s.orders[id-1001].shopify(after)}
	case strings.Contains(query, " fulfillment("):
		return object{"fulfillment": s.orders[id-1001].shopifyFulfillment(after)}
	case strings.Contains(query, " refund("):
		return object{"refund": s.orders[id/100-1001].shopifyRefund(id%100, after)}
	}
	for _, p := range s.products {
		all = append(all, shopifyVariant(p))
	}
	return object{"shop": object{"currencyCode": "USD"}, "productVariants": connection(all, after)}
}

// shopify keeps all steps in one order, as Shopify does. It refunds a cancelled order, under the index 0.
func (o *order) shopify(after string) object {
	var items, agreements []object
	refunds := []object{}
	for i, step := range o.steps {
		sales := []object{}
		for _, l := range step.Sold {
			item := shopifyLine(o.number*100+len(items), l)
			items = append(items, item)
			sales = append(sales, object{"__typename": "ProductSale", "quantity": l.Quantity, "lineItem": item})
		}
		agreement := object{
			"__typename": "OrderAgreement", "id": globalID("SalesAgreement", o.number*100+i),
			"reason": "ORDER", "happenedAt": step.Time, "sales": object{"nodes": sales},
		}
		if i > 0 {
			agreement["__typename"] = "ReturnAgreement"
			agreement["reason"] = "RETURN"
		}
		agreements = append(agreements, agreement)
		if len(step.Returned) > 0 || i == 0 && o.cancelled {
			refunds = append(refunds, object{"id": globalID("Refund", o.number*100+i)})
		}
	}
	made := object{
		"id": globalID("Order", o.number), "name": fmt.Sprintf("#%d", o.number), "email": Customer, "test": false,
		"processedAt": o.steps[0].Time, "updatedAt": slices.MaxFunc(o.updated, time.Time.Compare), "cancelledAt": nil,
		"displayFinancialStatus": "PAID", "retailLocation": shopifyLocation(o.steps[0].Location),
		"refunds": refunds, "lineItems": connection(items, after), "agreements": connection(agreements, after),
	}
	made["fulfillments"] = []object{o.shopifyFulfillment("")}
	if o.waiting() {
		made["fulfillments"] = []object{}
	}
	if o.steps[0].Online {
		made["retailLocation"] = nil
	}
	if o.cancelled {
		made["cancelledAt"] = o.updated[0]
		made["displayFinancialStatus"] = "REFUNDED"
	}
	return made
}

func (o *order) shopifyFulfillment(after string) object {
	sale := o.steps[0]
	var lines []object
	for i, l := range sale.Sold {
		lines = append(lines, object{"quantity": l.Quantity, "lineItem": shopifyLine(o.number*100+i, l)})
	}
	return object{
		"id": globalID("Fulfillment", o.number), "status": "SUCCESS", "createdAt": cmp.Or(o.sent, sale.Time),
		"location": shopifyLocation(sale.Location), "fulfillmentLineItems": connection(lines, after),
	}
}

func (o *order) shopifyRefund(index int, after string) object {
	step := o.steps[index]
	if index == 0 {
		step.Returned = step.Sold
	}
	restock := "RETURN"
	if o.waiting() {
		restock = "CANCEL"
	}
	var lines []object
	for i, l := range step.Returned {
		lines = append(lines, object{
			"quantity": l.Quantity, "restockType": restock, "location": shopifyLocation(step.Location), "lineItem": shopifyLine(o.number*100+i, l),
		})
	}
	return object{"id": globalID("Refund", o.number*100+index), "createdAt": step.Time, "refundLineItems": connection(lines, after)}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func shopifyLine(id int, l Line) object {
	p := l.Product
	return object{
		"id": globalID("LineItem", id), "sku": orNull(p.SKU), "title": p.Name, "variantTitle": orNull(p.Variant),
		"isGiftCard": false, "quantity": l.Quantity, "variant": object{"barcode": orNull(p.Barcode), "sku": orNull(p.SKU)},
	}
}

func shopifyVariant(p Product) object {
	amount := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	product := object{
		"handle": strings.ToLower(p.Name), "title": p.Name, "vendor": "Own brand", "productType": "Kitchen",
		"descriptionHtml": "", "status": "ACTIVE", "isGiftCard": false, "featuredMedia": nil,
	}
	if p.Picture != "" {
		product["featuredMedia"] = object{"__typename": "MediaImage", "preview": object{"image": object{"url": p.Picture}}}
	}
	option := object{"name": "Title", "value": "Default Title"}
	if p.Variant != "" {
		option = object{"name": "Colour", "value": p.Variant}
	}
	made := object{
		"id": "gid://shopify/ProductVariant/" + p.ID, "sku": orNull(p.SKU), "barcode": orNull(p.Barcode), "title": option["value"],
		"selectedOptions": []object{option}, "price": amount(p.Cents), "compareAtPrice": nil,
		"media": object{"nodes": []object{}}, "product": product,
		"inventoryItem": object{"tracked": true, "inventoryLevel": object{"quantities": []object{{"quantity": p.Stock}}}},
	}
	if p.WasCents > 0 {
		made["compareAtPrice"] = amount(p.WasCents)
	}
	return made
}
