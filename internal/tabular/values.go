package tabular

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var exponent = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[Ee]\+(\d{1,3})$`)

// Code takes a SKU, barcode or tag out of the wrapping that keeps spreadsheets
// from changing it. If one did, and left 4.9E+12, the digits are lost for good.
func Code(cell string) (code string, destroyed bool) {
	code = strings.TrimPrefix(norm.NFKC.String(cell), "'")
	if inner, ok := strings.CutPrefix(code, `="`); ok {
		code = strings.TrimSuffix(inner, `"`)
	}
	code = strings.TrimSpace(code)
	if !strings.Contains(code, "+") {
		return code, false
	}
	parts := exponent.FindStringSubmatch(code)
	if parts == nil {
		return code, false
	}
	if power, _ := strconv.Atoi(parts[3]); power == len(parts[2]) {
		return parts[1] + parts[2], false
	}
	return "", true
}

// Number is a decimal number as it was written.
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
	thousands     = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,' ’]\d{2,3})*[.,' ’]\d{3}$`)
)

// ParseNumber reads 1,280.50, 1.280,50, "1 280", $5, 98円, (2) and the like.
func ParseNumber(cell string) (n Number, ok bool) {
	// Most prices are plain, and need no pattern.
	if whole, cents, _ := strings.Cut(cell, "."); Digits(whole) && len(whole) < 10 && len(cents) == 2 && Digits(cents) {
		return Number{Whole: whole, Fraction: cents, Mark: '.'}, true
	}
	if smallExponent.MatchString(cell) {
		value, _ := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64) // The pattern admits only numbers.
		n.Whole, n.Fraction, _ = strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', -1, 64), ".")
		n.Negative = value < 0
		return n, true
	}
	text, destroyed := Code(cell)
	parts := numberInText.FindStringSubmatch(text)
	// #DIV/0! and Err:502 are a spreadsheet's errors.
	if destroyed || parts == nil || len(text) > 60 || strings.ContainsAny(parts[1], "#:") {
		return Number{}, false
	}
	n.Negative = strings.ContainsAny(parts[1], "-−(▲△") || parts[3] == "-" && !strings.HasSuffix(parts[2], ",") && !strings.HasSuffix(parts[2], ".")
	n.Unit = strings.Trim(parts[1]+" "+parts[3], " -−+()▲△")
	n.Whole = strings.TrimRight(parts[2], " .,")
	if last := strings.LastIndexAny(n.Whole, ".,"); last >= 0 {
		mark := n.Whole[last]
		switch {
		case strings.IndexByte(n.Whole, mark) < last:
			n.Mark = '.' + ',' - mark
		case last <= 3 && thousands.MatchString(n.Whole):
			n.Doubt, n.Whole, n.Fraction = mark, n.Whole[:last], n.Whole[last+1:]
		default:
			n.Mark, n.Whole, n.Fraction = mark, n.Whole[:last], n.Whole[last+1:]
		}
	}
	if !Digits(n.Whole+"0") && !thousands.MatchString(n.Whole) || !Digits(n.Fraction+"0") {
		return Number{}, false
	}
	n.Whole = strings.Map(func(c rune) rune {
		if c < '0' || c > '9' {
			return -1
		}
		return c
	}, n.Whole)
	return n, true
}

// Settle ends the doubt, given the file's decimal mark.
func (n Number) Settle(mark byte) Number {
	if n.Doubt != 0 && n.Doubt != mark {
		n.Whole, n.Fraction = n.Whole+n.Fraction, ""
	}
	n.Doubt = 0
	return n
}

// Text writes the number with a point and at least so many decimals.
func (n Number) Text(decimals int) string {
	text, fraction := strings.TrimLeft(n.Whole, "0"), strings.TrimRight(n.Fraction, "0")
	if text == "" {
		text = "0"
	}
	if fraction += strings.Repeat("0", max(0, decimals-len(fraction))); fraction != "" {
		text += "." + fraction
	}
	if n.Negative {
		return "-" + text
	}
	return text
}

// Digits says whether text is one or more of 0 to 9.
func Digits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}
