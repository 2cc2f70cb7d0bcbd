package importer

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADescriptionKeepsEveryWord(t *testing.T) {
	for source, want := range map[string]string{
		"Ages < 3 years: choking hazard":                              "Ages < 3 years: choking hazard",
		"Lasts > 5 years & more\nKeep dry":                            "Lasts > 5 years & more\nKeep dry",
		`See <a href="https://shop.example/g">the size guide</a>.`:    "See the size guide.",
		"<table><tr><td>40</td><td>50</td></tr></table><div>cm</div>": "40 50\ncm",
		"<style>p{}</style><p>Tea&nbsp;&amp; jam</p>":                 "Tea & jam",
	} {
		require.Equal(t, want, plainText(source))
	}
}
