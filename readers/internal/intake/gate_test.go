package intake

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func packetOf(size int) []byte {
	return append(binary.AppendUvarint([]byte{0x30}, uint64(size)), bytes.Repeat([]byte{0xff}, size)...)
}

func requireEmptyRoom(t *testing.T) {
	t.Helper()
	require.True(t, room.TryAcquire(roomBytes), "some room was never given back")
	room.Release(roomBytes)
}

func TestAGateAdmitsEachLargePacketHoweverItIsCut(t *testing.T) {
	var stream []byte
	for _, size := range []int{0, LargePacket + 1, 200_000, 5, LargePacket, 70_000, 130} {
		stream = append(stream, packetOf(size)...)
	}
	for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		var held []int64
		gate := &Gate{Stream: cut(bytes.NewReader(stream)), Context: t.Context(), MaxPacket: roomBytes}
		gate.Admitted = func() { held = append(held, gate.held) }
		got, err := io.ReadAll(gate)
		require.NoError(t, err)
		require.True(t, bytes.Equal(stream, got))
		require.Equal(t, []int64{LargePacket + 1, 200_000, 70_000}, held)
		requireEmptyRoom(t)
	}
}

func TestOnlyALargePacketWaitsForRoom(t *testing.T) {
	require.True(t, room.TryAcquire(roomBytes))
	defer room.Release(roomBytes)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	read := func(size int) ([]byte, error) {
		return io.ReadAll(&Gate{Stream: bytes.NewReader(packetOf(size)), Context: impatient, MaxPacket: roomBytes})
	}
	_, err := read(LargePacket)
	require.NoError(t, err)
	got, err := read(LargePacket + 1)
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, got)
}

func FuzzGate(f *testing.F) {
	f.Add(append(packetOf(3), 0x30, 0xff, 0xff, 0x03, 1, 2))
	f.Fuzz(func(t *testing.T, stream []byte) {
		got, err := io.ReadAll(&Gate{Stream: bytes.NewReader(stream), Context: t.Context(), MaxPacket: roomBytes})
		require.NoError(t, err)
		require.True(t, bytes.Equal(stream, got))
		requireEmptyRoom(t)
	})
}
