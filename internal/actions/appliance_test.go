package actions

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// player is a UDP socket, as a BrightSign has.
type player struct {
	t    testing.TB
	conn net.PacketConn
}

func newPlayer(t testing.TB) player {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return player{t, conn}
}

func (p player) action(on, body string) string {
	return fmt.Sprintf("[[action]]\nname = 'player'\non = [%s]\nurl = 'udp://%s'\nbody = '%s'\nexpires_after = '1m'\n", on, p.conn.LocalAddr(), body)
}

func (p player) next() string {
	p.t.Helper()
	buffer := make([]byte, 1500)
	require.NoError(p.t, p.conn.SetReadDeadline(time.Now().Add(testrig.Patience)))
	length, _, err := p.conn.ReadFrom(buffer)
	require.NoError(p.t, err)
	return string(buffer[:length])
}

// openShop has two products, S1 and S2, with one item each on its shelf.
func openShop(t testing.TB, actions string) (shop *testrig.Appliance, reader *testrig.Publisher, tags []string) {
	shop = testrig.Serve(t, testrig.PresenceReader+actions)
	file := filepath.Join(t.TempDir(), "products.csv")
	rows := "gtin,sku,name\n"
	for item := 1; item <= 2; item++ {
		tag, gtin := testrig.SGTIN(item, 1)
		tags = append(tags, tag)
		rows += fmt.Sprintf("%s,S%d,Product %d\n", gtin, item, item)
	}
	require.NoError(t, os.WriteFile(file, []byte(rows), 0o600))
	shop.Run("catalog", "import", file)
	reader = testrig.NewPublisher(t, shop.BrokerPort)
	reader.Presence(1, true, tags...)
	shop.Expect(events.Appeared, len(tags))
	return shop, reader, tags
}

func TestAPlayerFollowsTheKiosk(t *testing.T) {
	t.Parallel()
	p := newPlayer(t)
	_, reader, tags := openShop(t, p.action("'lift', 'compare', 'idle'", "{{.kind}}{{range .products}}:{{.sku}}{{end}}"))
	for _, step := range []struct {
		tag     int
		present bool
		want    string
	}{{0, false, "lift:S1"}, {1, false, "compare:S1:S2"}, {0, true, "lift:S2"}, {1, true, "idle"}} {
		reader.Presence(1, step.present, tags[step.tag])
		require.Equal(t, step.want, p.next())
	}
}

func TestAPowerCutIsToldAndAKilledProcessIsNot(t *testing.T) {
	t.Parallel()
	p := newPlayer(t)
	shop, reader, tags := openShop(t, p.action("'power_back', 'lift'", "{{.kind}} {{.product.sku}}"))
	reader.Presence(1, false, tags[0])
	require.Equal(t, "lift S1", p.next())
	shop.Kill()
	shop.Start()
	testrig.NewPublisher(t, shop.BrokerPort).Presence(1, false, tags[1])
	require.Equal(t, "lift S2", p.next(), "neither the restart nor the item that is still in hand is news")

	// A power cut leaves the archive's witness from another boot, or half written.
	shop.Kill()
	witness, err := filepath.Glob(filepath.Join(shop.DataDir, "*-head"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(witness[0], []byte("torn"), 0o600))
	shop.Start()
	require.Equal(t, "power_back ", p.next())
}

// BenchmarkTrigger times a datagram from the reader's message, which is before its commit, while another action's
// receiver hangs. The 99th percentile is to stay within 50 ms.
func BenchmarkTrigger(b *testing.B) {
	for name, on := range map[string]string{"event": "'picked_up', 'put_back'", "kiosk": "'lift', 'idle'"} {
		b.Run(name, func(b *testing.B) {
			hung := newInbox(b)
			hung.status.Store(hang)
			p := newPlayer(b)
			_, reader, tags := openShop(b, fmt.Sprintf("[[action]]\nname = 'hung'\non = [%s]\nurl = '%s'\n", on, hung.url)+p.action(on, "{{.product.sku}}"))
			var took []time.Duration
			for b.Loop() {
				began := time.Now()
				reader.Presence(1, len(took)%2 == 1, tags[0])
				p.next()
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
