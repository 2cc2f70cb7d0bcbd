package catalog

import (
	"errors"
	"strings"

	"shelfd/events/epc"
	"shelfd/internal/catalog/notation"
)

// ErrDestroyed means that a spreadsheet turned a code into a number such as 4.9E+12.
var ErrDestroyed = errors.New("a spreadsheet has rounded it")

// Barcode is a barcode as people and spreadsheets write it, understood.
type Barcode struct {
	// Code is the text without its wrapping, even if it is no GTIN.
	Code string
	// OtherGTIN is a second reading, or a second barcode in the same cell.
	GTIN, OtherGTIN string
	// Restored says that a lost leading zero was put back.
	Restored bool
}

// ParseBarcode reads a UPC, EAN, JAN or ISBN. Ten characters are taken for an
// ISBN only on request, since one number in eleven passes for one.
func ParseBarcode(text string, isbn bool) (Barcode, error) {
	code, destroyed := notation.Code(text)
	if destroyed {
		return Barcode{}, ErrDestroyed
	}
	b, err := parseOne(code, isbn)
	if err == nil {
		return b, nil
	}
	list := strings.FieldsFunc(code, func(c rune) bool { return strings.ContainsRune(",;| \n", c) })
	if len(list) > 1 {
		if first, err := parseOne(list[0], isbn); err == nil {
			second, _ := parseOne(list[1], isbn)
			first.OtherGTIN = second.GTIN
			return first, nil
		}
	}
	return Barcode{Code: code}, err
}

func parseOne(code string, isbn bool) (Barcode, error) {
	b := Barcode{Code: code}
	digits := bareDigits(code)
	if isbn && (len(digits) == 10 || len(digits) == 9) {
		gtin, err := epc.FromISBN10(strings.Repeat("0", 10-len(digits)) + digits)
		b.GTIN = gtin
		b.Restored = len(digits) == 9 && err == nil
		return b, err
	}
	for len(digits) > 14 && digits[0] == '0' {
		digits = digits[1:]
	}
	// Shorter codes are left alone: one random number in ten has a right check digit.
	restored := len(digits) == 11
	if restored {
		digits = "0" + digits
	}
	forms, err := epc.GTINs(digits)
	if err != nil {
		return b, err
	}
	b.GTIN = forms[0]
	b.Restored = restored
	if len(forms) > 1 {
		b.OtherGTIN = forms[1]
	}
	return b, nil
}

// bareDigits drops hyphens and spaces, and what a number format adds: 4,901,234,567,894.00.
func bareDigits(code string) string {
	if notation.Digits(code) {
		return code
	}
	n, ok := notation.ParseNumber(code)
	if ok && n.Unit == "" && !n.Negative && strings.Trim(n.Fraction, "0") == "" {
		return n.Whole
	}
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(" -‐–'", c) {
			return -1
		}
		return c
	}, strings.TrimPrefix(code, "ISBN"))
}
