// Package tabular reads the tables that stores have, as they are: CSV, TSV and
// xlsx, in any usual encoding and separator, with title rows and empty rows.
// Rows are streamed, so memory does not grow with the file.
package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"shelfd/internal/fault"
)

const (
	maxColumns  = 2000
	maxRowBytes = 1 << 20
	// The header is looked for in the first headRows rows that are not empty.
	headRows   = 50
	sampleRows = 200
	// sampleBytes ends the sample early when rows are huge.
	sampleBytes = 2 << 20
)

// NoHeader, as Options.HeaderRow, says that the first row is data already.
const NoHeader = -1

// Options override what Open finds out by itself.
type Options struct {
	// Encoding is a name such as windows-1251.
	Encoding string
	Sheet    string
	// HeaderRow is the line that holds the column names.
	HeaderRow int
	// Known says whether a cell is a column name that the caller expects. It tells the header from a title.
	Known func(cell string) bool
	// TempDir takes a workbook's text while it is read.
	TempDir string
}

// Layout is what Open found out.
type Layout struct {
	Format   string `json:"format"`
	Encoding string `json:"encoding,omitempty"`
	// TextSample shows, for a file that is not UTF-8, how some of its text came out.
	TextSample string `json:"text_sample,omitempty" doc:"Of a file that is not UTF-8. If it looks wrong, give another encoding"`
	Separator  string `json:"separator,omitempty"`
	Sheet      string `json:"sheet,omitempty"`
	// Sheets lists a workbook's visible sheets.
	Sheets    []string `json:"sheets,omitempty"`
	HeaderRow int      `json:"header_row"`
}

// Row is a row that is not empty. Its cells have no space around them.
type Row struct {
	// Line is where the row starts in the file, or its number in the sheet.
	Line  int
	Cells []string
}

// Cell is the text in a column, or empty if the row does not reach it.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Filled counts the cells that hold something.
func (r Row) Filled() (n int) {
	for _, cell := range r.Cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// Table is an open file. Close it after use.
type Table struct {
	Layout
	// Header names every column; a nameless one is "Column 3".
	Header []string
	// Sample holds the first rows under the header.
	Sample []Row

	rows    iter.Seq2[Row, error]
	heading []string
	release func()
}

const fixExport = "Export the table again as CSV or xlsx."

// Open finds a file's format and header.
func Open(file *io.SectionReader, opts Options) (*Table, error) {
	magic := make([]byte, 8)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	for prefix, kind := range map[string]string{
		"\xD0\xCF\x11\xE0": "an old .xls workbook, or one with a password", "%PDF": "a PDF",
		"\x1F\x8B": "compressed", "\x89PNG": "a picture", "\xFF\xD8\xFF": "a picture",
	} {
		if bytes.HasPrefix(magic, []byte(prefix)) {
			return nil, fault.New(fault.Unusable, "not_a_table", "The file is %s.", kind).
				WithFix("Save it as CSV or xlsx, with no password.")
		}
	}
	if bytes.HasPrefix(magic, []byte("PK\x03\x04")) {
		return openWorkbook(file, opts)
	}
	return openText(file, opts)
}

// Rows yields the rows under the header, from the start each time. An error ends it.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range t.rows {
			if err == nil && !t.isData(row) {
				continue
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// isData also leaves out the header where joined files or printed pages repeat it.
func (t *Table) isData(row Row) bool {
	return row.Line > t.HeaderRow && !slices.Equal(row.Cells, t.heading)
}

// Overflows says that a row of text has more cells than there are columns, so that none can be trusted.
func (t *Table) Overflows(row Row) bool {
	return t.Format != "xlsx" && len(row.Cells) > len(t.Header) && Row{Cells: row.Cells[len(t.Header):]}.Filled() > 0
}

// Close frees what the table holds. The file stays open.
func (t *Table) Close() {
	if t.release != nil {
		t.release()
	}
}

func trim(cell string) string {
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), "\uFEFF\u200B\x00\x1A"))
}
