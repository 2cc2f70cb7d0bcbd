package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestTheSecondToSaveAProductIsToldAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	first := s.browser
	second := testrig.OpenBrowser(t)
	second.UseToken(s.Appliance)
	for _, b := range []*testrig.Browser{first, second} {
		b.Open(s.URL("/products"))
		b.Click("Aster 5")
	}
	first.Fill("Price", "450")
	first.Fill("Brand", "Aster")
	first.Fill("SKU", "A5")
	first.Click("Other details")
	first.Click("Remove the detail")
	first.Click("Save")
	first.See("$450.00")

	second.Fill("Price", "475")
	second.Fill("SKU", "ASTER-5")
	second.Fill("Description", "Small and light")
	second.Click("Save")
	second.See("was changed while you were editing", "Price 450.00", "Brand Aster", "colour (none)", "You changed this too")
	require.Empty(t, listedProducts(s, "")[0].Description)
	second.Click("Use theirs: SKU")
	second.Click("Save")
	second.See("$475.00")
	saved := listedProducts(s, "")[0]
	require.Equal(t, []string{"Aster", "A5", "Small and light"}, []string{saved.Brand, saved.SKU, saved.Description})
	require.Equal(t, map[string]string{"storage": "128 GB", "cost": "311.11"}, saved.Attributes)

	second.Click("Birch Mini")
	second.Fill("Price", "300")
	s.Must("DELETE", "/api/v1/products/2", "")
	second.Click("Save")
	second.See("was removed while you were editing")
	second.Click("Save")
	second.See("$300.00")
}

func TestARefusedPictureSavesNothingAndAnImportedOneCanBeRemoved(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`)
	}))
	defer site.Close()
	s := openShop(t, "[catalog]\nallow_private_pictures = true\n")
	file := fmt.Sprintf("sku,name,price,image\nT,Tea,2.00,%[1]s\nJ,Jam,3.00,%[1]s\n", site.URL)
	s.Must("POST", "/api/v1/catalog/import", file)
	testrig.WaitFor(t, "the picture", func() bool { return listedProducts(s, "tea")[0].Picture != "" })

	b := s.browser
	b.Open(s.URL("/products"))
	b.Click("Tea")
	b.Fill("Price", "2.50")
	b.Upload(savedFile(t, "tea.jpg", "not a picture"))
	b.Click("Save")
	b.See("not a JPEG")
	require.Equal(t, "2.00", listedProducts(s, "tea")[0].Price)

	b.Click("Remove the picture")
	b.Click("Save")
	b.See("$2.50")
	require.NotEmpty(t, listedProducts(s, "jam")[0].Picture)
	s.Must("DELETE", "/api/v1/products/2/picture", "")
	for _, product := range listedProducts(s, "") {
		require.Empty(t, product.Picture+product.PictureURL, product.Name)
	}
}
