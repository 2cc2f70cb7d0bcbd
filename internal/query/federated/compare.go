package federated

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxExactFloat is the size up to which floats and integers convert without loss.
const maxExactFloat = 1 << 53

// plainDecimal is a number that both servers read exactly.
var plainDecimal = regexp.MustCompile(`^-?\d{1,30}(\.\d{1,30})?$`)

// indexKey gives a key that is the same for all values that SQLite may find equal in this column.
func (t *table) indexKey(column int, value driver.Value) (key string, ok bool) {
	switch t.columns[column].class {
	case integer, boolean, bits, float, decimal:
		number, isNumber := roughly(value)
		if !isNumber {
			return "text", value != nil && !t.run.collates
		}
		// A decimal may be compared with a float's shortened text. Adding zero drops the sign of -0.
		return strconv.FormatFloat(number+0, 'e', 14, 64), !t.run.collates
	case blob:
		raw, isBlob := value.([]byte)
		return string(raw), isBlob
	}
	// Against a number, SQLite might read the column's text as a number too.
	key, isText := value.(string)
	return key, isText && !t.run.collates
}

func roughly(value driver.Value) (number float64, ok bool) {
	switch typed := value.(type) {
	case int64:
		return float64(typed), true
	case float64:
		return typed, true
	case string:
		number, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
		return number, err == nil || errors.Is(err, strconv.ErrRange)
	}
	return 0, false
}

// literal writes a value as a number for a source to compare with a column, if both sides would agree on it.
func literal(c column, value driver.Value) (written string, ok bool) {
	switch typed := value.(type) {
	case int64:
		return fmt.Sprint(typed), true
	case float64:
		written = strconv.FormatFloat(typed, 'f', -1, 64)
		short := strconv.FormatFloat(typed, 'g', 15, 64) == strconv.FormatFloat(typed, 'g', -1, 64) ||
			typed == math.Trunc(typed)
		return written, short && math.Abs(typed) < maxExactFloat && plainDecimal.MatchString(written)
	case string:
		if c.class == decimal {
			return typed, plainDecimal.MatchString(typed)
		}
		number, err := strconv.ParseInt(strings.TrimSpace(typed), 10, 64)
		return fmt.Sprint(number), err == nil
	}
	return "", false
}

// sendable gives a value as text that any source can take as an argument.
func sendable(value driver.Value) (string, bool) {
	sent, isText := value.(string)
	return sent, isText && utf8.ValidString(sent) && !strings.Contains(sent, "\x00")
}

func isASCII(value string) bool {
	return strings.IndexFunc(value, func(r rune) bool { return r >= utf8.RuneSelf }) < 0
}
