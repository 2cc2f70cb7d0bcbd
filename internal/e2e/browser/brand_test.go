package browser

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/brand"
	"shelfd/internal/e2e/testrig"
)

const (
	inPreview = "document.querySelector('iframe').contentDocument"
	// The menu has a link of the same name.
	openProductsTab = "[...document.querySelectorAll('.tabs button')].find((tab) => tab.innerText === 'Products').click() ?? true"
)

func blackDisc(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "disc.svg")
	require.NoError(t, os.WriteFile(path, []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>`), 0o600))
	return path
}

func TestAManagerBrandsAKiosk(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	film := filepath.Join(testrig.Root(), "internal/brand/testdata/vp9.webm")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(2, 1))
	kiosk := testrig.OpenBrowser(t)
	kiosk.UseToken(s.Appliance)
	kiosk.Open(s.URL("/kiosk"))
	kiosk.See("Pick something up")
	kiosk.Eval("window.neverReloaded = true")

	b := s.browser
	b.Open(s.URL("/brand"))
	b.Fill("Background", "navy")
	b.See("is not a colour")
	b.Fill("Background", "0E1630")
	b.Upload(blackDisc(t))
	b.Await("the black logo on a plate", inPreview+".querySelector('.logo.on-light')")

	b.Click("Playlist")
	b.See("While nothing is in hand")
	b.Upload(filepath.Join(testrig.Root(), "internal/brand/testdata/hevc.mov"))
	b.See("Export it as MP4 with H.264")
	b.Upload(film)
	b.Await("the video", inPreview+".querySelector('.playlist video')")

	b.Click("Wording")
	b.Click("Add a language")
	b.Fill("Language", "French")
	b.Click("Add")
	b.See("/kiosk?lang=fr")
	b.Fill("Pick something up", "Prenez <b>le</b> en main")
	b.Await("the wording", inPreview+".body.innerText.includes('Prenez <b>le</b> en main')")

	b.Await("the tab", openProductsTab)
	b.Fill("Address of a product's page", "https://shop.example/?q={name}")
	b.See("https://shop.example/?q=Aster%205")
	b.Click("Add a gallery")
	b.Click("Choose Aster 5")
	b.Upload(film)
	b.Await("the gallery", inPreview+".querySelector('.gallery video')")
	require.Contains(t, kiosk.Text(), "Pick something up", "a draft stays off the shop floor")

	b.Click("Save")
	b.See("Kiosks show this")
	kiosk.See("Prenez <b>le</b> en main")
	require.Equal(t, "rgb(14, 22, 48) fr", kiosk.Eval("getComputedStyle(document.body).backgroundColor + ' ' + document.documentElement.lang"))
	kiosk.Await("the playlist", playing(".playlist"))

	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	kiosk.See("499,00", "Scan to see it online")
	kiosk.Await("the gallery", playing(".gallery"))

	s.Kill()
	kiosk.See("Prenez <b>le</b> en main")
	s.Start()
	kiosk.Await("the playlist after a restart", playing(".playlist"))
	s.Must(http.MethodPut, "/api/v1/brand", `{"brand":{"language":"ja"}}`)
	kiosk.See("手に取ってみてください")
	require.Equal(t, "true 0", kiosk.Eval("window.neverReloaded + ' ' + document.querySelectorAll('video, .logo').length"))
}

func TestTheLargestGridFitsABrandedKiosk(t *testing.T) {
	t.Parallel()
	var shoes []events.Product
	for _, colour := range []string{"Black", "Moss green", "Red", "Sand", "Navy"} {
		for size := 36; size <= 47; size++ {
			shoes = append(shoes, events.Product{
				Name: "Trail Runner Waterproof Mid, with the wide last and a cork sole", Brand: "Fell", Style: "trail",
				Variant: fmt.Sprint(colour, " / ", size), Price: "129.00",
				Options: []events.Option{{Name: "Colour", Value: colour}, {Name: "Size", Value: fmt.Sprint(size)}},
			})
		}
	}
	s := openShop(t, twoShelves, shoes...)
	b := s.browser
	b.Open(s.URL("/brand"))
	b.See("Choose a logo")
	b.Upload(blackDisc(t))
	b.Click("One lifted")
	b.Await("the grid in the preview", inPreview+".querySelector('.masthead + .single .sizes')")
	b.Await("the tab", openProductsTab)
	b.Fill("Address of a product's page", "https://shop.example/{style}")
	b.Click("Save")
	b.See("Kiosks show this")

	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	const bottomOf = "document.querySelector('%s').getBoundingClientRect().bottom"
	for _, size := range [][2]int64{{1280, 720}, {720, 1280}} {
		b.Resize(size[0], size[1])
		b.Open(s.URL("/kiosk"))
		b.See("Scan to see it online")
		b.Await("the whole grid", fmt.Sprintf(bottomOf+" <= 1 + "+bottomOf, ".sizes", ".about"))
	}
}

func playing(within string) string {
	return "document.querySelector('" + within + " video.shown')?.currentTime > 0"
}

func TestTwoPeopleBrandAKiosk(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	b := s.browser
	b.Resize(390, 844)
	b.Open(s.URL("/brand"))
	b.Fill("Accent", "#111111")
	b.Click("Wording")
	b.Fill("Pick something up", "Try me")
	s.Must(http.MethodPut, "/api/v1/brand", `{"brand":{"accent":"#222222","serif":true,"words":{"en":{"suggested":"Goes with"}}}}`)

	b.Click("Save")
	b.See("Not saved yet", "You both changed Accent, and yours is kept")
	require.Equal(t, "#222222", testrig.GetJSON[brand.Look](s.Appliance, "/api/v1/brand").Brand.Accent)
	b.Click("Save")
	b.See("Kiosks show this")
	want := brand.Brand{Accent: "#111111", Serif: true, Words: map[string]brand.Words{"en": {"attract.title": "Try me", "suggested": "Goes with"}}}
	require.Equal(t, want, testrig.GetJSON[brand.Look](s.Appliance, "/api/v1/brand").Brand)
}
