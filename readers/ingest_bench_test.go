package readers_test

import (
	"bytes"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
	"shelfd/readers/broker"
)

func r700Message() string {
	const form = `{"timestamp":%q,"hostname":"r1","eventType":"tagInventory","tagInventoryEvent":{"epcHex":"3034257BF7194E4000001A85","antennaPort":1,"peakRssiCdbm":-5400}}`
	return fmt.Sprintf(form, time.Now().UTC().Format(time.RFC3339Nano))
}

func BenchmarkDecodeR700(b *testing.B) {
	decoder, err := readers.NewDecoder(networkSpec(b, "impinj-r700", "").Profile)
	require.NoError(b, err)
	var batch readers.Batch
	data := []byte(r700Message())
	b.ReportAllocs()
	for b.Loop() {
		batch.Reset()
		decoder.Decode(&batch, "readers/r/data", data)
	}
	require.Len(b, batch.Reads, 1)
}

// BenchmarkBuiltInBroker is one message from the socket to the sink.
func BenchmarkBuiltInBroker(b *testing.B) {
	manager, taken := countingManager(b, "")
	running, err := broker.Listen(broker.Options{Address: "127.0.0.1:0", Admit: manager.Admit})
	require.NoError(b, err)
	defer running.Close()
	benchmarkIngest(b, running.Addr(), taken)
}

// BenchmarkStoreBroker is the same through Mosquitto, which sets the pace: read its allocations or its CPU profile.
func BenchmarkStoreBroker(b *testing.B) {
	server := testrig.StartMosquitto(b, "")
	_, taken := countingManager(b, server.URL())
	benchmarkIngest(b, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: server.Port}, taken)
}

func countingManager(b *testing.B, url string) (*readers.Manager, *atomic.Int64) {
	var taken atomic.Int64
	manager := readers.NewManager(readers.Options{Sink: func(report events.Report) { taken.Add(int64(len(report.Reads))) }})
	require.NoError(b, manager.Apply([]readers.Spec{networkSpec(b, "impinj-r700", url)}))
	b.Cleanup(manager.Close)
	return manager, &taken
}

func benchmarkIngest(b *testing.B, address net.Addr, taken *atomic.Int64) {
	const burst = 1000
	client, packet := signInRaw(b, address, "c", ""), mqttPacket(0x30, mqttText("readers/r/data"), r700Message())
	testrig.WaitFor(b, "a first read is taken", func() bool {
		client.send(packet)
		return taken.Load() > 0
	})
	require.NoError(b, client.SetDeadline(time.Time{}))
	packets, total := bytes.Repeat(packet, burst), taken.Load()+int64(b.N)
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= burst {
		_, err := client.Write(packets[:min(left, burst)*len(packet)])
		require.NoError(b, err)
	}
	for taken.Load() < total {
		time.Sleep(10 * time.Millisecond)
	}
}
