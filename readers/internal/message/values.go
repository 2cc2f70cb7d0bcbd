package message

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"shelfd/readers/internal/device"
)

const (
	maxMHz     = 10_000
	maxChannel = math.MaxUint16
	maxRSSI    = 200
	maxGrams   = 1e9
	maxExcerpt = 80
)

// ErrTooLarge is the cause given for a message past MaxBytes.
var ErrTooLarge = fmt.Errorf("a message is over the limit of %d MiB: send smaller batches", MaxBytes>>20)

var (
	errEmpty   = errors.New("the message is empty")
	errTooDeep = fmt.Errorf("the message is nested more than %d deep", maxDepth)
	errTooMany = fmt.Errorf("the message has more than %d records, and the rest were skipped", maxRecords)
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
	last := first + device.MaxAntenna - 1
	number, ok := parseNumber(raw)
	if !ok || number != math.Trunc(number) || number < first || number > last {
		return 0, fmt.Errorf("must be a whole number from %g to %g, not %s", first, last, excerpt(raw))
	}
	return int(number-first) + 1, nil
}

func parseFlag(raw []byte) (bool, error) {
	switch string(raw) {
	case "true", "1", "ON", "on", "On", "True":
		return true, nil
	case "false", "0", "OFF", "off", "Off", "False":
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
	return time.UnixMicro(int64(math.Round(seconds * 1e6))), true
}
