package sales

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

var (
	datePart   = regexp.MustCompile(`^(?:(\d{4})(\d\d)(\d\d)|(\d{1,4})([-/.年]) ?(\d{1,2})[-/.月] ?(\d{1,4}))`)
	clockPart  = regexp.MustCompile(`(?i)(\d{1,2})[:時](\d\d)(?:[:分](\d\d)(?:\.\d+)?)? ?([ap]m)? ?(z|[-+]\d\d:?\d\d)?`)
	serialDay  = regexp.MustCompile(`^([4-6]\d{4}(?:\.\d+)?)( .*)?$`)
	namedMonth = regexp.MustCompile(`^(?:(\d\d?)[ -])?([A-Za-z]{3})[a-z]*[ -](?:(\d\d?),? )?(\d{4})`)
	packed     = regexp.MustCompile(`^ ?(\d\d)(\d\d)(\d\d)?$`)
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // The patterns match only digits, and a part that is absent is 0.
	return n
}

// parseTime reads a till's date and time. A date alone means the end of that
// day. It gives false for a date such as 01/02/2026, which is two days.
func parseTime(text string, zone *time.Location) (time.Time, bool) {
	text = numericDate(norm.NFKC.String(text))
	d := datePart.FindStringSubmatch(text)
	if d == nil {
		return time.Time{}, false
	}
	year := number(d[1] + d[4])
	month := number(d[2] + d[6])
	day := number(d[3] + d[7])
	if year < 100 {
		year, day = 2000+day%100, year
		if d[5] != "." && month != day && day <= 12 {
			if month <= 12 {
				return time.Time{}, false
			}
			month, day = day, month
		}
	}
	hour, minute, second, zone := parseClock(text[len(d[0]):], zone)
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, zone)
	if t.Day() != day || int(t.Month()) != month {
		return time.Time{}, false
	}
	return t, true
}

// numericDate rewrites a spreadsheet's count of days, and a month's English name.
func numericDate(text string) string {
	if d := serialDay.FindStringSubmatch(text); d != nil {
		days, _ := strconv.ParseFloat(d[1], 64)
		t := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(days * float64(24*time.Hour))).Round(time.Second)
		return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00") + d[2]
	}
	if d := namedMonth.FindStringSubmatch(text); d != nil {
		if t, err := time.Parse("2 Jan 2006", d[1]+d[3]+" "+d[2]+" "+d[4]); err == nil {
			return t.Format(time.DateOnly) + text[len(d[0]):]
		}
	}
	return text
}

func parseClock(text string, zone *time.Location) (hour, minute, second int, _ *time.Location) {
	if c := packed.FindStringSubmatch(text); c != nil {
		return number(c[1]), number(c[2]), number(c[3]), zone
	}
	c := clockPart.FindStringSubmatch(text)
	if c == nil {
		return 23, 59, 59, zone
	}
	hour = number(c[1])
	switch strings.ToLower(c[4]) {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	if offset := strings.ReplaceAll(c[5], ":", ""); offset != "" {
		hhmm := number(offset)
		zone = time.FixedZone("", hhmm/100*3600+hhmm%100*60)
	}
	return hour, number(c[2]), number(c[3]), zone
}
