package shopify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"shelfd/internal/catalog"
	"shelfd/internal/sales"
	"shelfd/internal/sales/tills/pos"
)

// history is all that is known of an order.
type history struct {
	order
	refunds    []refund
	sent       []fulfillment
	agreements []agreement
	location   string
	soldHere   bool
}

// receipts gives the sale, what was added to it, and its refunds. Shopify refunds an order that it cancels,
// so all are then cancelled, the last first.
func (h history) receipts() []pos.Receipt {
	var receipts []pos.Receipt
	if h.soldHere {
		receipts = h.sales()
	}
	for _, part := range h.sent {
		receipts = append(receipts, h.dispatch(part))
	}
	for _, r := range h.refunds {
		receipts = append(receipts, h.receipt("/refund", r.ID, r.CreatedAt, h.returned(r)))
	}
	receipts = slices.DeleteFunc(receipts, func(r pos.Receipt) bool { return len(r.Lines) == 0 })
	if h.cancelled() {
		slices.Reverse(receipts)
	}
	return receipts
}

func (h history) cancelled() bool {
	return !h.CancelledAt.IsZero() || h.DisplayFinancialStatus == "VOIDED" || h.DisplayFinancialStatus == "EXPIRED"
}

// sales splits the order's lines by when they were sold, since an exchange adds its goods to the old order.
func (h history) sales() []pos.Receipt {
	items := slices.Clone(h.LineItems.Nodes)
	var later []pos.Receipt
	for _, step := range h.agreements {
		var added []sales.Line
		for _, sale := range step.Sales.Nodes {
			at := slices.IndexFunc(items, func(item lineItem) bool { return item.ID == sale.LineItem.ID })
			if step.Reason != "ORDER" && sale.Quantity > 0 && at >= 0 {
				items[at].Quantity -= sale.Quantity
				added = appendLine(added, items[at], sale.Quantity)
			}
		}
		later = append(later, h.receipt("/added", step.ID, step.HappenedAt, added))
	}
	var first []sales.Line
	for _, item := range items {
		first = appendLine(first, item, max(item.Quantity, 0))
	}
	return append([]pos.Receipt{h.receipt("", h.ID, h.ProcessedAt, first)}, later...)
}

// dispatch is the sale of goods that left this location for an order that was placed elsewhere.
func (h history) dispatch(part fulfillment) pos.Receipt {
	var lines []sales.Line
	for _, line := range part.FulfillmentLineItems.Nodes {
		lines = appendLine(lines, line.LineItem, line.Quantity)
	}
	receipt := h.receipt("", part.ID, part.CreatedAt, lines)
	receipt.Cancelled = receipt.Cancelled || slices.Contains([]string{"CANCELLED", "ERROR", "FAILURE"}, part.Status)
	return receipt
}

// returned lists what came back to this location. Goods that were not restocked count where they were sold.
func (h history) returned(r refund) []sales.Line {
	var lines []sales.Line
	for _, line := range r.RefundLineItems.Nodes {
		if line.RestockType == "CANCEL" && !h.soldHere {
			continue
		}
		if line.Location.ID == h.location || line.Location.ID == "" && h.soldHere {
			lines = appendLine(lines, line.LineItem, -line.Quantity)
		}
	}
	return lines
}

func (h history) receipt(suffix, globalID string, when time.Time, lines []sales.Line) pos.Receipt {
	id := fmt.Sprintf("%.100s%s", cmp.Or(h.Name, path.Base(h.ID)), suffix)
	return pos.Receipt{
		Receipt: sales.Receipt{ID: id, Time: when, Lines: lines, Cancelled: h.cancelled()},
		Ref:     path.Base(path.Dir(globalID)) + "-" + path.Base(globalID),
	}
}

func appendLine(lines []sales.Line, item lineItem, quantity int) []sales.Line {
	if item.IsGiftCard || quantity == 0 {
		return lines
	}
	codes := catalog.Ref{GTIN: item.Variant.Barcode, SKU: cmp.Or(item.Variant.SKU, item.SKU)}
	return append(lines, sales.Line{Ref: codes, Name: item.Title, Variant: item.VariantTitle, Quantity: &quantity})
}
