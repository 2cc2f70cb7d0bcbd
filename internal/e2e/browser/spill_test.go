package browser

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestASpillDiskThatGoesIsNamedAndGivenUp(t *testing.T) {
	t.Parallel()
	b := testrig.OpenBrowser(t)
	disk := t.TempDir()
	box := testrig.Serve(t, fmt.Sprintf("[archive]\nspill_dirs = [%q]\n", disk))
	b.UseToken(box)
	b.Resize(390, 1100)
	b.Open(box.URL("/upstream"))
	b.See("Disks for unsent events", "Ready")
	box.Kill()
	require.NoError(t, os.RemoveAll(disk))
	box.Start()
	b.See("for unsent events, is gone")
	b.Click("Give up…")
	b.Click("Give up the disk")
	b.See("Given up")
	b.SeeNo("is gone")
}
