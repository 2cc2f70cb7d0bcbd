package readers_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers"
	"shelfd/readers/sim"
)

// decodeCase is one file under testdata/cases. docs/profiles.md gives the format.
type decodeCase struct {
	inputs       []caseInput
	want         []readers.Line
	bad, skipped int
}

type caseInput struct {
	topic string
	data  []byte
}

func builtIn(t testing.TB) *profiles.Set {
	set, err := profiles.Load("")
	require.NoError(t, err)
	return set
}

func casesOf(t testing.TB, profile string) map[string]decodeCase {
	paths, err := filepath.Glob(filepath.Join("testdata", "cases", profile, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "every profile needs a folder of cases, and %s has none", profile)
	cases := map[string]decodeCase{}
	for _, path := range paths {
		cases[strings.TrimSuffix(filepath.Base(path), ".txt")] = readCase(t, path)
	}
	return cases
}

func readCase(t testing.TB, path string) decodeCase {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	c, topic := decodeCase{skipped: -1}, ""
	for line := range strings.Lines(string(text)) {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		switch key {
		case "topic":
			topic = value
		case "text", "hex", "quoted", "keys":
			var data []byte
			data, err = caseBytes(key, value)
			c.inputs = append(c.inputs, caseInput{topic, data})
		case "want":
			var want readers.Line
			err = json.Unmarshal([]byte(value), &want)
			want.Detail = ""
			c.want = append(c.want, want)
		case "bad":
			c.bad, err = strconv.Atoi(value)
		case "skipped":
			c.skipped, err = strconv.Atoi(value)
		default:
			require.Fail(t, "unknown key", "%s: %s", path, line)
		}
		require.NoError(t, err, "%s: %s", path, line)
	}
	return c
}

func caseBytes(form, value string) ([]byte, error) {
	switch form {
	case "hex":
		return hex.DecodeString(strings.ReplaceAll(value, " ", ""))
	case "keys":
		text, err := strconv.Unquote(value)
		return sim.Keystrokes(text), err
	case "quoted":
		text, err := strconv.Unquote(value)
		return []byte(text), err
	}
	return []byte(value), nil
}

func (c decodeCase) stream() (data []byte) {
	for _, input := range c.inputs {
		data = append(data, input.data...)
	}
	return data
}

func decodeInputs(t testing.TB, profile *profiles.Profile, inputs ...caseInput) (lines []readers.Line, batch readers.Batch) {
	decoder, err := readers.NewDecoder(profile)
	require.NoError(t, err)
	for _, input := range inputs {
		decoder.Decode(&batch, input.topic, bytes.Clone(input.data))
	}
	decoder.End(&batch)
	for _, read := range batch.Reads {
		line := readers.LineOf(read)
		line.Detail = ""
		lines = append(lines, line)
	}
	return lines, batch
}

func TestEveryProfileDecodesItsCases(t *testing.T) {
	for _, profile := range builtIn(t).All() {
		for name, c := range casesOf(t, profile.Name) {
			t.Run(profile.Name+"/"+name, func(t *testing.T) {
				lines, batch := decodeInputs(t, profile, c.inputs...)
				require.Equal(t, c.want, lines)
				require.Equal(t, c.bad, batch.Bad, batch.Cause)
				if c.skipped >= 0 {
					require.Equal(t, c.skipped, batch.Skipped)
				}
				if profile.Link == profiles.LinkMessage {
					return
				}
				for data, cut := c.stream(), 1; cut < len(data); cut++ {
					lines, _ := decodeInputs(t, profile, caseInput{data: data[:cut]}, caseInput{data: data[cut:]})
					require.Equal(t, c.want, lines, "cut at byte %d", cut)
				}
			})
		}
	}
}

func TestACutOffJSONMessageMakesNoRead(t *testing.T) {
	for _, profile := range builtIn(t).All() {
		for _, c := range casesOf(t, profile.Name) {
			for _, input := range c.inputs {
				ignored := profile.Message.IgnoreTopics != "" && regexp.MustCompile(profile.Message.IgnoreTopics).MatchString(input.topic)
				if len(profile.Message.JSON) == 0 || !json.Valid(input.data) || ignored {
					continue
				}
				for cut := 1; cut < len(input.data); cut++ {
					lines, batch := decodeInputs(t, profile, caseInput{input.topic, input.data[:cut]})
					require.Empty(t, lines, "%s", input.data[:cut])
					require.Equal(t, 1, batch.Bad)
				}
			}
		}
	}
}

func FuzzNetworkDecoders(f *testing.F) {
	var network []*profiles.Profile
	for _, profile := range builtIn(f).All() {
		if profile.Link == profiles.LinkSerial {
			continue
		}
		for _, c := range casesOf(f, profile.Name) {
			for _, input := range c.inputs {
				f.Add(uint8(len(network)), input.topic, input.data)
			}
		}
		network = append(network, profile)
	}
	f.Fuzz(func(t *testing.T, which uint8, topic string, data []byte) {
		lines, _ := decodeInputs(t, network[int(which)%len(network)], caseInput{topic, data})
		_, err := json.Marshal(lines)
		require.NoError(t, err, "every number is finite")
		for _, line := range lines {
			require.LessOrEqual(t, len(line.Tag), 128)
			require.True(t, line.Antenna >= 0 && line.Antenna <= 256)
			require.Equal(t, line.Kind == "read" || line.Kind == "absent", line.Tag != "")
		}
	})
}

func TestMessagesPastALimitAreRefused(t *testing.T) {
	profile := networkSpec(t, "generic-json", "").Profile
	for cause, data := range map[string]string{
		"nested more than 32": strings.Repeat("[", 1<<20),
		"limit of 4 MiB":      `{"tag":"AA"}` + strings.Repeat(" ", readers.MaxMessageBytes),
		"1 to 128 characters": `{"tag":"` + strings.Repeat("A", 129) + `"}`,
	} {
		lines, batch := decodeInputs(t, profile, caseInput{data: []byte(data)})
		require.Empty(t, lines)
		require.Contains(t, batch.Cause, cause)
	}
}

func TestDecodeAllTellsARecordingFromOneMessage(t *testing.T) {
	for input, want := range map[string]int{
		"{\n  \"tag\": \"AA\"\n}\n":                        1,
		"{\"tag\":\"AA\"}\r\n\r\nonline\n{\"tag\":\"BB\"}": 3,
	} {
		got := 0
		require.NoError(t, readers.DecodeAll(networkSpec(t, "generic-json", "").Profile, "", strings.NewReader(input), func(batch *readers.Batch) error {
			require.Zero(t, batch.Bad, batch.Cause)
			got += len(batch.Reads)
			return nil
		}))
		require.Equal(t, want, got)
	}
}
