package intake

import (
	"context"
	"io"

	"golang.org/x/sync/semaphore"
)

const (
	// LargePacket is the size above which an MQTT packet waits for room.
	LargePacket = 32 << 10
	roomBytes   = 16 << 20
	// lengthGoesOn marks a byte of a packet's length that is not the last.
	lengthGoesOn    = 0x80
	maxLengthDigits = 4
)

// room bounds the large packets that are being read or decoded. Like the memory, it is the whole process's.
var room = semaphore.NewWeighted(roomBytes)

// Gate reads a stream of MQTT packets. It holds back a large packet's header until there is room for
// the packet, because MQTT libraries take the memory as soon as they know the size. Only one goroutine may read it.
type Gate struct {
	Stream io.Reader
	// Context ends a wait for room.
	Context context.Context
	// MaxPacket is the size above which the library refuses a packet unread.
	MaxPacket int
	// Admitted, if set, is called when a large packet has been given room.
	Admitted func()
	// AwaitHandled, if set, returns once a large packet has been dealt with. Otherwise the next Read means that.
	AwaitHandled func()

	// headerBytes of the next packet have been seen, and gave length so far.
	headerBytes, length int
	// bodyLeft is how much of the present packet is still to come.
	bodyLeft int
	held     int64
}

func (g *Gate) Read(p []byte) (int, error) {
	if g.held > 0 && g.bodyLeft == 0 {
		if g.AwaitHandled != nil {
			g.AwaitHandled()
		}
		g.Release()
	}
	// No read passes a large packet's end, so no connection waits for room while it holds some.
	limit := LargePacket
	if g.held > 0 {
		limit = g.bodyLeft
	}
	n, err := g.Stream.Read(p[:min(len(p), limit)])
	if large := g.follow(p[:n]); large > 0 {
		if err := g.admit(int64(min(large, roomBytes))); err != nil {
			return 0, err
		}
	}
	if err != nil {
		g.Release()
	}
	return n, err
}

// follow keeps track of where packets begin, and gives the size of a large one that does.
func (g *Gate) follow(data []byte) (large int) {
	for len(data) > 0 {
		if g.bodyLeft > 0 {
			skipped := min(g.bodyLeft, len(data))
			g.bodyLeft -= skipped
			data = data[skipped:]
			continue
		}
		next := data[0]
		data = data[1:]
		g.headerBytes++
		digit := g.headerBytes - 1 // the first byte is the packet's type
		if digit == 0 {
			continue
		}
		g.length |= int(next&^lengthGoesOn) << (7 * (digit - 1))
		if next&lengthGoesOn != 0 && digit < maxLengthDigits {
			continue
		}
		if g.length > LargePacket && g.length <= g.MaxPacket {
			large = g.length
		}
		g.bodyLeft = g.length
		g.headerBytes = 0
		g.length = 0
	}
	return large
}

func (g *Gate) admit(size int64) error {
	if err := room.Acquire(g.Context, size); err != nil {
		return err
	}
	g.held = size
	if g.Admitted != nil {
		g.Admitted()
	}
	return nil
}

// Release gives back any room that is held. Call it when the reading has ended.
func (g *Gate) Release() {
	room.Release(g.held)
	g.held = 0
}
