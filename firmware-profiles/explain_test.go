package profiles

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAValueOfTheWrongKindIsExplainedWithoutGoTypes(t *testing.T) {
	for text, want := range map[string]string{
		"title = 7":                     "mine.toml:1: title: wrong kind of value: write text in quotes",
		"setup = \"Plug it in\"":        `setup: wrong kind of value: write a list, such as ["a", "b"]`,
		"[serial]\nbaud = \"fast\"":     "mine.toml:2: serial.baud: wrong kind of value: write a number, without quotes",
		"serial = 9600":                 "write a table headed [serial]",
		"[serial]\nbaud = 96.5":         "wrong kind of value",
		"[[serial]]\nbaud = 9600":       "wrong kind of value",
		"[title]\ntext = \"My reader\"": "wrong kind of value",
	} {
		err := parse(&Profile{}, source{path: "mine.toml", text: []byte(text)})
		require.ErrorContains(t, err, want)
		require.NotRegexp(t, `profiles\.[A-Z]|struct|of type`, err.Error())
	}
}
