package sales

import (
	"cmp"
	"context"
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
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

// maxRows bounds a file, whose sales are all read before any is stored.
const maxRows = 200_000

// journal reads a till's export row by row. Close it after use.
type journal struct {
	*tabular.Table
	layout  layout
	columns tabular.Columns
	flags   []flagColumn
	zone    *time.Location
	// day is the date of the rows that have none, if a person gave it.
	day string
	// shared holds the cells of each receipt, in a layout that writes them only once.
	shared map[string]receiptCells

	naming naming
	// oldStatus is where archive format 1 looked for the status.
	oldStatus tabular.Columns
}

// receiptCells is what a row says of its whole receipt.
type receiptCells struct {
	date, clock string
	means       meaning
}

// entry is one row's part of a sale.
type entry struct {
	row               int
	receipt, register string
	date              string
	stamp             stamp
	means             meaning
	// line has a quantity of zero in a summary's row that says so, and is empty in a row that was skipped.
	line    events.SaleLine
	skipped bool
	written writtenRow
}

func openJournal(request Request, zone *time.Location) (*journal, error) {
	all, err := builtInLayouts()
	if err != nil {
		return nil, err
	}
	table, _, err := request.Open(all.fields(all.systems...))
	if err != nil {
		return nil, err
	}
	j := &journal{Table: table, layout: all.recognise(table), zone: zone, day: string(request.Day)}
	if err := j.findColumns(all, request); err != nil {
		table.Close()
		return nil, err
	}
	return j, nil
}

func (j *journal) findColumns(all layouts, request Request) (err error) {
	j.columns, err = j.Find(all.fields(j.layout), request.Mapping)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc([]string{"gtin", "sku", "tag", "name"}, j.columns.Has) {
		return j.NeedsColumns("the product's barcode, SKU or tag", "sku")
	}
	if !slices.ContainsFunc([]string{"quantity", "receipt", "tag"}, j.columns.Has) {
		return j.NeedsColumns("the quantity sold", "quantity")
	}
	_, chosen := request.Mapping["status"]
	j.flags = findFlags(j.Table, j.columns["status"], chosen, j.layout, all.general)
	j.oldStatus = j.columns
	if !chosen {
		j.oldStatus, _ = j.Find(oldStatusField, nil) // Only a mapping can make Find fail.
	}
	own := columnsNamed(j.Table, j.layout.Columns["receipt"])
	for _, column := range j.columns["receipt"] {
		j.naming.unique = j.naming.unique || j.layout.UniqueReceipts && slices.Contains(own, column)
		j.naming.calledID = j.naming.calledID || strings.HasSuffix(tabular.Fold(j.Header[column]), "id")
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.NewSectionReader(request.File, 0, request.File.Size()))
	j.naming.digest = fmt.Sprintf("%x", hash.Sum(nil)[:6])
	return err
}

// entries reads the whole file, and notes in the report what is wrong with its rows.
func (j *journal) entries(ctx context.Context, products *finder, report *Report) ([]entry, error) {
	if err := j.shareCells(); err != nil {
		return nil, err
	}
	var entries []entry
	for row, err := range j.Rows() {
		if err != nil {
			return nil, err
		}
		report.Rows++
		if report.Rows > maxRows {
			return nil, errTooManyRows
		}
		e, ok := j.read(row, report)
		if !ok {
			continue
		}
		if err := j.readLine(ctx, products, row, &e, report); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	dropMidnights(entries)
	return entries, nil
}

var errTooManyRows = fault.New(fault.Unusable, "too_large", "The file has more than %d rows.", maxRows).
	WithFix("Export a shorter period.")

func (j *journal) shareCells() error {
	if !j.layout.ReceiptCellsOnce {
		return nil
	}
	j.shared = map[string]receiptCells{}
	for row, err := range j.Rows() {
		if err != nil {
			return err
		}
		if len(j.shared) > maxRows {
			return errTooManyRows
		}
		receipt := j.columns.Get(row, "receipt")
		if receipt == "" || j.Overflows(row) {
			continue
		}
		first := j.shared[receipt]
		own := j.ownCells(row)
		j.shared[receipt] = receiptCells{cmp.Or(first.date, own.date), cmp.Or(first.clock, own.clock), first.means | own.means}
	}
	return nil
}

func (j *journal) ownCells(row tabular.Row) receiptCells {
	cells := receiptCells{date: j.columns.Get(row, "date"), clock: j.columns.Get(row, "time")}
	for _, f := range j.flags {
		means, _ := f.read(row)
		cells.means |= means
	}
	return cells
}

// read takes all but the row's goods. It gives false for a row that belongs to no receipt.
func (j *journal) read(row tabular.Row, report *Report) (e entry, ok bool) {
	if j.Overflows(row) {
		report.Skipped.Add(upload.Overflow, row.Line, "")
		return e, false
	}
	number := j.columns.Get(row, "receipt")
	receipt, destroyed := notation.Code(number)
	if destroyed {
		report.Skipped.Add(noteDestroyedReceipt, row.Line, number)
		return e, false
	}
	cells, found := j.shared[number]
	if !found {
		cells = j.ownCells(row)
	}
	if cells.means.has(meansNoSale) {
		report.Skipped.Add(noteNoSale, row.Line, receipt)
		return e, false
	}
	if cells.means.has(meansRefunded) {
		// The money went back, so it had been paid.
		cells.means &^= meansCancelled
	}
	for _, f := range j.flags {
		if _, known := f.read(row); !known {
			report.Warnings.Add(noteUnknownFlag, row.Line, j.Header[f.column]+": "+row.Cell(f.column))
		}
	}
	e = entry{row: row.Line, receipt: receipt, register: j.columns.Get(row, "register"), means: cells.means}
	e.date = strings.TrimSpace(cells.date + " " + cells.clock)
	text := respell(cmp.Or(cells.date, j.day), cells.clock)
	e.stamp = readStamp(text, j.zone)
	e.written.time = e.stamp.alone()
	if text != e.date {
		e.written.time = readStamp(e.date, j.zone).alone()
	}
	return e, true
}

// readLine gives an entry its goods, or marks it as skipped.
func (j *journal) readLine(ctx context.Context, products *finder, row tabular.Row, e *entry, report *Report) error {
	get := func(field string) string { return j.columns.Get(row, field) }
	cancelled := e.means.has(meansCancelled)
	if cancelled {
		report.Skipped.Add(noteCancelled, row.Line, e.receipt)
	}
	skip := func(note upload.Note, value string) error {
		if !cancelled {
			report.Skipped.Add(note, row.Line, value)
		}
		e.skipped = true
		return nil
	}
	given := Line{Ref: catalog.Ref{GTIN: get("gtin"), SKU: get("sku")}, Tag: get("tag")}
	if !given.hasCode() {
		given.Name = get("name")
		given.Variant = get("variant")
	}
	if given == (Line{}) {
		return skip(noteNoProduct, "")
	}
	quantity, whole := j.quantity(row, report)
	if !whole || quantity == 0 && (e.receipt != "" || !e.stamp.readable()) {
		return skip(noteBadQuantity, get("quantity"))
	}
	e.written.set(given, quantity, j.oldStatus.Get(row, "status"))
	if e.means.has(meansRefund) {
		quantity = min(quantity, -quantity)
	}
	if quantity != 0 {
		given.Quantity = &quantity
	}
	if !given.hasCode() {
		named, err := products.byName(ctx, given.Name, given.Variant)
		switch name := strings.TrimSpace(given.Name + " " + given.Variant); {
		case err != nil:
			return err
		case len(named) == 0:
			return skip(noteNoProduct, name)
		case len(named) > 1:
			return skip(noteNamesakes, name)
		}
	}
	line, known, err := given.resolve(ctx, products)
	if fault.HasCode(err, "invalid") {
		return skip(noteBadLine, err.Error())
	} else if err != nil {
		return err
	}
	e.line = line
	e.line.Quantity = quantity
	if !cancelled && quantity != 0 {
		e.warn(known, report)
	}
	return nil
}

func (e entry) warn(knownProduct bool, report *Report) {
	if e.means.has(meansPartlyRefunded) {
		report.Warnings.Add(notePartlyRefunded, e.row, e.receipt)
	}
	if e.date != "" && !e.stamp.readable() {
		report.Warnings.Add(noteUnclearTime, e.row, e.date)
	}
	if !knownProduct {
		report.Warnings.Add(upload.UnknownProduct, e.row, string(e.line.Products[0]))
	}
}

func (j *journal) quantity(row tabular.Row, report *Report) (quantity int, whole bool) {
	if !j.columns.Has("quantity") {
		return 1, true
	}
	cell := j.columns.Get(row, "quantity")
	// Tills write one item as 1.000 or 1,000 far more often than they sell a thousand.
	n, ok := notation.ParseNumber(cell)
	quantity, err := strconv.Atoi(n.Text(0))
	if !ok || err != nil {
		return 0, false
	}
	if n.Doubt != 0 && slices.ContainsFunc(j.Values(j.columns["quantity"][0]), notation.Digits) {
		report.Warnings.Add(noteNoThousands, row.Line, cell)
	}
	return quantity, true
}
