package brand

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/fault"
)

func TestTextIsReadableWhateverTheColours(t *testing.T) {
	require.InDelta(t, 4.54, contrast(colour{0x76, 0x76, 0x76}, white), 0.01, "the lightest grey that WCAG allows on white")
	random := rand.New(rand.NewPCG(1, 2))
	chosen := []Brand{{Accent: "#ffffff"}, {Background: "#777777", Accent: "#777777"}, {Background: "#FF0000"}, {Background: "#000000", Accent: "#000000"}}
	for range 300 {
		hex := func() string {
			return colour{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32())}.String()
		}
		chosen = append(chosen, Brand{Background: hex(), Accent: hex()})
	}
	for _, b := range chosen {
		palette := b.palette()
		reads := func(ink, ground string) {
			one, hasInk := parseColour(palette[ink])
			other, hasGround := parseColour(palette[ground])
			require.True(t, hasInk && hasGround)
			require.GreaterOrEqual(t, contrast(one, other), 4.5, "%s on %s for %+v", ink, ground, b)
		}
		for _, ink := range strings.Fields("text muted accent good warn bad info") {
			for _, ground := range strings.Fields("page surface sunken accent-soft good-soft warn-soft bad-soft info-soft") {
				reads(ink, ground)
			}
		}
		reads("on-accent", "accent")
		reads("on-fill", "fill")
	}
}

func TestColoursThatReadWellAreKept(t *testing.T) {
	palette := Brand{Background: "#14281f", Accent: "#D9B870"}.palette()
	require.Equal(t, "#14281f", palette["page"])
	require.Equal(t, "#d9b870", palette["accent"])
	require.Nil(t, Brand{}.palette())
}

func TestLinksAreFilledInOrLeftOut(t *testing.T) {
	p := events.Product{
		SKU: "A/B 1&2", GTIN: "04901234567894", Name: "Tシャツ",
		Attributes: map[string]string{"link": "https://shop.example/t?v=1", "note": "javascript:go()", "long": strings.Repeat("x", 300)},
	}
	for template, want := range map[string]string{
		"https://shop.example/p/{sku}?from=kiosk": "https://shop.example/p/A%2FB%201%262?from=kiosk",
		"https://shop.example/{barcode}/{GTIN}":   "https://shop.example/4901234567894/04901234567894",
		"https://shop.example/?q={name}":          "https://shop.example/?q=T%E3%82%B7%E3%83%A3%E3%83%84",
		"https://shop.example/":                   "https://shop.example/",
		"{attribute:Link}":                        "https://shop.example/t?v=1",
		"{attribute:note}":                        "",
		"https://shop.example/{style}":            "",
		"https://shop.example/{attribute:long}":   "",
	} {
		require.NoError(t, checkLink(template))
		require.Equal(t, want, address(template, p), template)
	}
}

func FuzzLink(f *testing.F) {
	f.Add("https://shop.example/{sku}", "A 1")
	f.Add("{attribute:link}", "https://shop.example/")
	f.Fuzz(func(t *testing.T, template, value string) {
		if checkLink(template) != nil {
			return
		}
		link, err := linkTo(template, events.Product{SKU: value, Attributes: map[string]string{"link": value}})
		require.NoError(t, err)
		require.Regexp(t, `(?i)^$|^https?://`, link.URL)
	})
}

func TestAWrongBrandNamesItsField(t *testing.T) {
	film := MediaName(strings.Repeat("0", 32) + ".mp4")
	for field, brands := range map[string][]Brand{
		"accent":     {{Accent: "red"}, {Accent: "#12345g"}},
		"background": {{Background: "#fff;x:y"}},
		"logo":       {{Logo: film}, {Logo: "../shelfd.db"}},
		"font":       {{Font: film}},
		"language":   {{Language: "French"}, {Language: "pt_BR"}, {Language: "x-shop"}, {Words: map[string]Words{"": {}}}},
		"words":      {{Words: map[string]Words{"fr": {"link": strings.Repeat("é", 201)}}}},
		"seconds":    {{Seconds: 2}, {Seconds: 601}},
		"playlist":   {{Playlist: []MediaName{""}}, {Playlist: make([]MediaName, 51)}},
		"galleries":  {{Galleries: map[string]Gallery{" ": {}}}},
		"link":       {{Link: "shop.example/{sku}"}, {Link: "https://shop.example/{cost}"}, {Link: "https://shop.example/{sku"}, {Link: "{sku}"}},
	} {
		for _, b := range brands {
			require.Error(t, b.Check(), "%+v", b)
			require.Equal(t, field, fault.From(b.Check()).Field)
		}
	}
	for _, tag := range strings.Fields("fr pt-BR zh-Hant ar fil es-419 sr-Latn-RS") {
		require.NoError(t, Brand{Language: tag}.Check())
	}
}
