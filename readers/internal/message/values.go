package message

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"shelfd/readers/internal/device"
)

const (
	// maxTagBytes holds the longest EPC, 496 bits, in hex.
	maxTagBytes = 128
	maxRSSI     = 200
	maxGrams    = 1e9
	maxExcerpt  = 80
)

// ErrTooLarge is the cause given for a message past MaxBytes.
var ErrTooLarge = fmt.Errorf("a message is over the limit of %d MiB: send smaller batches", MaxBytes>>20)

var (
	errEmpty   = errors.New("the message is empty")
	errTooDeep = fmt.Errorf("the message is nested more than %d deep", maxDepth)
	errTagSize = fmt.Errorf("must hold from 1 to %d characters", maxTagBytes)
)

// excerpt makes a device's bytes safe and short enough to show.
func excerpt(raw []byte) string {
	text := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, string(raw[:min(len(raw), maxExcerpt)]))
	if len(raw) > maxExcerpt {
		text += "…"
	}
	return text
}

// textTag keeps a name as it is, and puts hex in upper case so that one tag has one spelling.
func textTag(raw []byte) (string, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || len(raw) > maxTagBytes {
		return "", errTagSize
	}
	if tag, ok := upperHex(raw, ""); ok {
		return tag, nil
	}
	if !utf8.Valid(raw) || bytes.ContainsFunc(raw, unicode.IsControl) {
		return "", errors.New("holds bytes that are not text")
	}
	return string(raw), nil
}

func hexTag(raw []byte) (string, error) {
	if tag, ok := upperHex(raw, "-: "); ok && len(tag)%2 == 0 {
		return tag, nil
	}
	return "", fmt.Errorf("must be from 1 to %d bytes in hex, not %s", maxTagBytes/2, excerpt(raw))
}

func upperHex(raw []byte, separators string) (string, bool) {
	var digits [maxTagBytes]byte
	size := 0
	for _, c := range raw {
		switch {
		case c >= '0' && c <= '9', c >= 'A' && c <= 'F':
		case c >= 'a' && c <= 'f':
			c -= 'a' - 'A'
		case strings.IndexByte(separators, c) >= 0:
			continue
		default:
			return "", false
		}
		if size == len(digits) {
			return "", false
		}
		digits[size] = c
		size++
	}
	return string(digits[:size]), size > 0
}

// base64Tag takes either alphabet, padded or not.
func base64Tag(raw []byte) (string, error) {
	raw = bytes.TrimRight(raw, "=")
	encoding := base64.RawURLEncoding
	if bytes.ContainsAny(raw, "+/") {
		encoding = base64.RawStdEncoding
	}
	var id [maxTagBytes / 2]byte
	if encoding.DecodedLen(len(raw)) > len(id) {
		return "", errTagSize
	}
	size, err := encoding.Decode(id[:], raw)
	if err != nil || size == 0 {
		return "", fmt.Errorf("must be base64, not %s", excerpt(raw))
	}
	return device.HexTag(id[:size]), nil
}

// decimalTag gives the hex that other readers print for the same card: 7616525 is 0074380D.
func decimalTag(raw []byte) (string, error) {
	number, err := strconv.ParseUint(string(raw), 10, 64)
	if err != nil {
		return "", fmt.Errorf("must be a whole number, not %s", excerpt(raw))
	}
	tag := fmt.Sprintf("%08X", number)
	return strings.Repeat("0", len(tag)%2) + tag, nil
}

// parseNumber takes a finite number, quoted or not.
func parseNumber(raw []byte) (float64, bool) {
	if len(raw) == 0 {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, false
	}
	return number, true
}

func parseAntenna(raw []byte, fromZero bool) (int, error) {
	first := 1.0
	if fromZero {
		first = 0
	}
	number, ok := parseNumber(raw)
	if !ok || number != math.Trunc(number) || number < first || number >= first+device.MaxAntenna {
		return 0, fmt.Errorf("must be a whole number from %g to %g, not %s", first, first+device.MaxAntenna-1, excerpt(raw))
	}
	return int(number-first) + 1, nil
}

func parseFlag(raw []byte) (bool, error) {
	switch string(raw) {
	case "true", "1", "ON", "on":
		return true, nil
	case "false", "0", "OFF", "off":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %s", excerpt(raw))
}

// parseTime takes ISO 8601, or Unix time in any unit from seconds to nanoseconds.
func parseTime(raw []byte) (time.Time, bool) {
	if len(raw) > 10 && raw[4] == '-' {
		layout := time.RFC3339
		if zone := raw[len(raw)-5]; zone == '+' || zone == '-' {
			layout = "2006-01-02T15:04:05Z0700"
		}
		at, err := time.Parse(layout, string(raw))
		return at, err == nil
	}
	seconds, ok := parseNumber(raw)
	if !ok || seconds <= 0 {
		return time.Time{}, false
	}
	for seconds > 1e11 {
		seconds /= 1000
	}
	return time.UnixMilli(int64(seconds * 1000)), true
}
