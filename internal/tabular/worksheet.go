package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// richText leaves out the phonetic runs, in which Japanese Excel keeps what was typed.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string {
	return strings.ReplaceAll(t.Plain+strings.Join(t.Runs, ""), "_x000D_", "")
}

type sheetCell struct {
	Place  string   `xml:"r,attr"`
	Type   string   `xml:"t,attr"`
	Style  int      `xml:"s,attr"`
	Value  string   `xml:"v"`
	Inline richText `xml:"is"`
}

type sheetRow struct {
	Number int         `xml:"r,attr"`
	Cells  []sheetCell `xml:"c"`
}

func (b *workbook) rows(part string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var line int
		var rowErr error
		err := eachElement(b, part, "row", func(raw sheetRow) bool {
			line = max(raw.Number, line+1)
			row := Row{Line: line}
			row.Cells, rowErr = b.cells(raw)
			return rowErr == nil && (row.Cells == nil || yield(row, nil))
		})
		if err := cmp.Or(err, rowErr); err != nil {
			yield(Row{}, damaged(fmt.Errorf("at row %d: %w", line, err)))
		}
	}
}

func (b *workbook) cells(row sheetRow) (cells []string, err error) {
	column := -1
	size := 0
	for _, c := range row.Cells {
		column = max(columnOf(c.Place), column+1)
		text, err := b.text(c)
		if err != nil {
			return nil, err
		}
		text = trim(text)
		if text == "" {
			continue
		}
		size += len(text)
		if size > maxRowBytes || column >= maxColumns {
			return nil, fmt.Errorf("it has more than %d columns or 1 MiB", maxColumns)
		}
		cells = append(cells, make([]string, column-len(cells))...)
		cells = append(cells, text)
	}
	return cells, nil
}

// columnOf gives 27 for AB12.
func columnOf(place string) int {
	column := 0
	for _, c := range strings.TrimRight(place, "0123456789") {
		column = min(26*column+int(c-'A')+1, maxColumns+1)
	}
	return column - 1
}

func (b *workbook) text(c sheetCell) (string, error) {
	switch {
	case c.Type == "inlineStr":
		return c.Inline.String(), nil
	case c.Value == "" || c.Type == "e":
		return "", nil
	case c.Type == "s":
		index, err := strconv.Atoi(c.Value)
		if err != nil {
			return "", err
		}
		return b.sharedString(index)
	case c.Type == "b":
		return strings.ToUpper(strconv.FormatBool(c.Value == "1")), nil
	}
	number, err := strconv.ParseFloat(c.Value, 64)
	if err != nil || c.Type == "str" {
		return c.Value, nil
	}
	var format numberFormat
	if c.Style >= 0 && c.Style < len(b.formats) {
		format = b.formats[c.Style]
	}
	if format.date {
		return b.date(number), nil
	}
	return format.spell(number), nil
}

// numberFormat is what a cell's style says about the meaning of its number.
type numberFormat struct {
	date bool
	// digits is the width to which a code is filled with zeros.
	digits int
}

func (f numberFormat) spell(number float64) string {
	// A spreadsheet keeps 15 digits. A longer code has lost its end, and must not look whole.
	if math.Abs(number) >= 1e15 {
		return strconv.FormatFloat(number, 'E', 5, 64)
	}
	// This turns 19.989999999999998 back into 19.99.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if number < 0 {
		return text
	}
	return strings.Repeat("0", max(0, f.digits-len(text))) + text
}

func (b *workbook) date(days float64) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.Unix(epoch.Unix()+int64(math.Round(days*86400)), 0).UTC()
	if days < 1 {
		return moment.Format(time.TimeOnly)
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (b *workbook) readFormats() error {
	var styles struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := decodePart(b, "xl/styles.xml", &styles); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return damaged(err)
	}
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		code := strings.ToLower(formatLiterals.ReplaceAllString(f.Code, ""))
		if strings.Trim(code, "0") == "" {
			custom[f.ID] = numberFormat{digits: min(len(code), 30)}
		} else {
			custom[f.ID] = numberFormat{date: strings.ContainsAny(code, "ymdh") && !strings.ContainsAny(code, "0#")}
		}
	}
	for _, style := range styles.Cells {
		format, ok := custom[style.Format]
		if id := style.Format; !ok {
			format.date = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		}
		b.formats = append(b.formats, format)
	}
	return nil
}
