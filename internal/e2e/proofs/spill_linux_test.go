package proofs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/spill"
)

func TestABacklogPassesOverAFullDiskAndOutlivesKills(t *testing.T) {
	t.Parallel()
	full, inside := smallDisk(t, "1m")
	if !inside {
		return
	}
	fill(t, filepath.Join(full, "ballast"))
	var up atomic.Bool
	var taken, holes atomic.Int64
	hq := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var batch struct {
			Events []struct{ Seq, Delivery int64 }
		}
		if json.NewDecoder(r.Body).Decode(&batch) != nil || !up.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		for _, event := range batch.Events {
			if event.Delivery > taken.Load()+1 || event.Delivery != event.Seq {
				holes.Add(1)
			}
			taken.Store(max(taken.Load(), event.Delivery))
		}
	}))
	defer hq.Close()
	shop := testrig.Serve(t, fmt.Sprintf("[archive]\nmax_size = \"4MB\"\nspill_dirs = [%q, %q]\n[[destination]]\nname = \"hq\"\nurl = %q\n",
		full, t.TempDir(), hq.URL)+testrig.PresenceReader)
	disks := func() []spill.Disk { return testrig.GetJSON[struct{ Disks []spill.Disk }](shop, "/api/v1/spill").Disks }

	const tags, turns = 500, 16
	for range 2 {
		publisher := testrig.NewPublisher(t, shop.BrokerPort)
		for turn := range turns {
			var reads []string
			for serial := range tags {
				tag, _ := testrig.SGTIN(1, serial)
				reads = append(reads, fmt.Sprintf(`{"tag":%q,"present":%t}`, tag, turn%2 == 0))
			}
			publisher.Send("readers/p/data", "["+strings.Join(reads, ",")+"]")
		}
		shop.Kill()
		shop.Start()
	}
	shop.Await("events spill", func() bool { return len(disks()) == 2 && disks()[1].Events > 0 })
	require.Equal(t, spill.Full, disks()[0].State)
	require.Zero(t, disks()[0].Events)

	shop.Kill()
	up.Store(true)
	shop.Start()
	shop.Await("all is delivered, and freed", func() bool { return taken.Load() >= 2*tags*turns && len(disks()) == 2 && disks()[1].Events == 0 })
	require.Zero(t, holes.Load())
}
