package notation

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	// inCents is a price in hundredths. "99 p." is left alone, since roubles are written so.
	inCents = regexp.MustCompile(`(?i)^(?:\d+ ?(?:¢|c\.?|cts?\.?|cents?|p|pence)|¢ ?\d+)$`)
	// notAnAmount has a word that makes its number something other than that many of a currency:
	// a fraction, a multiple, a discount, a measure, or the date that a spreadsheet made of 1.5.
	notAnAmount = regexp.MustCompile(`(?i)[%¢]|\d ?(?:[万千億]|тыс|коп)|` +
		`\d ?(?:c|cts?|cents?|pence|k|m|mio|rb|off|k?g|m?l|oz|lbs?|pcs?)\.?$|\d ?[$€£] ?off$|\dp$|` +
		`(?:^|[\d .-])(?:jan|feb|mar|mär|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|янв|фев|мар|апр|май|ию[нл]|авг|сен|окт|ноя|дек)(?:$|[ .-])`)
)

// ParsePrice is ParseNumber for an amount of money: 99c is 0.99, and 5k, 20% and 1-May are no prices.
func ParsePrice(cell string) (Number, bool) {
	n, ok := ParseNumber(cell)
	if !ok || n.Unit == "" {
		return n, ok
	}
	text := strings.TrimSpace(norm.NFKC.String(cell))
	if inCents.MatchString(text) {
		whole, fraction, _ := strings.Cut(n.Decimal().Shift(-2).StringFixed(2), ".")
		return Number{Whole: whole, Fraction: fraction}, true
	}
	return n, !notAnAmount.MatchString(text)
}
