package sales

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/tabular"
)

const refundSuffix = "/refund"

var fields = []tabular.Field{
	{Name: "tag", Headers: "tag,epc,rfid"},
	{Name: "gtin", Headers: upload.GTINHeaders},
	{Name: "sku", Headers: upload.SKUHeaders},
	{Name: "quantity", Headers: "lineitem quantity,qty,quantity,quantity sold,units,数量,販売数量,売上数量,点数,個数,menge,anzahl,quantité,cantidad"},
	{Name: "receipt", Headers: "transaction id,receipt,receipt number,receipt no,receipt id,sale id,order id,order number,order name,order," +
		"取引id,レシート番号,レシートno,伝票番号,伝票no,取引番号,取引no,会計id,注文番号,bonnummer,belegnummer,ticket"},
	{Name: "register", Headers: "register,register id,till,レジ番号,レジno,端末番号,端末id,kasse"},
	{Name: "date", Headers: "created at,date time,timestamp,date,sale date,order date,販売日時,取引日時,売上日時,会計日時,日時,販売日,取引日,売上日,会計日,日付,datum"},
	{Name: "time", Headers: "time,時刻,時間,販売時刻,会計時間,uhrzeit"},
	{Name: "status", Headers: "event type,financial status,transaction type,取引区分,取引種別,イベントタイプ,区分,status,type"},
	{Name: "name", Headers: "lineitem name,item,item name,product name,商品名,商品,アイテム"},
	{Name: "variant", Headers: "price point name,variation name,variant"},
}

// journal reads a till's export row by row.
type journal struct {
	*tabular.Table
	columns tabular.Columns
	zone    *time.Location
	// shopify fills in an order's own cells on its first row only, which is kept in orders.
	shopify bool
	orders  map[string]order
	// unique says that the till never uses a receipt's id twice. Others start again each day.
	unique bool
	// digest and seen make ids for a file that has no receipt numbers.
	digest string
	seen   map[string]int
}

type order struct{ date, status string }

// entry is one row's part of a sale.
type entry struct {
	Line
	id   string
	time time.Time
	// refundedLater says that the row stands for a sale and for its refund.
	refundedLater bool
}

func newJournal(
	t *tabular.Table, columns tabular.Columns, file *io.SectionReader, zone *time.Location,
) (*journal, error) {
	j := &journal{Table: t, columns: columns, zone: zone, orders: map[string]order{}, seen: map[string]int{}}
	// Anywhere but in Shopify's export, "Name" may be a customer's.
	j.shopify = t.Column("lineitem quantity") >= 0 && t.Column("name") >= 0
	if j.shopify {
		columns["receipt"] = []int{t.Column("name")}
	}
	j.unique = j.shopify || slices.ContainsFunc(columns["receipt"], func(column int) bool {
		return strings.HasSuffix(tabular.Fold(t.Header[column]), "id")
	})
	if !columns.Has("gtin") && !columns.Has("sku") && !columns.Has("tag") {
		return nil, t.NeedsColumns("the product's barcode, SKU or tag", "sku")
	}
	if !columns.Has("quantity") && !columns.Has("receipt") && !columns.Has("tag") {
		return nil, t.NeedsColumns("the quantity sold", "quantity")
	}
	hash := sha256.New()
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, file.Size()))
	j.digest = fmt.Sprintf("%x", hash.Sum(nil)[:6])
	return j, err
}

func (j *journal) read(row tabular.Row, report *Report) (e entry, ok bool) {
	get := func(field string) string { return j.columns.Get(row, field) }
	skip := func(note upload.Note, value string) (entry, bool) {
		report.Skipped.Add(note, row.Line, value)
		return e, false
	}
	if j.Overflows(row) {
		return skip(upload.Overflow, "")
	}
	receipt, destroyed := notation.Code(get("receipt"))
	if destroyed {
		return skip(noteDestroyedReceipt, get("receipt"))
	}
	own := order{date: strings.TrimSpace(get("date") + " " + get("time")), status: strings.ToLower(get("status"))}
	o := j.order(receipt, own, row)
	e.Line = j.product(row)
	if e.Line == (Line{}) {
		return skip(noteNoProduct, "")
	}
	quantity, whole := j.quantity(get("quantity"))
	if !whole {
		return skip(noteBadQuantity, get("quantity"))
	}
	switch o.status {
	case "voided", "void", "cancelled", "canceled", "expired", "取消", "取消し", "中止":
		return skip(noteCancelled, receipt)
	case "refund", "return", "返品", "返金", "払い戻し", "retoure":
		quantity = min(quantity, -quantity)
	case "refunded":
		e.refundedLater = quantity > 0
	case "partially_refunded":
		report.Warnings.Add(notePartlyRefunded, row.Line, receipt)
	}
	e.time, ok = parseTime(o.date, j.zone)
	if !ok && o.date != "" {
		report.Warnings.Add(noteUnclearTime, row.Line, o.date)
	}
	e.Quantity = &quantity
	e.id = j.id(receipt, get("register"), o.date, e)
	return e, true
}

func (j *journal) order(name string, own order, row tabular.Row) order {
	if !j.shopify {
		return own
	}
	if own.status != "refunded" && row.Cell(j.Column("Cancelled at")) != "" {
		own.status = "cancelled"
	}
	first := j.orders[name]
	j.orders[name] = order{date: cmp.Or(first.date, own.date), status: cmp.Or(first.status, own.status)}
	return j.orders[name]
}

func (j *journal) product(row tabular.Row) Line {
	get := func(field string) string { return j.columns.Get(row, field) }
	line := Line{Ref: catalog.Ref{GTIN: get("gtin"), SKU: get("sku")}, Tag: get("tag")}
	if line != (Line{}) {
		return line
	}
	named := events.Product{Name: get("name"), Variant: get("variant")}
	if at := strings.LastIndex(named.Name, " - "); j.shopify && at > 0 {
		named.Name, named.Variant = named.Name[:at], named.Name[at+3:]
	}
	line.Key = named.OwnKey()
	return line
}

func (j *journal) quantity(cell string) (int, bool) {
	if !j.columns.Has("quantity") {
		return 1, true
	}
	// Tills write one item as 1.000 or 1,000 far more often than they sell a thousand.
	n, ok := notation.ParseNumber(cell)
	quantity, err := strconv.Atoi(n.Text(0))
	return quantity, ok && err == nil && quantity != 0
}

// id is the same for a receipt in every export that holds it. Archives keep these ids, so their form must not change.
func (j *journal) id(receipt, register, date string, e entry) string {
	day := strings.Join(strings.Fields(date), "_")
	var minute string
	if !e.time.IsZero() {
		day = e.time.Format("20060102")
		minute = e.time.Format("1504")
	}
	var parts []string
	switch {
	case receipt == "":
		what := fmt.Sprint(cmp.Or(day, j.digest), minute, e.Ref, e.Tag, *e.Quantity)
		j.seen[what]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", what, j.seen[what]))
		return fmt.Sprintf("row-%x", sum[:10])
	case j.unique:
		parts = []string{receipt}
	case notation.Digits(receipt):
		// A spreadsheet drops leading zeros.
		parts = []string{day, strings.TrimLeft(register, "0"), cmp.Or(strings.TrimLeft(receipt, "0"), "0")}
	default:
		parts = []string{day, register, receipt}
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	id := fmt.Sprintf("%.150s", strings.Join(parts, "/"))
	// A refund carries the id of its sale, which may be refunded bit by bit.
	if *e.Quantity < 0 {
		return strings.TrimSuffix(id+refundSuffix+"/"+day+minute, "/")
	}
	return id
}
