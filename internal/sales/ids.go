package sales

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/tabular"
)

// Archives keep the ids that this file makes, so their forms must not change.

const (
	refundSuffix = "/refund"
	rowPrefix    = "row-"
	// longReceipt is the length from which a receipt's number is no counter that starts again.
	longReceipt = 12
)

// naming is what a file's ids depend on, beside each row's cells.
type naming struct {
	// unique says that the till never uses a receipt's number twice.
	unique bool
	// calledID says only that the column's name claims so.
	calledID bool
	// digest stands in for the date in a file that has neither dates nor receipts.
	digest string
}

// dayAndMinute spells a time for an id. A date that could not be read stands as it was written.
func dayAndMinute(t time.Time, written string) (day, minute string) {
	if t.IsZero() {
		return strings.Join(strings.Fields(written), "_"), ""
	}
	return t.Format("20060102"), t.Format("1504")
}

// receiptID is the same in every export that holds the receipt. Unless it is bare, it has the day and the register.
func receiptID(e entry, t time.Time, bare, refund bool) string {
	day, minute := dayAndMinute(t, e.date)
	parts := []string{day, e.register, e.receipt}
	if bare {
		parts = []string{e.receipt}
	} else if notation.Digits(e.receipt) {
		// A spreadsheet drops leading zeros.
		parts = []string{day, strings.TrimLeft(e.register, "0"), cmp.Or(strings.TrimLeft(e.receipt, "0"), "0")}
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	id := fmt.Sprintf("%.150s", strings.Join(parts, "/"))
	// A refund carries the id of its sale, which may be refunded bit by bit.
	if refund {
		return strings.TrimSuffix(id+refundSuffix+"/"+day+minute, "/")
	}
	return id
}

// rowCounter names the rows that have no receipt, and counts those that are alike.
type rowCounter struct {
	digest string
	seen   map[string]int
}

func (c rowCounter) next(e entry, t time.Time, quantity int) string {
	what := c.describe(e, t, quantity)
	c.seen[what]++
	return rowID(what, c.seen[what])
}

func (c rowCounter) describe(e entry, t time.Time, quantity int) string {
	day, minute := dayAndMinute(t, e.date)
	return fmt.Sprint(cmp.Or(day, c.digest), minute, e.written.ref, e.written.tag, quantity)
}

func rowID(what string, nth int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", what, nth))
	return fmt.Sprintf("%s%x", rowPrefix, sum[:10])
}

// summaryPrefix starts the ids of all totals for one day and register.
func summaryPrefix(t time.Time, register string) string {
	register = strings.ReplaceAll(strings.TrimLeft(register, "0"), "/", "_")
	return fmt.Sprintf("day-%s/%.30s/", t.Format("20060102"), register)
}

// totalID names what a summary says was sold, or refunded, of one product.
func totalID(prefix string, line events.SaleLine) string {
	id := prefix + fingerprint(goodsOf(line))
	if line.Quantity < 0 {
		return id + refundSuffix
	}
	return id
}

// partOf gives the prefix that a total's id was made with.
func partOf(id string) string {
	id = strings.TrimSuffix(id, refundSuffix)
	return id[:strings.LastIndex(id, "/")+1]
}

func fingerprint[T goods | map[goods]int](of T) string {
	sum := sha256.Sum256(fmt.Append(nil, of))
	return fmt.Sprintf("%x", sum[:8])
}

// writtenRow is a row as archive format 1 read it, which knew fewer dates and flags. Its ids came of these.
type writtenRow struct {
	ref      catalog.Ref
	tag      string
	time     time.Time
	quantity int
}

var (
	oldStatusField = []tabular.Field{{
		Name: "status", Headers: "event type,financial status,transaction type,取引区分,取引種別,イベントタイプ,区分,status,type",
	}}
	oldRefunds = []string{"refund", "return", "返品", "返金", "払い戻し", "retoure"}
)

func (w *writtenRow) set(line Line, quantity int, status string) {
	w.ref = line.Ref
	w.tag = line.Tag
	if !line.hasCode() {
		w.ref.Key = events.Product{Name: line.Name, Variant: line.Variant}.OwnKey()
	}
	w.quantity = quantity
	if slices.Contains(oldRefunds, strings.ToLower(status)) {
		w.quantity = min(quantity, -quantity)
	}
}
