package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
)

func TestAWrongConfigNamesLineKeyAndFix(t *testing.T) {
	const reader = "[[reader]]\nname = \"a\"\nprofile = \"generic-json\"\n"
	for text, want := range map[string]string{
		"site = \"a\"\nlisen = \"x\"":           `shelfd.toml:2: lisen: unknown key; did you mean "listen"?`,
		"[archive]\nspeed = 3":                  `shelfd.toml:2: archive.speed: unknown key; remove it, or use one of mode`,
		"[archive]\nsite = \"a\"":               `shelfd.toml:2: archive.site: unknown key; it belongs at the top level`,
		"[[readers]]\nname = \"a\"":             `shelfd.toml:1: readers: unknown key; did you mean "reader"?`,
		"\n\n[archive]\nmode = \"fast\"":        `shelfd.toml:4: archive.mode: "fast" is not a mode; use "durable" or "async"`,
		"listen = 8080":                         `shelfd.toml:1: listen: wrong kind of value; write text in quotes`,
		"listen = \"8080\"":                     `shelfd.toml:1: listen: "8080" is not an address; write host:port`,
		"site = store":                          `shelfd.toml:1: site: `,
		"site = “store”":                        `with straight quotes`,
		"reader = \"a\"":                        `headed [[reader]]`,
		"[detector]\nvisit_gap = \"soon\"":      `shelfd.toml:2: detector.visit_gap: "soon" is not a length of time`,
		"[detector]\nvisit_gap = 30":            `shelfd.toml:2: detector.visit_gap: `,
		"time_zone = \"Mars\"":                  `shelfd.toml:1: time_zone: "Mars" is not a time zone`,
		reader + reader:                         `shelfd.toml:5: reader.name: "a" is used twice`,
		reader + "[[reader]]\nname = \"b\"":     `shelfd.toml:4: reader.profile: it is missing`,
		reader + "url = \"${env:NO_SUCH_ONE}\"": `shelfd.toml:4: reader.url: the environment variable NO_SUCH_ONE is not set`,
	} {
		_, err := parse("shelfd.toml", []byte(text))
		require.ErrorContains(t, err, want, text)
		require.NotEmpty(t, fault.From(err).Fix, text)
	}
}

func TestAFileSavedOnWindowsLoads(t *testing.T) {
	const text = "site = \"a\"\r\ndata_dir = \"data\"\r\n[detector]\r\nmissing_after = \"2d\"\r\n"
	for _, saved := range []string{"\ufeff" + text, "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		path := filepath.Join(t.TempDir(), "shelfd.toml")
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		c, err := Load(path)
		require.NoError(t, err)
		require.Equal(t, "a", c.Site)
		require.Equal(t, filepath.Join(filepath.Dir(path), "data"), c.DataDir)
		require.Equal(t, 48*time.Hour, c.Detector.MissingAfter.Duration)
	}
}

func TestSecretsComeFromFilesOrTheEnvironmentAndAreNeverShown(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "password"), []byte("p@ss w/rd\n"), 0o600))
	t.Setenv("HQ_URL", "https://hq.example/in?token=hush")
	c, err := parse(filepath.Join(dir, "shelfd.toml"), []byte(`
[[destination]]
name = "db"
url = "postgres://shop:${file:password}@db.example/shop"
[[destination]]
name = "hq"
url = "${env:HQ_URL}"`))
	require.NoError(t, err)
	require.Equal(t, "postgres://shop:p%40ss%20w%2Frd@db.example/shop", string(c.Destinations[0].URL))

	shown, err := json.Marshal(c.Destinations)
	require.NoError(t, err)
	require.NotRegexp(t, "ss%20w|hush", string(shown))

}

func FuzzParse(f *testing.F) {
	f.Add("site = \"a\"\n[[reader]]\nname = \"r\"\nprofile = \"m100\"\n[detector]\nvisit_gap = \"1d\"")
	f.Add("reader = [{name = \"r\", x = 1}]\na.b.c = 1")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "${") {
			t.Skip("it would read this machine's files")
		}
		if _, err := parse("shelfd.toml", []byte(text)); err != nil {
			require.Regexp(t, `^shelfd\.toml:`, err.Error())
		}
	})
}

func TestTheSiteCanComeFromTheEnvironment(t *testing.T) {
	file := []byte(`site = "shop-${env:STORE}"`)
	_, err := parse("shelfd.toml", file)
	require.ErrorContains(t, err, "shelfd.toml:1: site: the environment variable STORE is not set")
	t.Setenv("STORE", "12")
	c, err := parse("shelfd.toml", file)
	require.NoError(t, err)
	require.Equal(t, "shop-12", c.Site)
}
