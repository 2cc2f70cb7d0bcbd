// Package tagid gives a tag its one spelling, wherever it was read or typed.
package tagid

import "strings"

const (
	separators = " :-"
	// minGroupedDigits keeps short names such as "A-12" from being taken for grouped hex.
	minGroupedDigits = 8
)

// Canonical writes an id in upper-case hex, with no 0x and no separators. Other text is a name, and stays as it is.
func Canonical(text string) string {
	if digits, ok := appendID(nil, []byte(text)); ok {
		return string(digits)
	}
	return text
}

// appendID takes plain hex of any length. With 0x or separators, it takes only
// whole bytes, at least four, in groups of two to four digits after the first.
func appendID(digits, text []byte) ([]byte, bool) {
	rest := text
	if len(rest) > 2 && hasHexPrefix(rest) {
		rest = rest[2:]
	}
	groupStart := 0
	groupFits := func() bool {
		size := len(digits) - groupStart
		return groupStart == 0 && size > 0 || size >= 2 && size <= 4
	}
	for _, c := range rest {
		switch digit := upperDigit(c); {
		case digit != 0:
			digits = append(digits, digit)
		case isSeparator(c) && groupFits():
			groupStart = len(digits)
		default:
			return nil, false
		}
	}
	plain := len(digits) == len(text)
	wholeBytes := len(digits) >= minGroupedDigits && len(digits)%2 == 0
	return digits, groupFits() && (plain || wholeBytes)
}

// upperDigit is 0 for a character that is no hex digit.
func upperDigit(c byte) byte {
	switch {
	case c >= '0' && c <= '9', c >= 'A' && c <= 'F':
		return c
	case c >= 'a' && c <= 'f':
		return c - 'a' + 'A'
	}
	return 0
}

func isSeparator(c byte) bool { return strings.IndexByte(separators, c) >= 0 }

func hasHexPrefix(text []byte) bool {
	return len(text) >= 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X')
}
