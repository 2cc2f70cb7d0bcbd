package tabular

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"shelfd/internal/fault"
)

const (
	maxSheets  = 50
	maxStrings = 8 << 20
)

// workbook streams an xlsx file. The shared strings, which hold nearly all of
// its text, wait in a temporary file.
//
// excelize 2.11 cannot take its place. It streams a cell either as it is shown, which rounds prices and barcodes,
// or raw with no style, which loses dates and leading zeros. It bounds no row, and takes broken XML for the end.
type workbook struct {
	zip      *zip.Reader
	formats  []numberFormat
	from1904 bool
	strings  *os.File
	// ends holds the offset at which each shared string ends.
	ends []uint32
}

type sheet struct{ name, part string }

func damaged(cause error) error {
	return fault.New(fault.Unusable, "not_a_table", "The file is not a sound xlsx workbook (%v).", cause).
		WithFix(fixExport)
}

func openWorkbook(file *io.SectionReader, opts Options) (*Table, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	book := &workbook{zip: archive}
	sheets, err := book.sheets()
	if err != nil {
		return nil, damaged(err)
	}
	var names []string
	for _, s := range sheets {
		names = append(names, s.name)
	}
	var tables []*Table
	for _, s := range sheets {
		if len(tables) < maxSheets && (opts.Sheet == "" || strings.EqualFold(opts.Sheet, s.name)) {
			layout := Layout{Format: "xlsx", Sheet: s.name, Sheets: names}
			tables = append(tables, &Table{Layout: layout, rows: book.rows(s.part), release: book.close})
		}
	}
	if tables == nil {
		return nil, fault.New(fault.Unusable, "no_sheet", "The workbook has no sheet %q.", opts.Sheet).
			WithFix("Its sheets are: %s.", strings.Join(names, ", "))
	}
	book.strings, err = os.CreateTemp(opts.TempDir, "shelfd-strings-*")
	if err != nil {
		return nil, fmt.Errorf("make room for the workbook's text: %w", err)
	}
	var best *Table
	err = errors.Join(book.readStrings(), book.readFormats())
	if err == nil {
		best, err = bestReading(tables, opts)
	}
	if err != nil {
		book.close()
	}
	return best, err
}

func (b *workbook) close() {
	b.strings.Close()
	os.Remove(b.strings.Name())
}

func (b *workbook) sheets() (visible []sheet, err error) {
	var index struct {
		Settings struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := decodePart(b, "xl/workbook.xml", &index); err != nil {
		return nil, err
	}
	if err := decodePart(b, "xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	b.from1904 = index.Settings.From1904
	parts := map[string]string{}
	for _, link := range links.All {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		parts[link.ID] = name
	}
	for _, s := range index.Sheets {
		if s.State == "" || s.State == "visible" {
			visible = append(visible, sheet{s.Name, parts[s.Link]})
		}
	}
	return visible, nil
}

func (b *workbook) readStrings() error {
	out := bufio.NewWriter(b.strings)
	size := 0
	err := eachElement(b, "xl/sharedStrings.xml", "si", func(text richText) bool {
		n, _ := out.WriteString(text.String()) // Flush reports a failure.
		size += n
		b.ends = append(b.ends, uint32(size))
		return len(b.ends) < maxStrings
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return damaged(err)
	}
	if len(b.ends) == maxStrings {
		return fault.New(fault.Unusable, "too_large",
			"The workbook holds more than %d different texts.", maxStrings).
			WithFix("Save it as CSV.")
	}
	return out.Flush()
}

func (b *workbook) sharedString(index int) (string, error) {
	if index < 0 || index >= len(b.ends) {
		return "", fmt.Errorf("text %d is missing", index)
	}
	var start uint32
	if index > 0 {
		start = b.ends[index-1]
	}
	text := make([]byte, b.ends[index]-start)
	_, err := b.strings.ReadAt(text, int64(start))
	return string(text), err
}
