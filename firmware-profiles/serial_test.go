package profiles

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func loadSerialFile(t *testing.T, text string) (*Set, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mine.toml"), []byte(text), 0o600))
	return Load(dir)
}

func TestAWrongSerialProfileSaysWhatToMend(t *testing.T) {
	const module, scale = "extends = 'm100'\n[serial]\n", "extends = 'openscale'\n[[serial.line]]\n"
	for text, want := range map[string]string{
		module + "baud = 14400":                              "serial.baud is 14400: choose one of",
		module + "format = '9X1'":                            `such as "8N1"`,
		module + "markers = 'BB'":                            "first and last byte",
		module + "markers = 'GG'":                            "is not hex",
		module + "commands.stop = '2'":                       "serial.commands",
		module + "regions.us = ['']":                         "serial.regions.us",
		scale + "match = '('\nkind = 'tag'":                  "number 1: match",
		scale + "match = 'a'\nkind = 'tag'":                  "needs a group for the tag",
		scale + "match = '(?P<tga>.)'\nkind = 'tag'":         `"tga"`,
		scale + "match = '(?P<weight>.)'\nkind = 'weight'":   "a known unit",
		scale + "match = 'a'\nkind = 'hello'":                `kind is "hello"`,
		"extends = 'm100'\ndecoder = 'text-line'":            "at least one [[serial.line]]",
		"extends = 'openscale'\n[serial.units]\nstone = nan": "serial.units.stone",
	} {
		_, err := loadSerialFile(t, text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestOwnLineRulesReplaceTheInheritedOnes(t *testing.T) {
	set, err := loadSerialFile(t, "extends = 'mfrc522'\n[[serial.line]]\nmatch = 'a'\nkind = 'alive'\n[[serial.line]]\nmatch = 'b'\nkind = 'alive'")
	require.NoError(t, err)
	profile, err := set.Get("mine")
	require.NoError(t, err)
	require.Equal(t, []LineRule{{Match: "a", Kind: LineAlive}, {Match: "b", Kind: LineAlive}}, profile.Serial.Lines)
}
