package readers_test

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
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
	const burst = 1000
	var taken atomic.Int64
	manager := readers.NewManager(readers.Options{Sink: func(report events.Report) { taken.Add(int64(len(report.Reads))) }})
	require.NoError(b, manager.Apply([]readers.Spec{networkSpec(b, "impinj-r700", "")}))
	defer manager.Close()
	running, err := broker.Listen(broker.Options{Address: "127.0.0.1:0", Admit: manager.Admit})
	require.NoError(b, err)
	defer running.Close()
	client, packet := signInRaw(b, running.Addr(), "c", ""), mqttPacket(0x30, mqttText("readers/r/data"), r700Message())
	packets := bytes.Repeat(packet, burst)
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= burst {
		_, err := client.Write(packets[:min(left, burst)*len(packet)])
		require.NoError(b, err)
	}
	for taken.Load() < int64(b.N) {
		time.Sleep(time.Millisecond)
	}
}
