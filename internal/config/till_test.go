package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
)

func TestAShopifyStoreIsNamedAsPeopleCopyIt(t *testing.T) {
	for _, shop := range []string{
		"my-shop", " My-Shop.myshopify.com ", "https://my-shop.myshopify.com/admin", "https://admin.shopify.com/store/my-shop/orders",
	} {
		require.Equal(t, "https://my-shop.myshopify.com", Till{Kind: Shopify, Shop: shop}.Server())
	}
}

func TestAWrongTillNamesItsKey(t *testing.T) {
	good := Till{Name: "a", Kind: Square, Token: "t", Location: "L1"}
	for till, key := range map[Till]string{
		{Kind: "sumup"}:                                          "kind",
		{Kind: Square}:                                           "token",
		{Kind: Square, Token: "Bearer t"}:                        "token",
		{Kind: Square, Token: "t"}:                               "location",
		{Kind: Square, Token: "t", Location: "L1"}:               "location",
		{Kind: Square, Token: "t", Shop: "s"}:                    "shop",
		{Kind: Square, Token: "t", URL: "https://u:p@x.example"}: "url",
		{Kind: Shopify, Shop: "www.shop.example"}:                "shop",
		{Kind: Shopify, Shop: "s.myshopify.com.example"}:         "shop",
		{Kind: Shopify, Shop: "s", ClientID: "i"}:                "client_secret",
		{Kind: Shopify, Shop: "s", ClientID: "i", Token: "t"}:    "token",
	} {
		till.Name = "b"
		c := Default()
		c.Tills = []Till{good, till}
		err := c.Check()
		require.Error(t, err, till)
		require.Equal(t, key, fault.From(err).Field, err)
	}
}

func TestATillsSecretDoesNotFollowItToAnotherStore(t *testing.T) {
	saved := Till{Name: "a", Kind: Shopify, Shop: "one", ClientID: "i", ClientSecret: "s"}
	lists := Lists{Tills: []Till{saved}}
	edited := saved
	edited.ClientSecret = redact.Mask
	edited.Shop = "one.myshopify.com"
	kept, err := TillList.KeepSecrets(lists, edited)
	require.NoError(t, err)
	require.Equal(t, saved.ClientSecret, kept.ClientSecret)

	edited.Shop = "two"
	_, err = TillList.KeepSecrets(lists, edited)
	require.True(t, fault.HasCode(err, CodeMaskedSecret), err)
}
