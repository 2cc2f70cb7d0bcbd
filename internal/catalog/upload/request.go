// Package upload is what the imports of products, ties and sales share: the
// request, the copy of the file on disk, and the notes on its rows.
package upload

import (
	"io"
	"strconv"

	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

const maxHeaderRow = 10_000

// Input is the input of a route whose body is a table.
type Input struct {
	DryRun    bool      `query:"dry_run" doc:"Report, and change nothing"`
	Map       []string  `query:"map" doc:"FIELD=COLUMN. COLUMN is a name, a position such as #3, or empty for none"`
	Encoding  string    `query:"encoding" doc:"A name such as windows-1251"`
	Sheet     string    `query:"sheet"`
	HeaderRow headerRow `query:"header_row" doc:"The line that holds the column names, or none"`
	Body      io.Reader `doc:"CSV, TSV or xlsx. A 422 with the code needs_columns lists its columns in choices"`
}

type headerRow int

func (h *headerRow) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		*h = tabular.NoHeader
		return nil
	}
	line, err := strconv.Atoi(string(text))
	if err != nil || line < 1 || line > maxHeaderRow {
		return fault.InvalidField("header_row",
			"header_row is a whole number from 1 to %d, not %.20q", maxHeaderRow, text)
	}
	*h = headerRow(line)
	return nil
}

// Request is a file that is to be imported, and what a person says about it.
type Request struct {
	tabular.Options
	File    *io.SectionReader
	Mapping tabular.Mapping
	// DryRun asks for the report alone.
	DryRun bool
}

// Open opens the file and finds the fields' columns in it.
func (r Request) Open(fields []tabular.Field) (*tabular.Table, tabular.Columns, error) {
	r.Known = tabular.Knows(fields, r.Mapping)
	table, err := tabular.Open(r.File, r.Options)
	if err != nil {
		return nil, nil, err
	}
	columns, err := table.Find(fields, r.Mapping)
	if err != nil {
		table.Close()
		return nil, nil, err
	}
	return table, columns, nil
}
