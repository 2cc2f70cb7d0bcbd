package serialdrive

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
)

// address is where and how a reader is reached.
type address struct {
	path string
	// lines are tried in turn. There is one if the user chose the speed.
	lines    []serialport.Line
	antennas []int
}

// Path returns the port that a serial:// URL names, or "".
func Path(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Scheme != "serial" {
		return ""
	}
	return parsed.Host + parsed.Path
}

func parseAddress(spec device.Spec) (address, error) {
	settings := &spec.Profile.Serial
	a := address{path: Path(spec.URL), antennas: []int{1}}
	if a.path == "" {
		return a, fmt.Errorf(`the profile %s is for a serial port: set url like "serial:///dev/ttyUSB0"`, spec.Profile.Name)
	}
	_, rawQuery, _ := strings.Cut(spec.URL, "?")
	options, err := url.ParseQuery(rawQuery)
	baud := spec.Baud
	for key := range options {
		if err != nil {
			break
		}
		switch key {
		case "baud":
			if baud, err = strconv.Atoi(options.Get(key)); err != nil {
				err = fmt.Errorf("baud is %q: give a number, such as 9600", options.Get(key))
			}
		case "antennas":
			a.antennas, err = parseAntennas(options.Get(key), max(settings.Antennas, 1))
		case "format":
		default:
			err = fmt.Errorf("the option %q is unknown: there are antennas, baud and format", key)
		}
	}
	if err != nil {
		return a, fmt.Errorf("url: %w", err)
	}
	a.lines = linesOf(settings)
	if baud != 0 {
		a.lines = []serialport.Line{{Baud: baud}}
	}
	for i := range a.lines {
		a.lines[i].Format = cmp.Or(strings.ToUpper(options.Get("format")), settings.Format)
	}
	return a, profiles.CheckLine(a.lines[0].Baud, a.lines[0].Format)
}

// linesOf returns the lines that a profile's devices use, the factory's first.
func linesOf(settings *profiles.Serial) []serialport.Line {
	var lines []serialport.Line
	for _, baud := range append([]int{settings.Baud}, settings.OtherBauds...) {
		lines = append(lines, serialport.Line{Baud: baud, Format: settings.Format})
	}
	return lines
}

func parseAntennas(list string, most int) ([]int, error) {
	var antennas []int
	for text := range strings.SplitSeq(list, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || number < 1 || number > most {
			return nil, fmt.Errorf("antennas is %q: list ports from 1 to %d, with commas between them", list, most)
		}
		antennas = append(antennas, number)
	}
	slices.Sort(antennas)
	return slices.Compact(antennas), nil
}
