package shopify

import (
	"context"
	"fmt"
	"time"

	"shelfd/internal/sales/tills/pos"
)

// No query asks for a customer, an address or a payment.
const (
	changesQuery = `query Changes($search: String!, $after: String) {
		orders(first: 50, after: $after, query: $search, sortKey: UPDATED_AT) {
			nodes { id updatedAt test retailLocation { id } refunds { id } fulfillments { id location { id } } } ` + pageInfo + `
		}
	}`
	orderQuery = `query Order($id: ID!, $after: String) {
		order(id: $id) {
			id name processedAt cancelledAt displayFinancialStatus
			refunds { id }
			agreements(first: 2) { nodes { id } }
			lineItems(first: 100, after: $after) { nodes { ...goods quantity } ` + pageInfo + ` }
		}
	}` + goodsFragment
	refundQuery = `query Refund($id: ID!, $after: String) {
		refund(id: $id) {
			id createdAt
			refundLineItems(first: 50, after: $after) { nodes { quantity restockType location { id } lineItem { ...goods } } ` + pageInfo + ` }
		}
	}` + goodsFragment
	fulfillmentQuery = `query Fulfillment($id: ID!, $after: String) {
		fulfillment(id: $id) {
			id createdAt status
			fulfillmentLineItems(first: 50, after: $after) { nodes { quantity lineItem { ...goods } } ` + pageInfo + ` }
		}
	}` + goodsFragment
	agreementsQuery = `query Agreements($id: ID!, $after: String) {
		order(id: $id) {
			agreements(first: 2, after: $after) {
				nodes { id happenedAt reason sales(first: 100) { nodes { quantity ... on ProductSale { lineItem { id } } } } } ` + pageInfo + `
			}
		}
	}`
	goodsFragment = ` fragment goods on LineItem { id sku title variantTitle isGiftCard variant { barcode sku } }`
)

// listed is what it takes to tell whether an order need be read.
type listed struct {
	ID             string
	UpdatedAt      time.Time
	Test           bool
	RetailLocation reference
	Refunds        []reference
	Fulfillments   []struct {
		ID       string
		Location reference
	}
}

// sentFrom lists the parts of an order from the web or another shop that were packed or collected at a location.
func (o listed) sentFrom(location string) (ids []string) {
	for _, part := range o.Fulfillments {
		if part.Location.ID == location && o.RetailLocation.ID != location {
			ids = append(ids, part.ID)
		}
	}
	return ids
}

type fulfillment struct {
	ID, Status           string
	CreatedAt            time.Time
	FulfillmentLineItems connection[struct {
		Quantity int
		LineItem lineItem
	}]
}

type order struct {
	ID, Name               string
	ProcessedAt            time.Time
	CancelledAt            time.Time
	DisplayFinancialStatus string
	Refunds                []reference
	Agreements             connection[agreement]
	LineItems              connection[lineItem]
}

type lineItem struct {
	ID, SKU, Title, VariantTitle string
	IsGiftCard                   bool
	Variant                      struct{ Barcode, SKU string }
	// Quantity includes what was added or refunded later.
	Quantity int
}

type refund struct {
	ID              string
	CreatedAt       time.Time
	RefundLineItems connection[refundLine]
}

type refundLine struct {
	Quantity int
	// RestockType is CANCEL for goods that never left.
	RestockType string
	// Location is where the goods were restocked, if they were.
	Location reference
	LineItem lineItem
}

// agreement is one step in an order's history.
type agreement struct {
	ID, Reason string
	HappenedAt time.Time
	Sales      connection[struct {
		Quantity int
		LineItem reference
	}]
}

// Orders gives the orders that were rung up at the location or sent from it, and what was brought back to it from any other.
func (c *Client) Orders(ctx context.Context, query pos.Query, take func(pos.Batch) error) error {
	search := fmt.Sprintf("updated_at:>='%s'", query.Since.UTC().Format(time.RFC3339))
	return c.api.Pages(func(cursor string) (string, error) {
		data, now, err := ask[struct{ Orders connection[listed] }](ctx, c, changesQuery, variables{Search: search, After: cursor})
		if err != nil {
			return "", err
		}
		batch := pos.Batch{Now: now}
		for _, o := range data.Orders.Nodes {
			change := pos.Change{Order: o.ID, Time: o.UpdatedAt}
			if query.Known(change) {
				continue
			}
			batch.Changes = append(batch.Changes, change)
			if o.Test || o.RetailLocation.ID != c.location && len(o.Refunds)+len(o.sentFrom(c.location)) == 0 {
				continue
			}
			batch.Receipts, err = c.receipts(ctx, o)
			if err != nil {
				return "", err
			}
			// Each order takes a request or more, so each is stored before the next is asked for.
			if err := take(batch); err != nil {
				return "", err
			}
			batch = pos.Batch{Now: now}
		}
		return data.Orders.next(), take(batch)
	})
}

func (c *Client) receipts(ctx context.Context, changed listed) ([]pos.Receipt, error) {
	o, err := c.order(ctx, changed.ID)
	if err != nil || o.ID == "" { // deleted since it was listed
		return nil, err
	}
	h := history{order: o, location: c.location, soldHere: changed.RetailLocation.ID == c.location}
	for _, id := range changed.sentFrom(c.location) {
		read, err := c.fulfillment(ctx, id)
		if err != nil {
			return nil, err
		}
		h.sent = append(h.sent, read)
	}
	for _, listed := range o.Refunds {
		read, err := c.refund(ctx, listed.ID)
		if err != nil {
			return nil, err
		}
		h.refunds = append(h.refunds, read)
	}
	if h.soldHere && len(o.Agreements.Nodes) > 1 {
		h.agreements, err = c.agreements(ctx, o.ID)
	}
	return h.receipts(), err
}

func (c *Client) order(ctx context.Context, id string) (whole order, err error) {
	err = c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[struct{ Order order }](ctx, c, orderQuery, variables{ID: id, After: cursor})
		data.Order.LineItems.Nodes = append(whole.LineItems.Nodes, data.Order.LineItems.Nodes...)
		whole = data.Order
		return whole.LineItems.next(), err
	})
	return whole, err
}

func (c *Client) refund(ctx context.Context, id string) (whole refund, err error) {
	err = c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[struct{ Refund refund }](ctx, c, refundQuery, variables{ID: id, After: cursor})
		data.Refund.RefundLineItems.Nodes = append(whole.RefundLineItems.Nodes, data.Refund.RefundLineItems.Nodes...)
		whole = data.Refund
		return whole.RefundLineItems.next(), err
	})
	return whole, err
}

func (c *Client) fulfillment(ctx context.Context, id string) (whole fulfillment, err error) {
	err = c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[struct{ Fulfillment fulfillment }](ctx, c, fulfillmentQuery, variables{ID: id, After: cursor})
		lines := append(whole.FulfillmentLineItems.Nodes, data.Fulfillment.FulfillmentLineItems.Nodes...)
		whole = data.Fulfillment
		whole.FulfillmentLineItems.Nodes = lines
		return whole.FulfillmentLineItems.next(), err
	})
	return whole, err
}

func (c *Client) agreements(ctx context.Context, id string) (all []agreement, err error) {
	err = c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[struct{ Order order }](ctx, c, agreementsQuery, variables{ID: id, After: cursor})
		all = append(all, data.Order.Agreements.Nodes...)
		return data.Order.Agreements.next(), err
	})
	return all, err
}
