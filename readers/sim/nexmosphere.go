package sim

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// xElements are the models on the channels of a simulated Nexmosphere controller: two RFID antennas,
// a pick-up sensor and a button. A tag's ID is its number, such as "004", and any tag on channel 3 rests on the sensor.
var xElements = map[int]string{1: "XRDR1", 2: "XRDR1", xSensor: "XSWX36", 4: "XTB4N6"}

const xSensor = 3

// nexmosphere tells of changes unasked, and of what was there at power-on only when asked.
type nexmosphere struct{ told []SerialTag }

func (n *nexmosphere) boot(d *Serial) { n.told = d.field() }

func (n *nexmosphere) obey(d *Serial, input []byte) int {
	line, _, whole := bytes.Cut(input, []byte("\r\n"))
	if !whole {
		return 0
	}
	for channel, model := range xElements {
		switch command := string(line); {
		case d.loose[channel]:
		case command == fmt.Sprintf("D%03dB[TYPE]", channel):
			d.output = fmt.Appendf(d.output, "D%03dB[TYPE=%-7s]\r\n", channel, model)
		case command == fmt.Sprintf("X%03dB[]", channel) && model == "XRDR1":
			places := append(n.on(channel), "000", "000", "000", "000")
			d.output = fmt.Appendf(d.output, "X%03dB[ d%s]\r\n", channel, strings.Join(places[:4], " d"))
		case command == fmt.Sprintf("X%03dA[]", channel) && channel == xSensor:
			n.tell(d, SerialTag{Antenna: xSensor}, len(n.on(xSensor)) == 0)
		}
	}
	return len(line) + 2
}

func (n *nexmosphere) on(channel int) (ids []string) {
	for _, tag := range n.told {
		if max(tag.Antenna, 1) == channel {
			ids = append(ids, tag.ID)
		}
	}
	return ids
}

func (n *nexmosphere) tick(d *Serial) {
	now := d.field()
	for _, tag := range n.told {
		if !slices.Contains(now, tag) {
			n.tell(d, tag, true)
		}
	}
	for _, tag := range now {
		if !slices.Contains(n.told, tag) {
			n.tell(d, tag, false)
		}
	}
	n.told = now
}

func (*nexmosphere) tell(d *Serial, tag SerialTag, lifted bool) {
	switch channel := max(tag.Antenna, 1); {
	case d.loose[channel]:
	case channel == xSensor && lifted:
		d.output = fmt.Appendf(d.output, "X%03dA[3]\r\n", channel)
	case channel == xSensor:
		d.output = fmt.Appendf(d.output, "X%03dA[0]\r\n", channel)
	case lifted:
		d.output = fmt.Appendf(d.output, "XR[PU%s]\r\nX%03dA[1]\r\n", tag.ID, channel)
	default:
		d.output = fmt.Appendf(d.output, "XR[PB%s]\r\nX%03dA[0]\r\n", tag.ID, channel)
	}
}
