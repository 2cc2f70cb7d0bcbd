package sales

import (
	"context"
	"maps"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/store"
)

// intake sets one file's receipts against the ledger, and stores what differs.
type intake struct {
	ledger  *ledger
	answers Answers
	report  *Report
	// planned holds what a dry run would have stored so far.
	planned map[string]version
}

func newIntake(l *ledger, answers Answers, report *Report) *intake {
	return &intake{ledger: l, answers: answers, report: report, planned: map[string]version{}}
}

func (in *intake) take(ctx context.Context, drafts []*draft) error {
	drafts, err := in.matchSummaries(ctx, drafts)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(drafts, receiptsPerCommit) {
		if err := in.ledger.inTurn(ctx, func() error { return in.takeBatch(ctx, batch) }); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) takeBatch(ctx context.Context, batch []*draft) error {
	ids := map[string]bool{}
	for _, d := range batch {
		for _, id := range append([]string{d.id, d.bare, d.refundID, d.twinID()}, d.oldIDs...) {
			ids[id] = true
			if len(d.refunded) > 0 || d.cancelled {
				ids[id+refundSuffix] = true
			}
		}
	}
	r, err := in.ledger.open(ctx, slices.Collect(maps.Keys(ids)))
	if err != nil {
		return err
	}
	for id := range ids {
		if v, found := in.planned[id]; found {
			r.latest[id] = v
		}
	}
	for _, d := range batch {
		d.learnt = time.Now()
		if d.summary != "" {
			in.takeTotal(r, d)
		} else {
			in.takeReceipt(r, d)
		}
	}
	return in.store(ctx, r)
}

func (in *intake) store(ctx context.Context, r *revision) (err error) {
	if in.report.DryRun {
		for _, v := range r.versions {
			in.planned[v.id] = v
		}
		return nil
	}
	if len(r.versions) == 0 {
		return nil
	}
	if in.report.Import == 0 {
		in.report.Import, err = addImport(ctx, in.ledger.archive, in.answers.Name, in.report.Period)
		if err != nil {
			return err
		}
	}
	id := in.report.Import
	for i := range r.versions {
		r.versions[i].imported = id
	}
	return in.ledger.commit(ctx, func(tx *store.Tx) error {
		if err := r.save(tx); err != nil {
			return err
		}
		return countReceipts(tx, id, len(r.versions))
	}, r.sales)
}

// takeReceipt takes a receipt once. After that it can only be cancelled, lose a cancelled row, or gain a skipped one.
func (in *intake) takeReceipt(r *revision, d *draft) {
	v := d.version
	v.id = locate(r, d)
	stored, taken := r.latest[v.id]
	v.lines = aligned(v.lines, stored.lines)
	switch {
	case !taken:
		in.set(r, v)
	case len(stored.lines) == 0 && d.cancelled:
	case len(stored.lines) == 0 && !stored.partial, sameLines(v.lines, stored.lines):
		in.report.Repeated++
	case d.cancelled,
		len(d.voided) > 0 && covers(stored.lines, v.lines),
		stored.partial && covers(v.lines, stored.lines):
		in.set(r, v)
	default:
		in.report.Repeated++
		if stored.imported != 0 {
			in.report.Warnings.Add(noteDiffers, d.first.row, d.first.receipt)
		}
	}
	in.followWithRefund(r, d, r.latest[v.id])
}

// followWithRefund keeps the refund that a sale's own rows stand for in step with the sale.
func (in *intake) followWithRefund(r *revision, d *draft, sale version) {
	v := d.version
	v.id = sale.id + refundSuffix
	stored, taken := r.latest[v.id]
	v.lines = aligned(d.refunded, stored.lines)
	switch {
	case d.cancelled && len(stored.lines) > 0:
		in.set(r, v)
	case len(v.lines) == 0:
	case !taken && (len(sale.lines) > 0 || sale.number == 0),
		stored.partial && len(stored.lines) > 0 && !covers(stored.lines, v.lines) && covers(v.lines, stored.lines):
		in.set(r, v)
	default:
		in.report.Repeated++
	}
}

// set counts a change. A cancelled receipt that was never taken is stored too, so that no older export brings it in.
func (in *intake) set(r *revision, v version) {
	switch stood := len(r.latest[v.id].lines) > 0; {
	case stood && len(v.lines) == 0:
		in.report.Cancelled++
	case stood:
		in.report.Corrected++
	case len(v.lines) == 0:
	case v.sign() < 0:
		in.report.Refunds++
	default:
		in.report.Sales++
	}
	r.set(v)
}

// locate gives the id under which the ledger has the receipt, or is to have it.
func locate(r *revision, d *draft) string {
	for _, id := range []string{d.twinID(), d.refundID} {
		if r.has(id) {
			return id
		}
	}
	id := usualID(r, d)
	if d.isTwinOf(r.latest[id]) {
		return d.twinID()
	}
	return id
}

func usualID(r *revision, d *draft) string {
	if r.has(d.id) {
		return d.id
	}
	for _, id := range d.oldIDs {
		if r.old[id] && (!d.oldUndated || d.mayBe(r.latest[id])) {
			return id
		}
	}
	if d.bare != "" && (!r.has(d.bare) || d.mayBe(r.latest[d.bare])) {
		return d.bare
	}
	return d.id
}

// mayBe says whether a stored receipt with the same number is this one, and not another day's.
func (d *draft) mayBe(stored version) bool {
	const day = 24 * time.Hour
	lines := aligned(d.rungUp(), stored.lines)
	switch ahead := d.time.Sub(stored.learnt); {
	case d.time.IsZero():
		return true
	case !stored.time.IsZero():
		return sameDay(d.time, stored.time)
	case ahead > day:
		return false
	case len(stored.lines) == 0, slices.ContainsFunc(lines, func(line events.SaleLine) bool { return line.Tag != "" }):
		// Archive format 1 may have kept no lines, and kept no tag whose product it knew.
		return true
	case ahead > 0:
		return covers(lines, stored.lines)
	}
	return sharesGoods(lines, stored.lines)
}

// twinID is for a receipt whose number another has too: on another till, or on another day in a file with no dates.
func (d *draft) twinID() string {
	switch {
	case d.unique, d.dayOnly:
		return ""
	case d.time.IsZero():
		return d.id + "/" + fingerprint(quantities(d.rungUp()))
	}
	return d.id + "/" + d.time.Format("1504")
}

func (d *draft) isTwinOf(stored version) bool {
	lines := aligned(d.rungUp(), stored.lines)
	if d.twinID() == "" || stored.imported == 0 || covers(lines, stored.lines) && len(d.voided) > 0 {
		return false
	}
	if d.time.IsZero() {
		return !covers(lines, stored.lines) && !covers(stored.lines, lines)
	}
	atAnotherTime := !stored.time.IsZero() && !stored.dayOnly && d.time.Sub(stored.time).Abs() >= time.Minute
	return atAnotherTime && len(stored.lines) > 0 && len(lines) > 0 && !sameLines(lines, stored.lines)
}

func sharesGoods(a, b []events.SaleLine) bool {
	others := quantities(b)
	return slices.ContainsFunc(a, func(line events.SaleLine) bool { return others[goodsOf(line)] != 0 })
}
