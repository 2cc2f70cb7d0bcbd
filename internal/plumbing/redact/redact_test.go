package redact_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/plumbing/redact"
)

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://shop/p?barcode={gtin}":               "https://shop/p?barcode={gtin}",
		"https://shop/p?code={gtin13}&api_key=s3cret": "https://shop/p?code={gtin13}&api_key=xxxxx",
		"https://shop/p?keyword={sku}&code=s3cret":    "https://shop/p?keyword={sku}&code=xxxxx",
		"https://shop/p?token={s3cret}":               "https://shop/p?token=xxxxx",
		"https://shop/p?auth=s3cret:{gtin}":           "https://shop/p?auth=xxxxx",
		"postgres://user:s3cret@db/shop":              "postgres://user:xxxxx@db/shop",
		"postgres://user:s3%zz@db/shop":               "xxxxx@db/shop",
	} {
		require.Equal(t, want, redact.URL(address))
	}
}

func TestText(t *testing.T) {
	require.Equal(t, "xxxxx, xxxxx, xxxxx, xxxxx.", redact.Text("a b@, a%20b%40, a+b%40, token.", "a b@", "", "token"))
}
