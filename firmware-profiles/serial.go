package profiles

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TextLine is the decoder of serial devices that print lines of text.
const TextLine = "text-line"

// Nexmosphere is the decoder of that maker's controllers, which also speak in lines.
const Nexmosphere = "nexmosphere"

// AntennaSlot stands for the antenna's byte in a poll command.
const AntennaSlot = "{antenna}"

const maxCommandBytes = 200

// Serial holds the settings of a device on a serial port.
type Serial struct {
	// Baud is the factory speed. OtherBauds are tried when it brings no sense.
	Baud       int   `toml:"baud"`
	OtherBauds []int `toml:"other_bauds"`
	// Format is data bits, parity and stop bits, such as "8N1".
	Format string `toml:"format"`
	// SilenceAfter is how long the device may say nothing before it is set up again. Zero is for ever.
	SilenceAfter Duration `toml:"silence_after"`
	// PollEvery is the shortest time between the starts of two polls.
	PollEvery Duration `toml:"poll_every"`
	Commands  Commands `toml:"commands"`

	// Regions gives each region's codes, which are tried in order.
	Regions     map[string][]Hex `toml:"regions"`
	MinPowerDBm float64          `toml:"min_power_dbm"`
	MaxPowerDBm float64          `toml:"max_power_dbm"`
	// Antennas is the most ports that a model has, and FirstAntenna the byte that names port 1.
	Antennas     int  `toml:"antennas"`
	FirstAntenna byte `toml:"first_antenna"`

	// Markers are the first and last byte of an m100 frame.
	Markers      Hex  `toml:"markers"`
	IgnoreTagCRC bool `toml:"ignore_tag_crc"`

	// Lines are the rules of a text-line device. The first that matches counts.
	Lines []LineRule `toml:"line"`
	// LineEnd follows each text command. The default is CR LF.
	LineEnd *string `toml:"line_end"`
	// Units adds units of weight, in grams.
	Units map[string]float64 `toml:"units"`
}

// Commands is what a device is told. For a text-line device each is a line;
// for others it is the command's code and data in hex, which the decoder frames.
type Commands struct {
	// Wake is sent unframed before each command of the set-up.
	Wake Hex `toml:"wake"`
	// Identify must change nothing, because it is also sent to unknown ports.
	Identify string `toml:"identify"`
	// Setup is sent at each connect.
	Setup []string `toml:"setup"`
	// SetupOnce follows it at the first connect only, for commands that write to the device's flash.
	SetupOnce []string `toml:"setup_once"`
	// Start makes the device report by itself. Poll asks for one round; its last command is the question.
	Start string   `toml:"start"`
	Poll  []string `toml:"poll"`
	// FallbackPoll replaces Poll on firmware that refuses it, ignores it or reads nothing by it.
	FallbackPoll []string `toml:"fallback_poll"`
	// Stop is sent before the set-up and on exit.
	Stop string `toml:"stop"`
}

// Hex is bytes written as pairs of hex digits, with or without spaces.
type Hex []byte

// UnmarshalText reads the digits.
func (h *Hex) UnmarshalText(text []byte) error {
	data, err := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	if err != nil {
		return fmt.Errorf(`%q is not hex: write pairs of digits, such as "BB 7E"`, text)
	}
	*h = data
	return nil
}

// SpeaksText says whether a serial device's commands are lines of text.
func (p *Profile) SpeaksText() bool { return p.Decoder == TextLine || p.Decoder == Nexmosphere }

// Body turns one of a profile's commands into bytes, for an antenna counted from 1.
func (p *Profile) Body(command string, antenna int) ([]byte, error) {
	number := int(p.Serial.FirstAntenna) + antenna - 1
	if p.SpeaksText() {
		return []byte(strings.ReplaceAll(command, AntennaSlot, fmt.Sprint(number))), nil
	}
	var body Hex
	err := body.UnmarshalText([]byte(strings.ReplaceAll(command, AntennaSlot, fmt.Sprintf("%02X", number))))
	if err == nil && (len(body) == 0 || len(body) > maxCommandBytes) {
		err = fmt.Errorf("%q must have 1 to %d bytes", command, maxCommandBytes)
	}
	return body, err
}

var lineFormat = regexp.MustCompile(`^[78][NEO][12]$`)

// CheckLine says whether a port can be set to this speed and format.
func CheckLine(baud int, format string) error {
	bauds := []int{300, 600, 1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600}
	if !slices.Contains(bauds, baud) {
		return fmt.Errorf("baud is %d: choose one of %v", baud, bauds)
	}
	if !lineFormat.MatchString(format) {
		return fmt.Errorf(`format is %q: give data bits, parity and stop bits, such as "8N1" or "7E1"`, format)
	}
	return nil
}

func (s *Serial) validate(p *Profile) error {
	if s.Baud <= 0 {
		return errors.New("serial.baud is missing: give the device's speed, such as 115200")
	}
	if s.Format == "" {
		s.Format = "8N1"
	}
	for _, baud := range append([]int{s.Baud}, s.OtherBauds...) {
		if err := CheckLine(baud, s.Format); err != nil {
			return fmt.Errorf("serial.%w", err)
		}
	}
	decoders := []string{TextLine, Nexmosphere, "m100", "chafon-18", "chafon-288", "chafon-cf", "r2000", "thingmagic", "em4100", "pn532"}
	if err := oneOf("decoder", p.Decoder, decoders...); err != nil {
		return err
	}
	if len(s.Markers) != 0 && len(s.Markers) != 2 {
		return errors.New(`serial.markers must be a frame's first and last byte, such as "BB 7E"`)
	}
	wrongSize := func(code Hex) bool { return len(code) == 0 || len(code) > maxCommandBytes }
	for name, codes := range s.Regions {
		if name != strings.ToLower(name) || slices.ContainsFunc(codes, wrongSize) {
			return fmt.Errorf(`serial.regions.%s needs a lower-case name and codes in hex, such as us = ["02"]`, name)
		}
	}
	if p.Decoder == TextLine {
		return s.validateLines()
	}
	return s.validateCommands(p)
}

func (s *Serial) validateCommands(p *Profile) error {
	commands := slices.Concat(s.Commands.Setup, s.Commands.SetupOnce, s.Commands.Poll, s.Commands.FallbackPoll)
	for _, optional := range []string{s.Commands.Identify, s.Commands.Start, s.Commands.Stop} {
		if optional != "" {
			commands = append(commands, optional)
		}
	}
	for _, command := range commands {
		if _, err := p.Body(command, max(s.Antennas, 1)); err != nil {
			return fmt.Errorf("serial.commands: %w", err)
		}
	}
	return nil
}
