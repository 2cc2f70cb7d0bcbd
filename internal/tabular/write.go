package tabular

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// formulaStarts begin a formula. Japanese spreadsheets accept the full-width forms too.
const formulaStarts = "=+-@＝＋－＠"

var plainNumber = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// safeCell returns text that a spreadsheet shows and never runs: what could be a
// formula gains a leading apostrophe. A plain negative number stays a number.
func safeCell(text string) string {
	// Spreadsheets skip leading blanks before they look for a formula.
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if visible == "" || plainNumber.MatchString(text) {
		return text
	}
	if strings.IndexAny(visible, formulaStarts) == 0 || strings.IndexAny(text, "\t\r\n") == 0 {
		return "'" + text
	}
	return text
}

// WriteCSV writes rows as CSV with every cell passed through safeCell. It starts with
// a byte order mark, without which Excel misreads UTF-8.
func WriteCSV(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, text := range row {
			cells[i] = safeCell(defuseSplits(text))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

var splitFormula = regexp.MustCompile(`([;\t\r\n][\s"]*)([` + regexp.QuoteMeta("=+@＝＋－＠") + `-])`)

// defuseSplits guards the cells that appear when a spreadsheet splits at
// semicolons or tabs, as it does where the decimal mark is a comma.
func defuseSplits(text string) string {
	return splitFormula.ReplaceAllString(text, "$1'$2")
}
