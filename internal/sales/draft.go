package sales

import (
	"cmp"
	"slices"
	"time"

	"shelfd/events"
)

// draft is a receipt as one file has it. A summary makes one of each product's total for a day.
type draft struct {
	version
	// first is its first row.
	first *entry
	// voided are the lines that the file marks as cancelled, and refunded those that were sold and later refunded.
	voided, refunded []events.SaleLine
	// reversals are the cancelled rows that have a minus sign. They take back another row, which is not marked.
	reversals []events.SaleLine
	// unique says that no other receipt can have its id.
	unique bool
	// bare is its number alone, which it goes by unless another day's receipt does.
	bare string
	// refundID is set if it may be the cancellation of a refund that only its sign tells from a sale.
	refundID string
	// oldIDs are the ids that archive format 1 gave its rows. oldUndated says that they hold no day.
	oldIDs     []string
	oldUndated bool
	// summary is the prefix of a total's id.
	summary string
}

// rungUp is every line, cancelled or not.
func (d *draft) rungUp() []events.SaleLine { return slices.Concat(d.lines, d.voided) }

// drafter gathers rows by receipt, wherever in the file they stand.
type drafter struct {
	naming
	order         DateOrder
	rows, oldRows rowCounter
	drafts        []*draft
	byID          map[string]*draft
}

// gather gives a file's receipts, oldest first: a refund can only follow its sale, and exports often start with the newest.
func gather(entries []entry, n naming, order DateOrder) []*draft {
	g := drafter{
		naming: n, order: order, byID: map[string]*draft{},
		rows: rowCounter{n.digest, map[string]int{}}, oldRows: rowCounter{n.digest, map[string]int{}},
	}
	for i := range entries {
		g.add(&entries[i])
	}
	for _, d := range g.drafts {
		d.settle()
	}
	drafts := slices.DeleteFunc(g.drafts, func(d *draft) bool { return len(d.lines) == 0 && !d.cancelled })
	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Or(a.time.Compare(b.time), cmp.Compare(b.sign(), a.sign()))
	})
	return drafts
}

// sign is -1 for a refund, and otherwise 1.
func (v version) sign() int {
	if len(v.lines) > 0 && v.lines[0].Quantity < 0 {
		return -1
	}
	return 1
}

func (g *drafter) add(e *entry) {
	if e.skipped && e.receipt == "" {
		return
	}
	named := g.name(e)
	d := g.byID[named.id]
	if d == nil {
		d = &named
		g.byID[d.id] = d
		g.drafts = append(g.drafts, d)
	} else if d.summary != "" {
		d.oldIDs = append(d.oldIDs, named.oldIDs...)
	}
	cancelled := e.means.has(meansCancelled)
	switch {
	case e.skipped && cancelled:
		d.cancelled = true
	case e.skipped:
		d.partial = true
	case named.refundID != "":
		d.cancelled = true
		d.reversals = append(d.reversals, reversed(e.line))
	case cancelled, e.line.Quantity == 0:
		d.cancelled = true
		d.voided = append(d.voided, e.line)
	default:
		d.lines = append(d.lines, e.line)
		if e.means.has(meansRefunded) && e.line.Quantity > 0 {
			d.refunded = append(d.refunded, reversed(e.line))
		}
	}
}

// name makes the empty draft to which a row belongs.
func (g *drafter) name(e *entry) draft {
	d := draft{version: version{moment: e.stamp.moment(g.order)}, first: e}
	if e.receipt == "" {
		d.oldIDs = []string{g.oldRows.next(*e, e.written.time, e.written.quantity)}
		if d.dayOnly {
			d.summary = summaryPrefix(d.time, e.register)
			d.id = totalID(d.summary, e.line)
		} else {
			d.id = g.rows.next(*e, d.time, e.line.Quantity)
		}
		d.unique = true
		return d
	}
	d.unique = g.unique || g.calledID && len(e.receipt) >= longReceipt
	refund := e.means.has(meansRefund) || e.line.Quantity < 0
	if refund && e.means.has(meansCancelled) && !e.means.has(meansRefund) {
		d.refundID = receiptID(*e, d.time, g.unique || g.calledID, true)
		refund = false
	}
	d.id = receiptID(*e, d.time, d.unique || g.calledID && (refund || d.time.IsZero()), refund)
	if g.calledID && !refund && e.register == "" {
		d.bare = receiptID(*e, d.time, true, false)
	}
	oldRefund := e.written.quantity < 0 && d.refundID == ""
	d.oldIDs = []string{receiptID(*e, e.written.time, g.unique || g.calledID, oldRefund)}
	d.oldUndated = !d.unique && !oldRefund && (g.calledID || e.date == "")
	return d
}

// settle takes the reversals from the lines, and decides whether any of the receipt stands.
func (d *draft) settle() {
	if len(d.reversals) > 0 {
		d.lines = excess(d.lines, d.reversals)
		d.voided = append(d.voided, d.reversals...)
	}
	d.cancelled = d.cancelled && len(d.lines) == 0
}

func reversed(line events.SaleLine) events.SaleLine {
	line.Quantity = -line.Quantity
	return line
}

func sameDay(a, b time.Time) bool {
	return a.Format(time.DateOnly) == b.In(a.Location()).Format(time.DateOnly)
}
