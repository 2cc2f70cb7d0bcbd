package mqtt

import (
	"bufio"
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"shelfd/readers/internal/intake"
)

func sift(stream []byte) (taken []intake.Message, tooLarge int, passed []byte, err error) {
	passed, err = io.ReadAll(&sieve{
		source:   bufio.NewReaderSize(iotest.HalfReader(bytes.NewReader(stream)), 64),
		tooLarge: func() { tooLarge++ },
		take: func(msg *intake.Message) {
			taken = append(taken, intake.Message{Topic: msg.Topic, Payload: append([]byte{}, msg.Payload...), Retained: msg.Retained})
		},
	})
	return taken, tooLarge, passed, err
}

func published(t testing.TB, qos byte, msg intake.Message) []byte {
	packet := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
	packet.Qos, packet.MessageID, packet.Retain, packet.TopicName, packet.Payload = qos, 1, msg.Retained, msg.Topic, msg.Payload
	var data bytes.Buffer
	require.NoError(t, packet.Write(&data))
	return data.Bytes()
}

func FuzzSieveTakesWhatPahoWroteAndPassesTheRest(f *testing.F) {
	f.Add("readers/r", []byte(`{"tag":"AA"}`), false)
	f.Add("", bytes.Repeat([]byte{0x30}, 20_000), true)
	f.Fuzz(func(t *testing.T, topic string, payload []byte, retained bool) {
		_, _, passed, _ := sift(payload)
		require.LessOrEqual(t, len(passed), len(payload))

		msg := intake.Message{Topic: topic[:min(len(topic), 1000)], Payload: append([]byte{}, payload...), Retained: retained}
		others := append([]byte{0xD0, 0}, published(t, 1, msg)...)
		taken, _, passed, err := sift(bytes.Join([][]byte{published(t, 0, msg), others, published(t, 0, msg)}, nil))
		require.NoError(t, err)
		require.Equal(t, []intake.Message{msg, msg}, taken)
		require.Equal(t, others, passed)
	})
}

func TestSieveSkipsAMessagePastTheLimitAndCarriesOn(t *testing.T) {
	small := intake.Message{Topic: "a", Payload: []byte("1")}
	taken, tooLarge, _, err := sift(append(published(t, 0, intake.Message{Payload: make([]byte, maxSifted)}), published(t, 0, small)...))
	require.NoError(t, err)
	require.Equal(t, 1, tooLarge)
	require.Equal(t, []intake.Message{small}, taken)
}
