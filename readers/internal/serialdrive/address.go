package serialdrive

import (
	"net/url"
	"slices"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/fault"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
)

// address is where and how a reader is reached.
type address struct {
	path string
	// lines are tried in turn. The user's choice is first.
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
	a := address{
		path:     Path(spec.URL),
		lines:    linesOf(settings),
		antennas: slices.Compact(slices.Sorted(slices.Values(spec.Antennas))),
	}
	if a.path == "" || strings.Contains(spec.URL, "?") {
		return a, fault.InvalidField("url",
			`the profile %s is for a serial port: set url to the port alone, like "serial:///dev/ttyUSB0"`,
			spec.Profile.Name)
	}
	if len(a.antennas) == 0 {
		a.antennas = []int{1}
	}
	if most := max(settings.Antennas, 1); a.antennas[0] < 1 || slices.Max(a.antennas) > most {
		return a, fault.InvalidField("antennas", "antennas is %v: %s readers have ports 1 to %d",
			spec.Antennas, spec.Profile.Name, most)
	}
	if spec.Baud != 0 {
		chosen := serialport.Line{Baud: spec.Baud, Format: settings.Format}
		others := slices.DeleteFunc(a.lines, func(line serialport.Line) bool { return line == chosen })
		a.lines = slices.Insert(others, 0, chosen)
	}
	if err := profiles.CheckLine(a.lines[0].Baud, settings.Format); err != nil {
		return a, fault.InvalidField("baud", "%w", err)
	}
	return a, nil
}

// linesOf returns the lines that a profile's devices use, the factory's first.
func linesOf(settings *profiles.Serial) []serialport.Line {
	var lines []serialport.Line
	for _, baud := range append([]int{settings.Baud}, settings.OtherBauds...) {
		lines = append(lines, serialport.Line{Baud: baud, Format: settings.Format})
	}
	return lines
}
