package notation

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

const maxNumberBytes = 60

// Number is a decimal number as it was written. Its digits stay text, because a code needs its leading zeros.
type Number struct {
	Negative        bool
	Whole, Fraction string
	// Mark is the decimal mark, if the writing shows which it is.
	Mark byte
	// Doubt is the mark in a number such as 1,280, which may or may not be a decimal one.
	// Until Settle is called, it is taken to be.
	Doubt byte
	// Unit is what stands around the number, such as "$" or "EUR".
	Unit string
}

var (
	numberInText  = regexp.MustCompile(`^([^\d.,]*|\pL+\. ?)([.,]?\d[\d.,' ’]*)(\D*)$`)
	smallExponent = regexp.MustCompile(`^-?\d(?:[.,]\d{1,15})?[Ee][-+]?0?[0-5]$`)
	pieces        = regexp.MustCompile(`(?i)^(|pcs?|ea|units?|stk|pz|uds?|шт|個|点)\.?$`)
	thousands     = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,' ’]\d{2,3})*[.,' ’]\d{3}$`)
)

// ParseNumber reads 1,280.50, 1.280,50, "1 280", $5, 98円, (2) and the like.
func ParseNumber(cell string) (Number, bool) {
	// Most prices are plain, and need no pattern.
	whole, cents, _ := strings.Cut(cell, ".")
	if len(whole) < 10 && len(cents) == 2 && Digits(whole) && Digits(cents) {
		return Number{Whole: whole, Fraction: cents, Mark: '.'}, true
	}
	if smallExponent.MatchString(cell) {
		value := decimal.RequireFromString(strings.Replace(cell, ",", ".", 1))
		whole, fraction, _ := strings.Cut(value.Abs().String(), ".")
		return Number{Negative: value.IsNegative(), Whole: whole, Fraction: fraction}, true
	}
	text, destroyed := Code(cell)
	parts := numberInText.FindStringSubmatch(text)
	if destroyed || parts == nil || len(text) > maxNumberBytes {
		return Number{}, false
	}
	before := parts[1]
	digits := parts[2]
	after := parts[3]
	n, ok := splitAtMark(strings.TrimRight(digits, " .,"))
	// #DIV/0! and Err:502 are a spreadsheet's errors.
	if !ok || strings.ContainsAny(before, "#:") {
		return Number{}, false
	}
	// 5- is negative, but 5.- is five with no cents.
	noCents := strings.HasSuffix(digits, ",") || strings.HasSuffix(digits, ".")
	n.Negative = strings.ContainsAny(before, "-−(▲△") || after == "-" && !noCents
	n.Unit = strings.Trim(before+" "+after, " -−+()▲△")
	return n, true
}

// splitAtMark tells the decimal mark from the marks between thousands.
func splitAtMark(digits string) (Number, bool) {
	n := Number{Whole: digits}
	if last := strings.LastIndexAny(digits, ".,"); last >= 0 {
		mark := digits[last]
		repeated := strings.IndexByte(digits, mark) < last
		switch {
		case repeated && mark == '.':
			n.Mark = ','
		case repeated:
			n.Mark = '.'
		case last <= 3 && thousands.MatchString(digits):
			n = Number{Whole: digits[:last], Fraction: digits[last+1:], Doubt: mark}
		default:
			n = Number{Whole: digits[:last], Fraction: digits[last+1:], Mark: mark}
		}
	}
	whole := onlyDigits(n.Whole)
	if whole != n.Whole && !thousands.MatchString(n.Whole) {
		return Number{}, false
	}
	n.Whole = whole
	return n, onlyDigits(n.Fraction) == n.Fraction
}

// Settle ends the doubt, given the file's decimal mark.
func (n Number) Settle(mark byte) Number {
	if n.Doubt != 0 && n.Doubt != mark {
		n.Whole += n.Fraction
		n.Fraction = ""
	}
	n.Doubt = 0
	return n
}

// Decimal is the number's value.
func (n Number) Decimal() decimal.Decimal {
	value := decimal.RequireFromString("0" + n.Whole + "." + n.Fraction + "0")
	if n.Negative {
		return value.Neg()
	}
	return value
}

// Text writes the number with a point and at least so many decimals. It never rounds.
func (n Number) Text(decimals int) string {
	needed := len(strings.TrimRight(n.Fraction, "0"))
	return n.Decimal().StringFixed(int32(max(decimals, needed)))
}

// ParseCount reads a whole number of pieces, such as 12, -3, 5.00 or "4 pcs".
// With no decimal mark it refuses 1,200 and 5.000, as stock is written with three decimals as often as with thousands.
func ParseCount(cell string, mark byte) (int64, bool) {
	n, ok := ParseNumber(cell)
	if !ok || n.Doubt != 0 && mark == 0 || len(n.Whole) > 9 || !pieces.MatchString(n.Unit) {
		return 0, false
	}
	count := n.Settle(mark).Decimal()
	return count.IntPart(), count.IsInteger()
}
