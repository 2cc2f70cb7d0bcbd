package sales

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
)

// SummaryRule says what becomes of the products that a day's earlier summary had, and a new one lacks.
// With no rule they are taken back, unless the two have no product in common.
type SummaryRule string

// The rules.
const (
	Replace SummaryRule = "replace"
	Merge   SummaryRule = "merge"
)

// UnmarshalText refuses any other rule.
func (r *SummaryRule) UnmarshalText(text []byte) error {
	*r = SummaryRule(text)
	if *r != Replace && *r != Merge {
		return fault.InvalidField("summary", "summary is replace or merge, not %.20q", text)
	}
	return nil
}

// matchSummaries gives each total the id that its product has in the day's earlier summary,
// and adds a cancellation for each earlier total that is to go.
func (in *intake) matchSummaries(ctx context.Context, drafts []*draft) ([]*draft, error) {
	var prefixes []string
	totals := map[string][]*draft{}
	for _, d := range drafts {
		if d.summary == "" {
			continue
		}
		if totals[d.summary] == nil {
			prefixes = append(prefixes, d.summary)
		}
		totals[d.summary] = append(totals[d.summary], d)
	}
	var gone []*draft
	for _, prefix := range prefixes {
		earlier, err := in.ledger.startingWith(ctx, prefix)
		if err != nil {
			return nil, err
		}
		earlier = slices.DeleteFunc(earlier, func(v version) bool { return len(v.lines) == 0 })
		gone = append(gone, in.matchDay(totals[prefix], earlier)...)
		if len(earlier) == 0 {
			if err := in.findOldTotals(ctx, totals[prefix]); err != nil {
				return nil, err
			}
		}
	}
	return append(gone, drafts...), nil
}

// matchDay treats the day as one or more parts. A file that shares no product with any starts another.
func (in *intake) matchDay(totals []*draft, earlier []version) (gone []*draft) {
	if len(earlier) == 0 {
		return nil
	}
	parts := map[goods]string{}
	for _, v := range earlier {
		parts[goodsOf(v.lines[0])] = partOf(v.id)
	}
	first := totals[0]
	day := first.time.Format(time.DateOnly)
	ownPart := first.summary + fingerprint(goodsOf(first.rungUp()[0])) + "/"
	touched := map[string]bool{}
	mentioned := map[goods]bool{}
	for _, d := range totals {
		what := goodsOf(storedAs(d.rungUp()[0], parts))
		if part, found := parts[what]; found {
			ownPart = part
			touched[part] = true
			mentioned[what] = true
		}
	}
	kept := map[string]bool{}
	for _, d := range totals {
		line := storedAs(d.rungUp()[0], parts)
		d.id = totalID(cmp.Or(parts[goodsOf(line)], ownPart), line)
		kept[d.id] = true
	}
	rule := in.answers.Summary
	if rule == "" && len(touched) == 0 {
		in.report.Warnings.Add(noteSummaryMerged, first.first.row, day)
	}
	for _, v := range earlier {
		switch what := goodsOf(v.lines[0]); {
		case kept[v.id]:
			continue
		case mentioned[what], rule == Replace:
		case rule == Merge, !touched[partOf(v.id)]:
			continue
		default:
			in.report.Warnings.Add(noteTotalGone, first.first.row, day+" "+string(what.product)+what.tag)
		}
		gone = append(gone, &draft{version: version{id: v.id, cancelled: true}, summary: first.summary, unique: true})
	}
	return gone
}

// storedAs gives the line first the key under which an earlier summary has its product.
func storedAs(line events.SaleLine, stored map[goods]string) events.SaleLine {
	at := slices.IndexFunc(line.Products, func(key events.ProductKey) bool { return stored[goods{product: key}] != "" })
	line.Products = line.Products[max(at, 0):]
	return line
}

// maxOldTotal bounds the quantities that findOldTotals tries.
const maxOldTotal = 200

// findOldTotals looks for the totals that archive format 1 took earlier in the same day.
// It made their ids of the quantity too, so the smaller ones have to be tried.
func (in *intake) findOldTotals(ctx context.Context, totals []*draft) error {
	took, err := in.ledger.tookOldRows(ctx, totals[0].time.AddDate(0, 0, -1))
	if err != nil || !took {
		return err
	}
	for _, d := range totals {
		e := *d.first
		if len(d.oldIDs) > 1 || e.date == "" {
			continue
		}
		for quantity := 1; quantity < min(e.written.quantity, maxOldTotal); quantity++ {
			d.oldIDs = append(d.oldIDs, rowID(rowCounter{}.describe(e, e.written.time, quantity), 1))
		}
	}
	return nil
}

// takeTotal makes a product's total for a day what the file says.
func (in *intake) takeTotal(r *revision, d *draft) {
	var old []version
	var oldLines []events.SaleLine
	for _, id := range d.oldIDs {
		if v, found := r.latest[id]; found && (v.number == 0 || len(v.lines) > 0) {
			old = append(old, v)
			oldLines = append(oldLines, v.lines...)
		}
	}
	// Where the log no longer had their lines, there is nothing to compare or to take back.
	if len(old) > 0 && (len(oldLines) == 0 || units(oldLines) == units(d.lines)) {
		in.report.Repeated++
		return
	}
	for _, v := range old {
		in.set(r, version{id: v.id, learnt: d.learnt})
	}
	v := d.version
	stored := r.latest[v.id]
	v.lines = aligned(v.lines, stored.lines)
	if !sameLines(v.lines, stored.lines) {
		in.set(r, v)
	} else if len(v.lines) > 0 {
		in.report.Repeated++
	}
}

func units(lines []events.SaleLine) (sum int) {
	for _, line := range lines {
		sum += line.Quantity
	}
	return sum
}
