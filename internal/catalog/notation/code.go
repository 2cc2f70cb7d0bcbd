// Package notation reads codes and numbers as people and spreadsheets write them.
package notation

import (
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

// Digits says whether text is one or more of 0 to 9.
func Digits(text string) bool { return text != "" && onlyDigits(text) == text }

func onlyDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if c < '0' || c > '9' {
			return -1
		}
		return c
	}, text)
}
