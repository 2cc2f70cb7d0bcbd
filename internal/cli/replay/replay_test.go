package replay

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

const (
	header = "t_ms,tag,antenna,rssi_dbm,phase_rad\n"
	phone  = "3034257BF7194E4000001A85"
)

func read(text string) ([]Sighting, error) {
	return ReadTrace(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

func TestTracesAsPeopleSaveThem(t *testing.T) {
	want := []Sighting{{At: 0, Tag: "AB01", Antenna: 2, RSSI: -54.5, HasRSSI: true}, {At: 1250 * time.Millisecond, Tag: "AB02"}}
	for name, text := range map[string]string{
		"plain":         header + "0,AB01,2,-54.5,0.3\n1250,AB02,,,\n",
		"from Excel":    "\uFEFFSite survey\r\n\r\nT_MS;Tag;Antenna;RSSI (dBm)\r\n0;ab01;2;-54,5\r\n;;;\r\n1250; AB02 ;;\r\n",
		"from pandas":   ",tag,rssi_dbm,antenna,t_ms\n0,AB01,-54.5,2.0,0.0\n1,AB02,NaN,,1250.0\n",
		"with grouping": header + "0,AB01,2,-54.5,\n\"1,250\",AB02\n",
		"two joined":    header + "1250,AB02,,,\n" + header + "# the second reader\n0,AB01,2,-54.5,",
	} {
		got, err := read(text)
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestPhaseAndWeightsReachTheDetector(t *testing.T) {
	for text, want := range map[string]events.Read{
		"t_ms,tag,antenna,rssi_dbm,phase_rad,freq_mhz\n0,AB01,2,,1.5,920.625\n": {
			Kind: events.ReadSeen, Tag: "AB01", Antenna: 2, Phase: 1.5, HasPhase: true, FreqMHz: 920.625,
		},
		"t_ms,tag,phase_rad,channel\n0,AB01,0,7\n": {Kind: events.ReadSeen, Tag: "AB01", HasPhase: true, Channel: 7},
		"t_ms;antenna;grams\n0;3;1250,5\n":         {Kind: events.ReadWeight, Antenna: 3, Grams: 1250.5, Sparse: true},
	} {
		trace, err := read(text)
		require.NoError(t, err, text)
		require.Equal(t, want, trace[0].read(), text)
	}
	for text, want := range map[string]string{
		"t_ms,tag,phase_rad,freq_mhz\n0,AB01,270,865.7\n": `line 2: phase_rad "270" is not an angle in radians`,
		"t_ms,tag,phase_rad,freq_mhz\n0,AB01,1,high\n":    `line 2: freq_mhz "high" is not a frequency`,
		"t_ms,antenna,grams\n0,1,heavy\n":                 `line 2: grams "heavy" is not a weight`,
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want)
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for row, want := range map[string]string{
		"soon,AB01,1,,":        `line 3: t_ms "soon" is not a time`,
		"-5,AB01,1,,":          "line 3: t_ms",
		"5,,1,,":               "line 3: the tag is empty",
		"5,3.03425E+23,1,,":    "line 3: a spreadsheet has rounded the tag",
		"5,AB01,1.5,,":         "line 3: antenna",
		"5,AB01,1,-5400,":      "line 3: rssi_dbm",
		"5,AB01,1,-54,5,0,3":   "line 3: it has more than the header's 5 cells",
		"1700000000000,AB01,1": "line 3: t_ms 1700000000000 is over 100 days",
	} {
		_, err := read(header + "0,AB01,1,,\n" + row + "\n")
		require.ErrorContains(t, err, want)
	}
	_, err := read("t_ms;tag\n1.250;AB01\n")
	require.ErrorContains(t, err, "line 2: t_ms \"1.250\" could be thousands or a fraction")
	_, err = read("when,what\n1,2\n")
	require.ErrorContains(t, err, "line 1: there is no column t_ms")
}

// move is a tag that rests on antenna 1, is away from 20 s to 30 s, and then rests on antenna 2.
func move(start time.Duration) (trace []Sighting) {
	for at := time.Duration(0); at < 40*time.Second; at += 100 * time.Millisecond {
		if at < 20*time.Second || at >= 30*time.Second {
			trace = append(trace, Sighting{At: start + at, Tag: phone, Antenna: uint16(1 + at/(30*time.Second))})
		}
	}
	return trace
}

func story(trace []Sighting, reader string, settings events.Settings) (lines []string) {
	for e := range Run(trace, reader, settings) {
		if e.Tag != "" {
			lines = append(lines, fmt.Sprint((e.TimeMS-trace[0].At.Milliseconds())/1000, " ", e.Kind, " ", e.Shelf, " ", e.Product.GTIN))
		}
	}
	return lines
}

func TestWithNoConfigATraceIsOneShelf(t *testing.T) {
	for _, start := range []time.Duration{0, 1_700_000_000 * time.Second} {
		trace := move(start)
		require.Equal(t, []string{"1 appeared trace 80614141123458", "20 picked_up trace 80614141123458", "30 put_back trace 80614141123458"},
			story(trace, DefaultReader, OneShelf(trace)))
	}
	require.Empty(t, slices.Collect(Run(nil, DefaultReader, OneShelf(nil))))
}

func TestShelvesAndSettingsApply(t *testing.T) {
	settings := events.Settings{MissingAfter: 4 * time.Second, Shelves: []events.Shelf{{ID: "phones", Antennas: []string{"r1/1"}}}}
	require.Equal(t, []string{
		"1 appeared phones 80614141123458", "20 picked_up phones 80614141123458",
		"24 missing phones 80614141123458", "31 moved r1/2 80614141123458",
	}, story(move(0), "r1", settings))
}

func FuzzReadTrace(f *testing.F) {
	f.Add(header + "0,AB01,2,-54.5,0.3\n1250,AB02,,,\n")
	f.Add("t_ms;tag;rssi\n1,5;x;-3,5 dBm\n")
	f.Fuzz(func(t *testing.T, text string) {
		trace, _ := read(text)
		for i, s := range trace {
			require.NotEmpty(t, s.Tag)
			require.LessOrEqual(t, int(s.Antenna), maxAntenna)
			require.GreaterOrEqual(t, s.At, trace[max(i-1, 0)].At)
		}
	})
}
