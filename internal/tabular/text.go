package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shelfd/internal/fault"
)

func openText(file *io.SectionReader, opts Options) (*Table, error) {
	name := opts.Encoding
	if name == "" {
		name = encodingOf(file)
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return nil, fault.New(fault.Unusable, "unknown_encoding", "%q is not an encoding.", name).
			WithFix("Use a name such as utf-8, shift_jis or windows-1251.")
	}
	var tables []*Table
	// The comma is last because it also turns up in prices and names.
	for _, separator := range []byte("\t;|,") {
		layout := Layout{Format: "text", Encoding: name, Separator: string(separator)}
		tables = append(tables, &Table{Layout: layout, rows: textRows(file, charset, separator)})
	}
	table, err := bestReading(tables, opts)
	if err == nil && charset != unicode.UTF8 {
		table.TextSample = table.textSample()
	}
	return table, err
}

// textSample gives the first cells that are not plain ASCII, in which a wrong encoding shows.
func (t *Table) textSample() string {
	const most = 4
	var cells []string
	for row := range t.rows {
		for _, cell := range row.Cells {
			if len(cells) < most && utf8.RuneCountInString(cell) < len(cell) {
				cells = append(cells, fmt.Sprintf("%.40s", strings.Join(strings.Fields(cell), " ")))
			}
		}
		if len(cells) == most || len(cells) > 0 && row.Line > sampleRows {
			break
		}
	}
	return strings.Join(cells, " · ")
}

func textRows(file *io.SectionReader, charset encoding.Encoding, separator byte) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		// Decoding comes first: in Shift_JIS, half a kanji can look like a separator.
		lines := bufio.NewScanner(transform.NewReader(rewound(file), unicode.BOMOverride(charset.NewDecoder())))
		lines.Buffer(make([]byte, 64<<10), maxRowBytes)
		s := splitter{separator: separator}
		lines.Split(s.split)
		line := 1
		for lines.Scan() {
			if row := (Row{Line: line, Cells: s.cells}); row.Filled() > 0 && !yield(row, nil) {
				return
			}
			line += lineBreaks(lines.Bytes())
		}
		if err := lines.Err(); err != nil {
			yield(Row{}, textFault(err, line))
		}
	}
}

var (
	errOpenQuote = errors.New("open quote")
	errTooWide   = errors.New("too wide")
)

func textFault(err error, line int) error {
	switch {
	case errors.Is(err, errOpenQuote):
		return fault.New(fault.Unusable, "open_quote", "A quote in the row on line %d is never closed.", line).
			WithFix("Close the quote; if the file was cut short, export it again.")
	case errors.Is(err, errTooWide):
		return fault.New(fault.Unusable, "too_many_columns", "Line %d has more than %d columns.", line, maxColumns).
			WithFix(fixExport)
	case errors.Is(err, bufio.ErrTooLong):
		return fault.New(fault.Unusable, "row_too_long", "The row on line %d is longer than 1 MiB.", line).
			WithFix("Look there for a quote that is never closed.")
	}
	return err
}

func lineBreaks(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

// splitter cuts text into rows. It stands in for encoding/csv, which either
// refuses `"Best" oat drink` or lets it swallow the rows that follow.
type splitter struct {
	separator byte
	cells     []string
	// width counts the cells of the row before.
	width int
}

func (s *splitter) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.cells = make([]string, 0, s.width)
	for at := 0; len(s.cells) < maxColumns; at++ {
		cell, size, err := s.cell(data[at:], atEOF)
		if err != nil {
			return 0, nil, err
		}
		at += size
		if !atEOF && at+1 >= len(data) {
			return 0, nil, nil
		}
		s.cells = append(s.cells, trim(cell))
		if at < len(data) && data[at] == s.separator {
			continue
		}
		if bytes.HasPrefix(data[at:], []byte("\r\n")) {
			at++
		}
		at = min(at+1, len(data))
		s.width = len(s.cells)
		return at, data[:at], nil
	}
	return 0, nil, errTooWide
}

func (s *splitter) ends(c byte) bool { return c == s.separator || c == '\n' || c == '\r' }

// cell reads up to the next separator or line break. If it takes all of data, more may be needed.
func (s *splitter) cell(data []byte, atEOF bool) (text string, size int, err error) {
	padding := " \uFEFF\t"
	if s.separator == '\t' {
		padding = " \uFEFF"
	}
	if quoted, ok := bytes.CutPrefix(bytes.TrimLeft(data, padding), []byte(`"`)); ok {
		end, closed := closingQuote(quoted)
		rest := bytes.TrimLeft(quoted[min(end+1, len(quoted)):], " ")
		switch {
		case s.swallowsRow(quoted[:end]):
		case len(rest) == 0 && !atEOF:
			return "", len(data), nil
		case closed && (len(rest) == 0 || s.ends(rest[0])):
			return unquote(quoted[:end]), len(data) - len(rest), nil
		case s.separator != '\t' && (!closed || lineBreaks(quoted[:end]) > 0):
			return "", 0, errOpenQuote
		}
		// The quote is a plain character, as it always is in some tab-separated files.
	}
	for size < len(data) && !s.ends(data[size]) {
		size++
	}
	return string(data[:size]), size, nil
}

// swallowsRow says that what a quote would enclose is a whole row's worth of tab-separated cells.
func (s *splitter) swallowsRow(text []byte) bool {
	return s.separator == '\t' && s.width > 2 && lineBreaks(text) > 0 && bytes.Count(text, []byte("\t")) >= s.width-1
}

func closingQuote(text []byte) (at int, found bool) {
	for {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return len(text), false
		}
		at += next
		if at+1 == len(text) || text[at+1] != '"' {
			return at, true
		}
		at += 2
	}
}

func unquote(text []byte) string {
	cell := strings.ReplaceAll(string(text), `""`, `"`)
	return strings.ReplaceAll(strings.ReplaceAll(cell, "\r\n", "\n"), "\r", "\n")
}
