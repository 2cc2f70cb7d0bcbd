package twophase

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzBranchID(f *testing.F) {
	for _, site := range []string{"store-12", "渋谷店", "a.b", strings.Repeat("x", 64), "it's"} {
		f.Add(site, "erp")
	}
	f.Fuzz(func(t *testing.T, site, destination string) {
		tx := newTx(siteLabel(site), "k3v9x2ab")
		id := branchOf(tx, destination)
		require.LessOrEqual(t, len(id), 64)
		branch, ok := parseBranch(id)
		require.True(t, ok, id)
		require.Equal(t, branchID{id, tx, siteLabel(site), "k3v9x2ab", digest(destination)}, branch)
		require.NotEqual(t, siteLabel(site), siteLabel(site+"."))
	})
}
