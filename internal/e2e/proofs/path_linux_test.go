package proofs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers/sim"
)

// shelfOf is three tags of one item, the first of which can be lifted.
type shelfOf struct {
	item   int
	lifted atomic.Bool
}

func (s *shelfOf) tags() (tags []string) {
	for serial := range 3 {
		if tag, _ := testrig.SGTIN(s.item, serial); serial > 0 || !s.lifted.Load() {
			tags = append(tags, tag)
		}
	}
	return tags
}

func plugInM100(t *testing.T, shelf *shelfOf) (table string) {
	module, err := sim.NewSerial("m100", filepath.Join(t.TempDir(), "ttyUSB0"))
	require.NoError(t, err)
	t.Cleanup(func() { module.Unplug() })
	module.SetField(func() (field []sim.SerialTag) {
		for _, tag := range shelf.tags() {
			field = append(field, sim.SerialTag{ID: tag, RSSI: -55})
		}
		return field
	})
	return fmt.Sprintf("[[reader]]\nname = \"usb\"\nprofile = \"m100\"\nregion = \"us\"\nurl = %q\n", module.URL())
}

func connectR700(t *testing.T, shelf *shelfOf) (table string) {
	broker := testrig.StartMosquitto(t, "")
	publisher := testrig.NewPublisher(t, broker.Port)
	go func(ctx context.Context) {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			for _, tag := range shelf.tags() {
				publisher.Publish("readers/net/data", 0, false, fmt.Sprintf(`{"timestamp":%q,"tagInventoryEvent":{"epcHex":%q,"antennaPort":1,"peakRssiCdbm":-5400}}`,
					time.Now().UTC().Format(time.RFC3339Nano), tag))
			}
		}
	}(t.Context())
	return fmt.Sprintf("[[reader]]\nname = \"net\"\nprofile = \"impinj-r700\"\nurl = %q\ntopic = \"readers/net/#\"\n", broker.URL())
}

func TestAPickUpReachesScreenArchiveAndUpstreamThroughAKillAndAFreeze(t *testing.T) {
	t.Parallel()
	serial := &shelfOf{item: 1}
	network := &shelfOf{item: 2}
	office := startHeadOffice(t)
	browser := &screen{}
	shop := testrig.Serve(t, plugInM100(t, serial)+connectR700(t, network)+office.table)
	_, phone := testrig.SGTIN(1, 0)
	_, cable := testrig.SGTIN(2, 0)
	products := filepath.Join(t.TempDir(), "products.csv")
	require.NoError(t, os.WriteFile(products, fmt.Appendf(nil, "gtin,name,price\n%s,Phone,499.00\n%s,Cable,9.50\n", phone, cable), 0o600))
	shop.Run("catalog", "import", products)
	shop.Expect(events.Appeared, 6)

	shop.Kill()
	browser.watch(t, shop.Start())
	time.Sleep(3 * time.Second)
	shop.Signal(syscall.SIGSTOP)
	time.Sleep(3 * time.Second)
	shop.Signal(syscall.SIGCONT)
	time.Sleep(3 * time.Second)
	require.Len(t, shop.Events(events.Appeared, events.PickedUp), 6)

	serial.lifted.Store(true)
	network.lifted.Store(true)
	lifted := shop.Expect(events.PickedUp, 2)
	require.ElementsMatch(t, []string{"Phone", "Cable"}, []string{lifted[0].Product.Name, lifted[1].Product.Name})
	testrig.WaitFor(t, "the screen shows the pick-ups", func() bool {
		return slices.ContainsFunc(browser.events(), func(event events.Event) bool { return event.ID == lifted[1].ID })
	})
	office.requireHolds(t, shop.Events())
	require.Zero(t, shop.Stop())
}
