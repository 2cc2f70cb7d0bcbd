package profiles_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	profiles "shelfd/firmware-profiles"
)

func loadFiles(t *testing.T, files map[string]string) (*profiles.Set, error) {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return profiles.Load(dir)
}

func TestAProfileStartsFromTheOneThatItExtends(t *testing.T) {
	set, err := loadFiles(t, map[string]string{
		"kept.toml":     "\ufeffextends = \"impinj-r700\"\r\ntitle = \"Ours\"\r\n",
		"replaced.toml": "extends = \"impinj-r700\"\n[[message.json]]\nkind = \"tap\"\ntag = \"uid\"\n",
		"._kept.toml":   "what macOS leaves on a memory stick",
	})
	require.NoError(t, err)
	get := func(name string) *profiles.Profile {
		profile, err := set.Get(name)
		require.NoError(t, err)
		return profile
	}
	require.Equal(t, "Ours", get("kept").Title)
	require.Equal(t, get("impinj-r700").Message, get("kept").Message)
	require.Equal(t, []profiles.JSONRule{{Meaning: profiles.Meaning{Kind: "tap"}, Tag: "uid"}}, get("replaced").Message.JSON)
}

func TestABrokenProfileNamesItsFaultAndCostsOnlyItself(t *testing.T) {
	const base = "extends = \"generic-json\"\n"
	for text, want := range map[string]string{
		base + "titel = \"x\"":                                 `mine.toml:2: unknown key "titel"`,
		base + "life = \"beat\"":                               "needs beat_every",
		base + "beat_every = \"soon\"":                         "not a time span",
		base + "[[message.json]]\nkind = \"seen\"":             `kind "seen" needs tag`,
		base + "[[message.json]]\nkind = \"sen\"":              `kind is "sen"`,
		base + "[[message.text]]\nkind=\"tap\"\npattern=\"(\"": "pattern",
		`extends = "mine"`:                                     "in a circle",
		`extends = "nothing"`:                                  "no such profile",
		`title = `:                                             "mine.toml:1",
	} {
		set, err := loadFiles(t, map[string]string{"mine.toml": text})
		require.ErrorContains(t, err, want)
		_, err = set.Get("mine")
		require.ErrorContains(t, err, want)
		_, err = set.Get("generic-json")
		require.NoError(t, err)
	}
}

func TestAUserFileCannotReplaceABuiltInProfile(t *testing.T) {
	set, err := loadFiles(t, map[string]string{"llrp.toml": `title = "Mine"`})
	require.ErrorContains(t, err, "rename the file")
	profile, err := set.Get("llrp")
	require.NoError(t, err)
	require.True(t, profile.BuiltIn)
}
