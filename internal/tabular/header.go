package tabular

import (
	"cmp"
	"fmt"
	"slices"

	"shelfd/internal/fault"
)

// reading is one way to read a file, with a separator or from a sheet, and how well it fits.
type reading struct {
	table *Table
	err   error
	// known counts the expected names in the header, and regular the rows as wide as it.
	known, regular int
}

// bestReading picks the likeliest of the tables, the first among equals.
func bestReading(tables []*Table, opts Options) (*Table, error) {
	var readings []reading
	for _, t := range tables {
		readings = append(readings, try(t, opts))
	}
	best := slices.MaxFunc(readings, func(a, b reading) int {
		return cmp.Or(cmp.Compare(a.known, b.known), cmp.Compare(a.regular, b.regular),
			cmp.Compare(len(a.table.Header), len(b.table.Header)))
	})
	switch {
	case best.err != nil:
		return nil, best.err
	case best.table.Header == nil && opts.HeaderRow > 0:
		return nil, fault.New(fault.Unusable, "no_header", "No row starts on line %d.", opts.HeaderRow).
			WithFix("Name the line that holds the column names.")
	case best.table.Header == nil:
		return nil, fault.New(fault.Unusable, "empty_file", "The file is empty.").
			WithFix(fixExport)
	}
	return best.table, nil
}

func try(t *Table, opts Options) reading {
	r := reading{table: t}
	var head []Row
	size := 0
	for row, err := range t.rows {
		r.err = err
		if err != nil || len(head) == headRows+sampleRows || size > sampleBytes {
			break
		}
		if row.Line >= opts.HeaderRow {
			head = append(head, row)
		}
		for _, cell := range row.Cells {
			size += len(cell)
		}
	}
	if len(head) == 0 || opts.HeaderRow > 0 && head[0].Line != opts.HeaderRow {
		return r
	}
	header := head[0]
	switch opts.HeaderRow {
	case NoHeader:
		// A title may stand above the data, and is narrower.
		full := findHeader(head[:min(len(head), headRows)], Options{})
		header = Row{Cells: make([]string, max(len(header.Cells), len(full.Cells)))}
	case 0:
		header = findHeader(head[:min(len(head), headRows)], opts)
	}
	t.setHeader(header, head)
	r.known = opts.known(header)
	for _, row := range t.Sample {
		if len(header.Cells) > 1 && len(row.Cells) == len(header.Cells) {
			r.regular++
		}
	}
	return r
}

func (o Options) known(row Row) (n int) {
	for _, cell := range row.Cells {
		if o.Known != nil && cell != "" && o.Known(cell) {
			n++
		}
	}
	return n
}

// findHeader takes the row with the most expected names, or else the first that is about as full as any.
func findHeader(head []Row, opts Options) Row {
	named := slices.MaxFunc(head, func(a, b Row) int { return cmp.Compare(opts.known(a), opts.known(b)) })
	if opts.known(named) >= 2 {
		return named
	}
	fullest := slices.MaxFunc(head, func(a, b Row) int { return cmp.Compare(a.Filled(), b.Filled()) }).Filled()
	return head[slices.IndexFunc(head, func(row Row) bool { return 3*row.Filled() >= 2*fullest })]
}

func (t *Table) setHeader(header Row, head []Row) {
	t.HeaderRow = header.Line
	t.heading = header.Cells
	t.Header = slices.Clone(header.Cells)
	for i, name := range t.Header {
		if name == "" {
			t.Header[i] = fmt.Sprintf("Column %d", i+1)
		}
	}
	for _, row := range head {
		if t.isData(row) && len(t.Sample) < sampleRows {
			t.Sample = append(t.Sample, row)
		}
	}
}
