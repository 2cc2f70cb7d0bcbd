// Package keyboard reads the USB readers and barcode scanners that type, through Linux's evdev.
package keyboard

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

// An input_event is a time in two words of the machine's size, then a type, a code and a value.
const (
	timeBytes  = 2 * bits.UintSize / 8
	eventBytes = timeBytes + 8

	typeSync    = 0
	typeKey     = 1
	syncDropped = 3

	released = 0
	pressed  = 1
)

// The keys that type no character, by their codes in linux/input-event-codes.h.
const (
	keyTab         = 15
	keyEnter       = 28
	keyLeftCtrl    = 29
	keyLeftShift   = 42
	keyRightShift  = 54
	keyLeftAlt     = 56
	keyCapsLock    = 58
	keyKeypadEnter = 96
	keyRightCtrl   = 97
	keyRightAlt    = 100
)

// keyRows is a US keyboard, in runs of consecutive codes.
var keyRows = []struct {
	first          uint16
	plain, shifted string
}{
	{2, "1234567890-=", "!@#$%^&*()_+"},
	{16, "qwertyuiop[]", "QWERTYUIOP{}"},
	{30, "asdfghjkl;'`", `ASDFGHJKL:"~`},
	{43, `\zxcvbnm,./`, "|ZXCVBNM<>?"},
	{55, "*", "*"},
	{57, " ", " "},
	{71, "789-456+1230.", "789-456+1230."},
	{98, "/", "/"},
}

// Decoder turns input events into one read for each code that is typed.
type Decoder struct {
	kind   events.ReadKind
	format string
	tags   tagid.Parser

	// partial is the start of an event that was cut.
	partial  []byte
	held     [keyRightAlt + 1]bool
	capsLock bool
	typed    []byte
	// spoiled says why the code being typed cannot be trusted, or is empty.
	spoiled string
}

// NewDecoder starts decoding one device's events.
func NewDecoder(profile *profiles.Profile) *Decoder {
	d := &Decoder{kind: events.ReadTap, format: profile.Keyboard.TagFormat}
	if profile.Reports == profiles.Continuous {
		d.kind = events.ReadSeen
	}
	return d
}

// Decode takes the next bytes.
func (d *Decoder) Decode(out *device.Batch, _ string, data []byte) {
	data = append(d.partial, data...)
	for ; len(data) >= eventBytes; data = data[eventBytes:] {
		kind := binary.NativeEndian.Uint16(data[timeBytes:])
		code := binary.NativeEndian.Uint16(data[timeBytes+2:])
		value := binary.NativeEndian.Uint32(data[timeBytes+4:])
		switch {
		case kind == typeSync && code == syncDropped:
			d.spoiled = "keys were lost, because they came faster than they were read"
			clear(d.held[:])
		case kind == typeKey && (value == pressed || value == released):
			d.key(out, code, value == pressed)
		}
	}
	d.partial = append([]byte(nil), data...)
}

func (d *Decoder) key(out *device.Batch, code uint16, down bool) {
	if int(code) < len(d.held) {
		d.held[code] = down
	}
	character, types := d.character(code)
	switch {
	case !down:
	case code == keyEnter, code == keyKeypadEnter, code == keyTab:
		d.End(out)
	case code == keyCapsLock:
		d.capsLock = !d.capsLock
	case !types:
	case d.held[keyLeftAlt], d.held[keyRightAlt]:
		d.spoiled = "the device types with the Alt key: set it to a plain US keyboard"
	case d.held[keyLeftCtrl], d.held[keyRightCtrl]:
		// A control character, such as the separator in a GS1 code, cannot be part of a tag.
	case len(d.typed) > tagid.MaxBytes:
		// It is too long already, and is refused at its end.
	default:
		d.typed = append(d.typed, character)
	}
}

func (d *Decoder) character(code uint16) (_ byte, types bool) {
	for _, row := range keyRows {
		at := int(code) - int(row.first)
		if at < 0 || at >= len(row.plain) {
			continue
		}
		shift := d.held[keyLeftShift] || d.held[keyRightShift]
		if shift != (d.capsLock && unicode.IsLetter(rune(row.plain[at]))) {
			return row.shifted[at], true
		}
		return row.plain[at], true
	}
	return 0, false
}

// End finishes the code being typed. More may follow.
func (d *Decoder) End(out *device.Batch) {
	tag, err := d.tags.Parse(d.format, d.typed)
	switch {
	case d.spoiled != "":
		out.Reject(d.spoiled)
	case len(d.typed) == 0:
	case len(d.typed) > tagid.MaxBytes:
		out.Reject(fmt.Sprintf("a code is longer than %d characters", tagid.MaxBytes))
	case err != nil:
		out.Reject("a code " + err.Error())
	default:
		out.Add(events.Read{Kind: d.kind, Tag: tag})
	}
	d.typed = d.typed[:0]
	d.spoiled = ""
}
