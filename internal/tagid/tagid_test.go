package tagid

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var spellings = map[string]string{
	"abc123":                        "ABC123",
	"e2801":                         "E2801",
	"04:a3:1b:22":                   "04A31B22",
	"74-10-37-94":                   "74103794",
	"0x04a31b22":                    "04A31B22",
	"3034 257b f719 4e40 0000 1a85": "3034257BF7194E4000001A85",
	"a-12":                          "a-12",
	"0x1f":                          "0x1f",
	"04:a3:1b:2":                    "04:a3:1b:2",
	"04::a3:1b:22":                  "04::a3:1b:22",
	":04:a3:1b:22":                  ":04:a3:1b:22",
	"04:a3:1b:22:":                  "04:a3:1b:22:",
	"cafe-123456":                   "cafe-123456",
	"Blue shirt":                    "Blue shirt",
	"":                              "",
}

func TestCanonical(t *testing.T) {
	for text, want := range spellings {
		require.Equal(t, want, Canonical(text), text)
	}
}

func TestEachFormatSpellsACardTheSame(t *testing.T) {
	var parser Parser
	for _, c := range [][2]string{
		{"text", " 0074380d "}, {"text", "00:74:38:0d"}, {"hex", "0x00 0x74 0x38 0x0D"}, {"hex", "00-74-38-0d"},
		{"base64", "AHQ4DQ=="}, {"base64", "AHQ4DQ"}, {"decimal", "7616525"}, {"decimal", "0007616525"}, {"decimal", "74380Dh"},
	} {
		raw := []byte(c[1])
		tag, err := parser.Parse(c[0], raw)
		require.NoError(t, err, c)
		require.Equal(t, "0074380D", tag, c)
		require.Zero(t, testing.AllocsPerRun(10, func() { _, _ = parser.Parse(c[0], raw) }), c)
	}
	for _, c := range [][2]string{
		{"text", " "}, {"text", "a\x00"}, {"hex", "123"}, {"hex", "0x"}, {"hex", strings.Repeat("AB", 65)},
		{"base64", "!"}, {"decimal", "-1"}, {"decimal", "1.5"},
	} {
		_, err := parser.Parse(c[0], []byte(c[1]))
		require.Error(t, err, c)
	}
}

func TestAFullParserStaysSmallAndLearnsNewTags(t *testing.T) {
	var parser Parser
	for id := range uint32(maxKnown + forgetAfter + 1) {
		parser.FromBytes(binary.BigEndian.AppendUint32(nil, id))
		if id == 2*maxKnown {
			require.Len(t, parser.known, maxKnown)
		}
	}
	require.Len(t, parser.known, 1)
}

func TestTheNumberOnACard(t *testing.T) {
	for _, id := range []string{"1F00644BB6", "00644BB6"} {
		require.Subset(t, Printed(id), []string{"0006572982", "6572982", "100,19382", "0006572982 100,19382"})
		require.Contains(t, Bearers("0006572982"), id)
	}
	require.Contains(t, Printed("9EB36E66"), "1718530974")
	require.Contains(t, Bearers("1718530974"), "9EB36E66")
	require.Empty(t, Printed("3034257BF7194E4000001A85"))
	require.Empty(t, Bearers("A1"))
}

func FuzzAReadTagIsCanonical(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var parser Parser
		for _, format := range []string{"text", "hex", "base64", "decimal"} {
			if tag, err := parser.Parse(format, []byte(text)); err == nil {
				require.Equal(t, Canonical(tag), tag)
				require.LessOrEqual(t, len(tag), MaxBytes)
			}
		}
	})
}
