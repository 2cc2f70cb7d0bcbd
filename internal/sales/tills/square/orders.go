package square

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"shelfd/internal/catalog"
	"shelfd/internal/sales"
	"shelfd/internal/sales/tills/pos"
)

const (
	ordersPerPage    = 200
	objectsPerLookUp = 1000
	completed        = "COMPLETED"
	canceled         = "CANCELED"
)

type ordersRequest struct {
	LocationIDs []string `json:"location_ids"`
	Cursor      string   `json:"cursor,omitempty"`
	Limit       int      `json:"limit"`
	Query       struct {
		Filter struct {
			State struct {
				States []string `json:"states"`
			} `json:"state_filter"`
			Time struct {
				Updated struct {
					Start time.Time `json:"start_at"`
				} `json:"updated_at"`
			} `json:"date_time_filter"`
		} `json:"filter"`
		Sort struct {
			Field string `json:"sort_field"`
			Order string `json:"sort_order"`
		} `json:"sort"`
	} `json:"query"`
}

type ordersReply struct {
	page
	Orders []order `json:"orders"`
}

// order has no field for a customer, an address or a card, so none is ever read.
type order struct {
	ID       string    `json:"id"`
	Location string    `json:"location_id"`
	State    string    `json:"state"`
	Version  int       `json:"version"`
	Created  time.Time `json:"created_at"`
	Updated  time.Time `json:"updated_at"`
	Closed   time.Time `json:"closed_at"`
	Lines    []line    `json:"line_items"`
	Returns  []struct {
		Source string `json:"source_order_id"`
		Lines  []line `json:"return_line_items"`
	} `json:"returns"`
	Tenders []struct {
		Created time.Time `json:"created_at"`
	} `json:"tenders"`
	Fulfillments []struct{} `json:"fulfillments"`
}

type line struct {
	Variation string `json:"catalog_object_id"`
	Name      string `json:"name"`
	Variant   string `json:"variation_name"`
	Quantity  string `json:"quantity"`
	Type      string `json:"item_type"`
}

// Orders goes by updated_at, since an order that was rung up offline arrives late with its old created_at.
func (c *Client) Orders(ctx context.Context, query pos.Query, take func(pos.Batch) error) error {
	request := ordersRequest{LocationIDs: []string{c.location}, Limit: ordersPerPage}
	request.Query.Filter.State.States = []string{completed, canceled}
	request.Query.Filter.Time.Updated.Start = query.Since.UTC().Truncate(time.Second)
	request.Query.Sort.Field = "UPDATED_AT"
	request.Query.Sort.Order = "ASC"
	return c.api.Pages(func(cursor string) (string, error) {
		request.Cursor = cursor
		answer, now, err := post[ordersReply](ctx, c, "/v2/orders/search", request)
		if err != nil {
			return "", err
		}
		fresh := slices.DeleteFunc(answer.Orders, func(o order) bool { return !o.closedAt(c.location) || query.Known(o.change()) })
		codes, err := c.codes(ctx, fresh)
		if err != nil {
			return "", err
		}
		batch := pos.Batch{Now: now}
		for _, o := range fresh {
			batch.Changes = append(batch.Changes, o.change())
			batch.Receipts = append(batch.Receipts, o.receipts(codes, c.zone)...)
		}
		return answer.Cursor, take(batch)
	})
}

func (o order) closedAt(location string) bool {
	return o.ID != "" && o.Location == location && (o.State == completed || o.State == canceled)
}

func (o order) change() pos.Change {
	return pos.Change{Order: o.ID, Version: o.Version, Time: o.Updated}
}

// time is when the goods changed hands: at collection or dispatch if there was one, and else at payment.
func (o order) time() time.Time {
	if len(o.Fulfillments) > 0 {
		return o.Closed
	}
	var paid time.Time
	for _, tender := range o.Tenders {
		if tender.Created.After(paid) {
			paid = tender.Created
		}
	}
	return cmp.Or(paid, o.Created)
}

// receipts gives the order's refunds and its sale. An exchange has both.
func (o order) receipts(codes map[string]catalog.Ref, zone *time.Location) []pos.Receipt {
	var receipts []pos.Receipt
	add := func(id, ref string, lines []sales.Line) {
		if len(lines) > 0 || o.State == canceled {
			receipt := sales.Receipt{ID: id, Time: o.time(), Lines: lines, Cancelled: o.State == canceled}
			receipts = append(receipts, pos.Receipt{Receipt: receipt, Ref: ref})
		}
	}
	for i, returned := range o.Returns {
		id := cmp.Or(returned.Source, o.ID) + "/refund/" + o.time().In(zone).Format("200601021504")
		add(id, fmt.Sprintf("%s.%d", o.ID, i+1), saleLines(returned.Lines, -1, codes))
	}
	add(o.ID, "", saleLines(o.Lines, 1, codes))
	return receipts
}

func saleLines(lines []line, sign int, codes map[string]catalog.Ref) []sales.Line {
	var goods []sales.Line
	for _, l := range lines {
		n, whole := count(l.Quantity)
		if whole && cmp.Or(l.Type, "ITEM") == "ITEM" {
			goods = append(goods, sales.Line{Ref: codes[l.Variation], Name: l.Name, Variant: l.Variant, Quantity: new(sign * max(n, -n))})
		}
	}
	return goods
}

type objectsRequest struct {
	IDs            []string `json:"object_ids"`
	IncludeDeleted bool     `json:"include_deleted_objects"`
}

// codes looks up the SKU and barcode of each variation, which an order's lines lack.
func (c *Client) codes(ctx context.Context, orders []order) (map[string]catalog.Ref, error) {
	var lines []line
	for _, o := range orders {
		lines = append(lines, o.Lines...)
		for _, returned := range o.Returns {
			lines = append(lines, returned.Lines...)
		}
	}
	var ids []string
	for _, l := range lines {
		if l.Variation != "" {
			ids = append(ids, l.Variation)
		}
	}
	slices.Sort(ids)
	codes := map[string]catalog.Ref{}
	for some := range slices.Chunk(slices.Compact(ids), objectsPerLookUp) {
		answer, _, err := post[objectsReply](ctx, c, "/v2/catalog/batch-retrieve", objectsRequest{IDs: some, IncludeDeleted: true})
		if err != nil {
			return nil, err
		}
		for _, found := range answer.Objects {
			codes[found.ID] = catalog.Ref{GTIN: found.Variation.UPC, SKU: found.Variation.SKU}
		}
	}
	return codes, nil
}
