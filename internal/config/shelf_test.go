package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestWrongShelvesAreRefused(t *testing.T) {
	const start = "[[reader]]\nname = \"r1\"\nprofile = \"generic-json\"\n[[shelf]]\nid = \"a\"\nantennas = [\"r1/1\"]\n[[shelf]]\nid = \"b\"\n"
	for line, want := range map[string]string{
		`antennas = ["r1"]`:           `"r1" is not an antenna`,
		`antennas = ["r1/0"]`:         "a port from 1 to 256",
		`antennas = ["r1/2", "r1/2"]`: "listed twice",
		`antennas = ["r1/1"]`:         `on the shelf "a" already`,
		`antennas = ["rl/2"]`:         `no reader "rl"`,
		`item_grams = -250`:           "not an item's weight",
		`role = "door"`:               `"door" is not a role`,
		`item_grams = nan`:            "not an item's weight",
	} {
		_, err := parse("shelfd.toml", []byte(start+line))
		require.ErrorContains(t, err, want)
	}
}

func TestAShelfsProductIsABarcodeOrASKU(t *testing.T) {
	for product, want := range map[string]events.ProductKey{
		"": "", "4901234567894": "04901234567894", "JAM-1": "sku:JAM-1", "sku:4901234567894": "sku:4901234567894", "name:Jam": "name:Jam",
	} {
		require.Equal(t, want, Shelf{Product: product}.ProductKey())
	}
}
