package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is written as text with a unit: "150ms", "30s", "10m", "12h" or "90d".
type Duration struct{ time.Duration }

// UnmarshalText reads the text form.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if number, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d.Duration = time.Duration(days) * day
	} else if len(text) > 0 {
		d.Duration, err = time.ParseDuration(string(text))
	}
	if err != nil || d.Duration < 0 {
		return Wrong("", "%q is not a length of time", text).
			WithFix(`write a number and a unit in quotes, such as "30s", "10m" or "90d"`)
	}
	return nil
}

// MarshalText writes the text form.
func (d Duration) MarshalText() ([]byte, error) {
	if d.Duration > 0 && d.Duration%day == 0 {
		return fmt.Appendf(nil, "%dd", d.Duration/day), nil
	}
	return []byte(d.String()), nil
}

func (d Duration) checkWithin(key string, least, most time.Duration) error {
	if d.Duration < least || d.Duration > most {
		return Wrong(key, "%s is out of range", d).WithFix("choose between %s and %s", least, most)
	}
	return nil
}
