package serialproto

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

// samples holds one good tag or weight for each profile.
var samples = []struct{ profile, frame string }{
	{"m100", unhex("BB02220011C9340030751FEB705C5904E3D50D703A76EF7E")},
	{"r200", unhex("AA02220011C73000E28068900000500E88C6A4A7119B29DD")},
	{"chafon-18", unhex("13000103010C0000000000000000000003133F39")},
	{"chafon-288", unhex("1500010304010C49440000000000000A0003346425C0")},
	{"chafon-cf", unhex("CF0000011200FD8A01000CE280691500004020ED9648B35057")},
	{"r2000", unhex("A0130189043000E200301666130121155074EF45BF")},
	{"thingmagic", unhex("FF1E22000010001B01FF0101D6110E08300000000800000500000F00300800CCDDB715731A")},
	{"em4100", "\x021F00644BB686\x03"},
	{"pn532", unhex("0000FF0CF4D54B0101000408049EB36E66A900")},
	{"mfrc522", "\nCard UID: 45 C5 25 83\r\n"},
	{"mt-sics", "\nS D 12:07.50 lb:oz\r\n"},
	{"and-scale", "\nST,OK,+0001.234 kg\r\n"},
	{"nexmosphere", "\nXR[PB004]\r\nX002A[0]\r\n"},
	{"openscale", "\n1982,2.5,kg,\r\n"},
}

func unhex(text string) string {
	var data profiles.Hex
	if err := data.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return string(data)
}

func builtIn(t testing.TB) func(t *testing.T, name string) (*profiles.Profile, *Decoder) {
	set, err := profiles.Load("")
	require.NoError(t, err)
	return func(t *testing.T, name string) (*profiles.Profile, *Decoder) {
		profile, err := set.Get(name)
		require.NoError(t, err)
		decoder, err := NewDecoder(profile)
		require.NoError(t, err)
		return profile, decoder
	}
}

func findings(batch device.Batch) (found []events.Read) {
	for _, read := range batch.Reads {
		if read.Tag != "" || read.Kind == events.ReadWeight {
			found = append(found, read)
		}
	}
	return found
}

// The simulators could share a mistake with the drivers; the makers' own frames cannot.
func TestCommandsMatchTheManuals(t *testing.T) {
	load := builtIn(t)
	for _, c := range []struct{ profile, command, frame string }{
		{"m100", "03 00", "BB 00 03 00 01 00 04 7E"},
		{"m100", "27 22 27 10", "BB 00 27 00 03 22 27 10 83 7E"},
		{"r200", "03 00", "AA 00 03 00 01 00 04 DD"},
		{"chafon-18", "21", "04 FF 21 19 95"},
		{"chafon-288", "01 04 00 01 00 00 00 00 {antenna} 03", "0D FF 01 04 00 01 00 00 00 00 80 03 33 F7"},
		{"chafon-cf", "00 72", "CF FF 00 72 00 17 A5"},
		{"chafon-cf", "00 01 00 00 00 00 00", "CF FF 00 01 05 00 00 00 00 00 F5 B5"},
		{"r2000", "8B 00 00 0A", "A0 06 FF 8B 00 00 0A C6"},
		{"thingmagic", "2F 00 00 01 22 00 00 05 07 22 10 00 1B 03 E8 01 FF", "FF 10 2F 00 00 01 22 00 00 05 07 22 10 00 1B 03 E8 01 FF DD 2B"},
		{"pn532", "4A 01 00", "00 00 FF 04 FC D4 4A 01 00 E1 00"},
		{"mt-sics", "SI", "53 49 0D 0A"},
	} {
		profile, decoder := load(t, c.profile)
		body, err := profile.Body(c.command, 1)
		require.NoError(t, err)
		require.Equal(t, c.frame, fmt.Sprintf("% X", decoder.Protocol.Request(body).Frame), c.profile)
	}
}

func TestNoiseBetweenFramesLosesNoneAndInventsNone(t *testing.T) {
	load, random := builtIn(t), rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples {
		var stream []byte
		const frames = 100
		for range frames {
			for range random.IntN(12) {
				stream = append(stream, byte(random.Uint32()))
			}
			stream = append(append(stream, sample.frame[:random.IntN(5)]...), sample.frame...)
		}
		_, decoder := load(t, sample.profile)
		var batch device.Batch
		for len(stream) > 0 {
			size := min(1+random.IntN(40), len(stream))
			decoder.Decode(&batch, "", stream[:size])
			stream = stream[size:]
		}
		decoder.End(&batch)
		found := findings(batch)
		require.Len(t, found, frames, sample.profile)
		for _, read := range found {
			require.Equal(t, found[0], read, sample.profile)
		}
	}
}

func TestAQuietLineFreesHiddenFramesAndKeepsLateOnes(t *testing.T) {
	_, decoder := builtIn(t)(t, "chafon-18")
	frame := []byte(samples[2].frame)
	require.Empty(t, decoder.Feed(append([]byte{0xF0}, frame...)), "the false length is still awaited")
	require.Len(t, decoder.Idle(), 1)

	require.Empty(t, decoder.Feed(frame[:9]))
	require.Empty(t, decoder.Idle())
	require.Len(t, decoder.Feed(frame[9:]), 1)
}

func TestAnEndlessLineIsNotKept(t *testing.T) {
	_, decoder := builtIn(t)(t, "openscale")
	var batch device.Batch
	decoder.Decode(&batch, "", bytes.Repeat([]byte("1,"), 5000))
	require.LessOrEqual(t, len(decoder.pending), maxLineBytes)
	decoder.Decode(&batch, "", []byte("7,kg,\n2,kg,\n"))
	require.Equal(t, []events.Read{{Kind: events.ReadWeight, Grams: 2000}}, batch.Reads)
}

func TestAChafonHeartbeatTellsOfEachAntenna(t *testing.T) {
	m := (&chafon{multiPort: true}).decode([]byte(unhex("11 00 EE 28 00000007 01 02 00 00 00000100 0000")), &scratch{})
	require.Equal(t, []events.Read{{Kind: events.ReadAlive}, {Kind: events.ReadAntennaUp, Antenna: 1}, {Kind: events.ReadAntennaDown, Antenna: 2}}, m.Reads)
}

func TestAnUnknownChafonModelIsNamedByItsCode(t *testing.T) {
	m := (&chafon{multiPort: true}).decode([]byte(unhex("11 00 21 00 00 16 77 03 4E 00 1E 0A 01 00 00 00 0000")), &scratch{})
	require.Equal(t, &Identity{Model: "unknown model (0x77)", Firmware: "0.22"}, m.Identity)
}

// FuzzStream checks that where bytes are split changes nothing, and that little is held back.
func FuzzStream(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), []byte(sample.frame+sample.frame[:7]+sample.frame), uint8(9))
	}
	load := builtIn(f)
	f.Fuzz(func(t *testing.T, which uint8, data []byte, cut uint8) {
		name, at := samples[int(which)%len(samples)].profile, min(int(cut), len(data))
		var whole, split device.Batch
		_, decoder := load(t, name)
		decoder.Decode(&whole, "", data)
		require.Less(t, len(decoder.pending), 1024)
		decoder.End(&whole)
		decoder.Decode(&split, "", data[:at])
		decoder.Decode(&split, "", data[at:])
		decoder.End(&split)
		require.Equal(t, whole, split)
		for _, read := range whole.Reads {
			require.False(t, math.IsNaN(read.Grams) || math.IsInf(read.Grams, 0))
		}
	})
}

// FuzzFrame goes behind the checksums, which random bytes would hardly ever pass.
func FuzzFrame(f *testing.F) {
	shortest := map[string]int{"m100": 7, "r200": 7, "chafon-18": 6, "chafon-288": 6, "chafon-cf": 7, "r2000": 5, "thingmagic": 7, "em4100": 13, "pn532": 8}
	for i, sample := range samples {
		f.Add(uint8(i), []byte(sample.frame))
	}
	load := builtIn(f)
	f.Fuzz(func(t *testing.T, which uint8, frame []byte) {
		name := samples[int(which)%len(samples)].profile
		if len(frame) < shortest[name] {
			return
		}
		_, decoder := load(t, name)
		for _, read := range decoder.Protocol.decode(frame, &scratch{}).Reads {
			require.Equal(t, read.Kind == events.ReadSeen, read.Tag != "")
		}
	})
}
