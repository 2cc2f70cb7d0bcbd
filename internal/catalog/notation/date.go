package notation

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// DateOrder says which comes first in a date such as 01/02/2026.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Date is a date, perhaps with a time, as it was read.
type Date struct {
	Time time.Time
	// WholeDay says that no time was given, and Time is the day's start.
	WholeDay bool
}

var (
	dateAndClock = regexp.MustCompile(`^(.*?)(?:[T ,]+(\d\d?:\d\d.*))?$`)
	dateMarks    = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "年", " ", "月", " ", "日", "")
	dayCount     = regexp.MustCompile(`^[4-6]\d{4}(\.\d+)?$`)

	plainDates = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"}
	clocks     = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "15:04:05Z07:00", "15:04:05Z0700", "15:04Z07:00", "15:04Z0700"}
)

// ParseDate reads a date in a time zone, unless it names its own. Dates with points always have the day first.
func ParseDate(cell string, order DateOrder, zone *time.Location) (Date, bool) {
	text := strings.TrimPrefix(norm.NFKC.String(cell), "'")
	if dayCount.MatchString(text) {
		days, _ := strconv.ParseFloat(text, 64) // The pattern matches only numbers.
		seconds := int((days-float64(int(days)))*86400 + 0.5)
		return Date{time.Date(1899, 12, 30+int(days), 0, 0, seconds, 0, zone), seconds == 0}, true
	}
	parts := dateAndClock.FindStringSubmatch(text)
	if parts == nil {
		return Date{}, false
	}
	ordered := []string{"2 1 2006", "2 1 06"}
	if order == MonthFirst && !strings.Contains(parts[1], ".") {
		ordered = []string{"1 2 2006", "1 2 06"}
	}
	day, ok := parseAny(strings.Join(strings.Fields(dateMarks.Replace(parts[1])), " "), append(ordered, plainDates...), time.UTC)
	if !ok || parts[2] == "" {
		return Date{time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone), true}, ok
	}
	clock, ok := parseAny(strings.ToUpper(strings.ReplaceAll(parts[2], " ", "")), clocks, zone)
	return Date{Time: time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, clock.Location())}, ok
}

func parseAny(text string, layouts []string, zone *time.Location) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
