package importer

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

// priceReader reads prices, and works out whether the file's 1,280 is a thousand and more.
type priceReader struct {
	*layout
	report        *Report
	storeCurrency string
	// headerCurrency comes from a header such as "Price (EUR)".
	headerCurrency string
	// mark is the file's decimal mark, or 0 while that is not known.
	mark     byte
	searched bool
}

func newPriceReader(l *layout, report *Report, storeCurrency string, mark byte) *priceReader {
	p := &priceReader{layout: l, report: report, storeCurrency: storeCurrency, mark: mark}
	if l.columns.Has(fieldPrice) {
		p.headerCurrency = currencyIn(l.Header[l.columns[fieldPrice][0]])
	}
	return p
}

// currencyIn finds a code or a sign in text. $ and ¥ are left to the store, as several countries share them.
func currencyIn(text string) string {
	if text == "" {
		return ""
	}
	for _, sign := range [][2]string{{"€", "EUR"}, {"£", "GBP"}, {"円", "JPY"}, {"₽", "RUB"}, {"₹", "INR"}, {"₩", "KRW"}, {"zł", "PLN"}, {"R$", "BRL"}} {
		if strings.Contains(text, sign[0]) {
			return sign[1]
		}
	}
	for _, word := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" _()[]/$¥", c) }) {
		if _, err := currency.ParseISO(word); err == nil && word == strings.ToUpper(word) {
			return word
		}
	}
	return ""
}

func (p *priceReader) read(c *candidate, row tabular.Row) error {
	for _, price := range []struct {
		field  string
		into   *string
		stated *bool
	}{
		{fieldPrice, &c.Price, &c.stated.price},
		{fieldSalePrice, &c.SalePrice, &c.stated.sale},
		{fieldWasPrice, &c.WasPrice, &c.stated.wasPrice},
	} {
		cell := p.columns.Get(row, price.field)
		optional := price.field != fieldPrice
		if cell == "" || strings.EqualFold(cell, "variable") || optional && meansNone(cell) {
			continue
		}
		n, ok := notation.ParsePrice(cell)
		if !ok || n.Negative {
			p.report.Warnings.Add(noteBadPrice, row.Line, cell)
			*price.stated = false
			continue
		}
		if optional && n.Decimal().IsZero() {
			continue
		}
		stated := currencyIn(strings.ToUpper(p.columns.Get(row, fieldCurrency)))
		c.Currency = cmp.Or(c.Currency, currencyIn(n.Unit), stated, p.headerCurrency)
		decimals := catalog.Decimals(cmp.Or(c.Currency, p.storeCurrency))
		if n.Doubt != 0 {
			mark, err := p.decimalMark(n, decimals, row.Line, cell)
			if err != nil {
				return err
			}
			n = n.Settle(mark)
		}
		*price.into = n.Text(decimals)
	}
	return nil
}

// meansNone knows what people and programs write for no sale price, or no date.
func meansNone(cell string) bool {
	return slices.Contains([]string{"", "na", "no", "none", "null", "nan", "false", "нет", "なし"}, tabular.Fold(cell))
}

// decimalMark settles a number such as 1,280, by the file's other prices if any of them shows the mark.
func (p *priceReader) decimalMark(n notation.Number, decimals, line int, cell string) (byte, error) {
	switch {
	case p.knownMark() != 0:
		return p.mark, nil
	case p.Format == "xlsx" && n.Doubt == '.' || p.Encoding == "shift_jis":
		return '.', nil
	case decimals == 0:
		return 0, nil
	case p.Separator == ";":
		return 0, fault.New(fault.Unusable, "ambiguous_price",
			"The price %q on line %d can be read in two ways, and no other price shows which.", cell, line).
			WithFix(`Say which the decimal mark is: --decimal "," or --decimal ".".`)
	}
	p.report.Warnings.Add(noteAssumedPoint, line, cell)
	return '.', nil
}

// knownMark gives the file's decimal mark, or 0 if no price shows it.
func (p *priceReader) knownMark() byte {
	if p.mark == 0 && !p.searched {
		p.mark = p.searchForMark()
		p.searched = true
	}
	return p.mark
}

func (p *priceReader) searchForMark() byte {
	columns := slices.Concat(p.columns[fieldPrice], p.columns[fieldSalePrice], p.columns[fieldWasPrice])
	// An error only ends the search: the reading proper will meet it too.
	for row := range p.Rows() {
		for _, column := range columns {
			if n, ok := notation.ParseNumber(row.Cell(column)); ok && n.Mark != 0 {
				return n.Mark
			}
		}
	}
	return 0
}
