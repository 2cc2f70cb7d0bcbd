package sim

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
)

// keyCodes has each character at its code in linux/input-event-codes.h.
const keyCodes = "\x00\x001234567890-=\x00\tqwertyuiop[]\n\x00asdfghjkl;'`\x00\\zxcvbnm,./"

// Keystrokes returns the input events of a USB reader that types the text, as Linux gives them on this machine.
// The text may hold letters, digits, unshifted signs, tabs and newlines.
func Keystrokes(text string) (data []byte) {
	const evSyn, evKey, evMsc, mscScan, leftShift = 0, 1, 4, 4, 42
	event := func(kind, code, value int) {
		data = append(data, make([]byte, 2*bits.UintSize/8)...)
		data = binary.NativeEndian.AppendUint16(data, uint16(kind))
		data = binary.NativeEndian.AppendUint16(data, uint16(code))
		data = binary.NativeEndian.AppendUint32(data, uint32(value))
	}
	key := func(code, value int) {
		event(evMsc, mscScan, 0x70000)
		event(evKey, code, value)
		event(evSyn, 0, 0)
	}
	for _, character := range text {
		if unicode.IsUpper(character) {
			key(leftShift, 1)
		}
		code := strings.IndexRune(keyCodes, unicode.ToLower(character))
		key(code, 1)
		key(code, 0)
		if unicode.IsUpper(character) {
			key(leftShift, 0)
		}
	}
	return data
}
