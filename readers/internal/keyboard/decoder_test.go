package keyboard

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
	"shelfd/readers/sim"
)

func event(kind, code uint16, value uint32) []byte {
	data := binary.NativeEndian.AppendUint16(make([]byte, timeBytes), kind)
	return binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint16(data, code), value)
}

func decode(format string, parts ...[]byte) (tags []string, batch device.Batch) {
	decoder := NewDecoder(&profiles.Profile{Keyboard: profiles.Keyboard{TagFormat: format}})
	decoder.Decode(&batch, "", slices.Concat(parts...))
	for _, read := range batch.Reads {
		tags = append(tags, read.Tag)
	}
	return tags, batch
}

func TestKeysBecomeTheirCharacters(t *testing.T) {
	const keyKeypad1, keyKeypad0, keyZ, repeated = 79, 82, 44, 2
	keys := sim.Keystrokes
	down := func(code uint16) []byte { return event(typeKey, code, pressed) }
	up := func(code uint16) []byte { return event(typeKey, code, released) }
	for want, parts := range map[string][][]byte{
		"10":     {down(keyKeypad1), down(keyKeypad0), down(keyKeypadEnter)},
		"Zz1":    {down(keyCapsLock), keys("zZ1\n")},
		"x:_":    {keys("x"), down(keyRightShift), keys(";-\n")},
		"z":      {down(keyZ), event(typeKey, keyZ, repeated), keys("\n")},
		"10x21y": {keys("10x"), down(keyLeftCtrl), keys("]"), up(keyLeftCtrl), keys("21y\n")},
	} {
		tags, batch := decode("", parts...)
		require.Equal(t, []string{want}, tags)
		require.Zero(t, batch.Bad)
	}
	tags, _ := decode("decimal", keys("0007616525\n"))
	require.Equal(t, []string{"0074380D"}, tags)
}

func TestASpoiledCodeCostsOnlyItself(t *testing.T) {
	keys := sim.Keystrokes
	for cause, spoiled := range map[string][]byte{
		"keys were lost":  slices.Concat(keys("12"), event(typeSync, syncDropped, 0), keys("56\n")),
		"longer than 128": keys(strings.Repeat("7", 500) + "\n"),
		"Alt key":         slices.Concat(event(typeKey, keyLeftAlt, pressed), keys("049"), event(typeKey, keyLeftAlt, released), keys("\n")),
	} {
		tags, batch := decode("", spoiled, keys("42\n"))
		require.Equal(t, []string{"42"}, tags)
		require.Contains(t, batch.Cause, cause)
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add(sim.Keystrokes("Jam-12\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		tags, _ := decode("", data, sim.Keystrokes("\n"))
		for _, tag := range tags {
			require.NotEmpty(t, tag)
			require.LessOrEqual(t, len(tag), tagid.MaxBytes)
		}
	})
}
