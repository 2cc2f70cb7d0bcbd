package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/tagid"
)

func TestTheFirstFormatsTagsGetTheirOneSpelling(t *testing.T) {
	stored := []string{
		"abc123", "04:a3:1b:22", "74-10-37-94", "0x04a31b23", "3034 257b f719", "E2801160", "e2801160",
		"a-12", "0x1f", "04:a3:1b:2", "04::a3:1b:22", ":04:a3:1b:22", "04:a3:1b:22:", "cafe-123456", "Blue shirt",
	}
	old, err := open(t.TempDir(), Options{}, migrations()[:1])
	require.NoError(t, err)
	require.NoError(t, old.Write(t.Context(), func(tx *Tx) (err error) {
		for _, tag := range stored {
			_, _ = tx.Exec(`INSERT INTO tag_ties VALUES (?1, 'sku:' || ?1)`, tag)
			_, err = tx.Exec(`INSERT INTO items VALUES (?, '', 'shelf', 'on_shelf', 1, NULL)`, tag)
		}
		return err
	}))
	require.NoError(t, old.Close())

	s, err := open(old.Dir(), Options{}, migrations())
	require.NoError(t, err)
	defer s.Close()
	var items int
	require.NoError(t, s.DB().QueryRow(`SELECT count(*) FROM items JOIN tag_ties USING (tag)`).Scan(&items))
	require.Equal(t, len(stored)-1, items)
	for _, tag := range stored {
		if tag != "e2801160" { // its canonical twin counts
			require.Equal(t, events.ProductKey("sku:"+tag), s.TagProduct(tagid.Canonical(tag)))
		}
	}
}
