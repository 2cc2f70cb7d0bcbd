package serialdrive

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/fault"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
)

// address is where and how a reader is reached.
type address struct {
	// Either path is a port of this machine, or bridge is a HOST:PORT.
	path, bridge string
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

// bridgeOf returns the HOST:PORT that is all of a tcp:// URL, or "".
func bridgeOf(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.RequestURI() != "/" {
		return ""
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); err != nil || port == 0 {
		return ""
	}
	return parsed.Host
}

func parseAddress(spec device.Spec) (address, error) {
	settings := &spec.Profile.Serial
	a := address{
		path:     Path(spec.URL),
		lines:    linesOf(settings),
		antennas: slices.Compact(slices.Sorted(slices.Values(spec.Antennas))),
	}
	if spec.Scheme() == "tcp" {
		if a.bridge = bridgeOf(spec.URL); a.bridge == "" {
			return a, fault.InvalidField("url", `a bridge needs its host and port and no more, like "tcp://192.168.1.60:4001"`).
				WithReason("bridge_address", "")
		}
	} else if a.path == "" || strings.Contains(spec.URL, "?") {
		return a, fault.InvalidField("url",
			`the profile %s is for a serial port: set url to the port alone, like "serial:///dev/ttyUSB0", `+
				`or to a bridge, like "tcp://192.168.1.60:4001"`,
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
